"""From an n-gram model's file to a smaller one."""

from collections.abc import Sequence
from dataclasses import dataclass

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.formats.files import UTF8, check_output
from asrlm.formats.listing import text_files
from asrlm.formats.sources import text_blocks
from asrlm.models.loading import load_model
from asrlm.models.ngram import pruning
from asrlm.models.ngram.model import check_model_name
from asrlm.report.table import Table


@dataclass(frozen=True)
class Pruning:
    ngrams_before: list[int]  # of each order
    ngrams: list[int]

    def __str__(self) -> str:
        rows = [
            *zip(range(1, len(self.ngrams) + 1), self.ngrams_before, self.ngrams, strict=True),
            ("all", sum(self.ngrams_before), sum(self.ngrams)),
        ]
        cells = [[str(order), f"{before:,}", f"{after:,}"] for order, before, after in rows]
        return Table(["order", "before", "after"], cells).as_text()


def prune_file(
    path: StrPath,
    out: StrPath,
    *,
    threshold: float | None = None,
    min_count: int | None = None,
    size: int | None = None,
    train: Sequence[StrPath] = (),
    keyed: bool | None = None,
    encoding: str = UTF8,
) -> Pruning:
    """An n-gram is worth its count in `train` if that is given, and else its relative entropy."""
    _check_choice(threshold, min_count, size, by_count=bool(train))
    check_model_name(out)
    check_output(out, inputs=[path, *text_files(*train)], suffixes=[".arpa", ".asrlm"])
    whole = pruning.prunable(load_model(path, encoding=encoding), str(path))
    if train:
        worth = pruning.worth_by_count(whole, text_blocks(train, keyed=keyed, encoding=encoding))
    else:
        worth = pruning.worth_by_entropy(whole)
    if size is None:
        pruned = pruning.prune_below(whole, worth, threshold or min_count or 0)
    else:
        pruned = pruning.prune_to_size(whole, worth, size)
    pruned.save(out)
    return Pruning(whole.ngram_counts, pruned.ngram_counts + [0] * (whole.order - pruned.order))


def _check_choice(
    threshold: float | None, min_count: int | None, size: int | None, *, by_count: bool
) -> None:
    if [threshold, min_count, size].count(None) != 2:
        remedy = "Give exactly one of --threshold, --min-count and --size."
        raise AsrlmError("it is not clear how much to prune", remedy=remedy)
    if min_count is not None and not by_count:
        raise AsrlmError("a model holds no counts", remedy="Give its training text with --train.")
    if threshold is not None and by_count:
        remedy = "Leave out --train, or use --min-count or --size."
        raise AsrlmError("--threshold prunes by entropy, and --train by count", remedy=remedy)
    if threshold is not None and not threshold >= 0:
        raise AsrlmError(f"the threshold is {threshold}", remedy="It must be 0 or more.")
