"""The options for making a model of other models."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath, check_at_least
from asrlm.core.options import option
from asrlm.core.options.text import TextOptions


@dataclass(frozen=True, kw_only=True)
class MixingOptions(TextOptions):
    tune_on: Path | StrPath | Iterable[StrPath] | Mapping[str, str] | None = option(
        None, "TEXT", "Held-out text on which to fit the weights."
    )
    cache: int | None = option(None, "N", "Add unigram and bigram caches of the last N words.")
    weight: list[float] | Sequence[float] | float | None = option(
        None, "W", "A weight by hand. Repeat for each model, then for each cache."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.weights and self.tune_on is not None:
            cause = "--weight and --tune-on both set the weights"
            raise AsrlmError(cause, remedy="Give one of them.")

    @property
    def weights(self) -> list[float]:
        if isinstance(self.weight, int | float):
            return [self.weight]
        return [] if self.weight is None else list(self.weight)


@dataclass(frozen=True, kw_only=True)
class PruningOptions(TextOptions):
    threshold: float | None = option(
        None, "T", "Drop n-grams that lower perplexity by less, relatively: 1e-7."
    )
    min_count: int | None = option(None, "N", "Drop n-grams that --train has less often.")
    size: int | None = option(
        None, "N", "Keep N n-grams in all: by entropy, or with --train by count."
    )
    train: list[Path] | StrPath | Iterable[StrPath] | Mapping[str, str] | None = option(
        None, "TEXT", "The training text, to prune by count."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if [self.threshold, self.min_count, self.size].count(None) != 2:
            remedy = "Give exactly one of --threshold, --min-count and --size."
            raise AsrlmError("it is not clear how much to prune", remedy=remedy)
        if self.min_count is not None and self.train is None:
            remedy = "Give its training text with --train."
            raise AsrlmError("a model holds no counts", remedy=remedy)
        if self.threshold is not None and self.train is not None:
            remedy = "Leave out --train, or use --min-count or --size."
            raise AsrlmError("--threshold prunes by entropy, and --train by count", remedy=remedy)
        check_at_least(0, self.threshold, "the threshold")
        check_at_least(1, self.min_count, "the minimum count")
