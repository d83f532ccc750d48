"""The options for reading hypotheses, for searching them and for deciding among them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from asrlm.core.errors import AsrlmError
from asrlm.core.options import Group, option
from asrlm.core.options.scoring import HotWordOptions, ScoringOptions
from asrlm.core.options.text import FileOptions

LISTS, LATTICES, EMISSIONS, SOUND = "n-best lists", "lattices", "emissions", "sound"
WIDEST_BEAM = 1_000_000

_reading = partial(option, panel="Reading hypotheses")
_lattices = partial(option, panel="Lattices", kinds=(LATTICES,))
_emissions = partial(option, panel="Emissions", kinds=(EMISSIONS,))
_sound = partial(option, panel="Sound")


@dataclass(frozen=True, kw_only=True)
class CommonOptions(HotWordOptions, ScoringOptions, FileOptions):
    """For every kind of source, and also for one that is open already. An option that a term or
    the counting of errors reads from `space.options` belongs here."""

    missing: str = option(
        "error", "error|deleted", "What a reference with no hypothesis counts as."
    )


@dataclass(frozen=True, kw_only=True)
class NetworkOptions(CommonOptions):
    """For reading sound and emissions, which is all that `decode` reads."""

    labels: Path | Sequence[str] | Mapping[str, int] | None = _emissions(
        None, "FILE", "What their columns spell: vocab.json."
    )
    blank: str | int | None = _emissions(
        None, "LABEL|COLUMN", "The blank (default: known by its name).", in_recipe=str | int | None
    )
    frame_shift: float | None = _emissions(
        None,
        "SECONDS",
        "The length of a frame, for word times: 0.02 for wav2vec 2.0. For Kaldi's lattices 0.01, "
        "or 0.03 for chain models.",
        kinds=(EMISSIONS, LATTICES, LISTS),
    )
    acoustic_model: str | Path | None = _sound(
        None,
        "hf:NAME",
        "CTC, a transducer or Whisper (`decode` defaults to hf:facebook/wav2vec2-base-960h).",
        kinds=(SOUND,),
    )
    language: str | None = option(
        None,
        "CODE",
        "Of the text (default: en), and what Whisper is told (default: what it hears).",
        "Counting errors",
    )
    keep_punctuation: bool = _sound(
        False, None, "Count errors with the punctuation of Whisper or a transducer left in."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.acoustic_model and not str(self.acoustic_model).startswith("hf:"):
            object.__setattr__(self, "acoustic_model", Path(self.acoustic_model))
        if self.frame_shift is not None and not 0 < self.frame_shift < 1:
            cause = f"a frame cannot last {self.frame_shift:g} seconds"
            raise AsrlmError(cause, remedy="Write 20 ms as 0.02.")


@dataclass(frozen=True, kw_only=True)
class ReadOptions(NetworkOptions):
    """For reading a source of any kind."""

    format: str | None = _reading(
        None, "NAME", "Of the hypotheses, the references, or HYPS,REF (default: recognised)."
    )
    manifest: Path | None = _reading(None, "FILE", "NeMo's lists: the manifest that was decoded.")
    words: Path | None = _lattices(
        None, "FILE", "The table of word ids, Kaldi's words.txt.", kinds=(LATTICES, LISTS)
    )
    old_lm: Path | None = _lattices(
        None,
        "MODEL",
        "Kaldi: the n-gram that the graph was made from, to take out of the graph costs. "
        "Without it, --lm replaces them whole.",
        kinds=(LATTICES, LISTS),
    )
    first_pass: Path | None = _lattices(
        None, "FILE", "The recogniser's own transcripts, as the baseline."
    )
    skip_bad: bool = _lattices(
        False, None, "Skip those with a cycle, a dangling link or no path.", kinds=()
    )


@dataclass(frozen=True, kw_only=True)
class SystemOptions(Group):
    """For reading the transcripts that `combine` takes."""

    format: str | None = _reading(None, "NAME", "Of all files, or HYPS,REF (default: recognised).")
    join: str | None = _reading(None, "recording|all", "Join segments in time order first.")


@dataclass(frozen=True, kw_only=True)
class LatticeSearch(Group):
    beam: float | None = _lattices(
        None,
        "B",
        "Drop LM states this far behind (default: search exactly). For sound and emissions, as on "
        "`decode`.",
        kinds=(LATTICES, EMISSIONS, SOUND),
    )
    nbest: int | None = _lattices(
        None, "N", "The best paths that models other than n-grams score, or that a list gets."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("beam", "nbest"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise AsrlmError(f"{name} is {value}", remedy="It must be above 0.")


@dataclass(frozen=True, kw_only=True)
class SourceOptions(LatticeSearch, ReadOptions):
    """All that goes with a source. Its space keeps them, as `space.options`."""


@dataclass(frozen=True, kw_only=True)
class BeamSearch(Group):
    """The search of `decode`."""

    beam: int | None = option(
        None, "N", "Hypotheses kept (default: CTC 100, transducer 8, Whisper 5)."
    )
    nbest: int | None = option(None, "N", "Write N-best lists as JSON Lines, for `rescore`.")

    def __post_init__(self) -> None:
        super().__post_init__()
        for each in self.given():
            check_size(each.name, getattr(self, each.name))


@dataclass(frozen=True, kw_only=True)
class Deciding(Group):
    mbr: bool = option(False, None, "Choose by minimum Bayes risk.", "Deciding")
    recombine: bool = option(
        False, None, "Lists: also try joining the hypotheses' best parts.", "Deciding"
    )

    def __or__(self, other: "Deciding") -> "Deciding":
        return Deciding(**vars(self) | {o.name: getattr(other, o.name) for o in other.given()})


def check_size(name: str, size: int) -> None:
    if not (isinstance(size, int) and 1 <= size <= WIDEST_BEAM):
        raise AsrlmError(f"{name} is {size}", remedy=f"Give a count from 1 to {WIDEST_BEAM:,}.")
