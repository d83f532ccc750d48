"""From an n-gram model to a smaller one."""

import os
from dataclasses import dataclass

from asrlm.core.display import Result
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.formats.files import UTF8, check_output
from asrlm.formats.listing import text_files
from asrlm.formats.plugins import with_plugins
from asrlm.formats.sources import TextSource, text_blocks
from asrlm.models.loading import ModelSource, model_files, open_model
from asrlm.models.ngram import pruning
from asrlm.models.ngram.model import NgramModel, check_model_name
from asrlm.models.ngram.pieces import PieceModel, with_stored_unit
from asrlm.report.table import Table


@dataclass(frozen=True)
class Pruning(Result):
    ngrams_before: list[int]  # of each order
    ngrams: list[int]

    def _parts(self) -> list[Table]:
        rows = [
            *zip(range(1, len(self.ngrams) + 1), self.ngrams_before, self.ngrams, strict=True),
            ("all", sum(self.ngrams_before), sum(self.ngrams)),
        ]
        cells = [[str(order), f"{before:,}", f"{after:,}"] for order, before, after in rows]
        return [Table(["order", "before", "after"], cells)]


@with_plugins
def prune(
    model: ModelSource,
    *,
    out: StrPath | None = None,
    threshold: float | None = None,
    min_count: int | None = None,
    size: int | None = None,
    train: TextSource | None = None,
    keyed: bool | None = None,
    encoding: str = UTF8,
) -> NgramModel | PieceModel:
    """A smaller copy of an n-gram model, by one of `threshold`, `min_count` and `size`.

    An n-gram is worth its count in `train` if that is given, and else its relative entropy.
    """
    return prune_model(model, out, threshold, min_count, size, train, keyed, encoding)[0]


def prune_model(
    model: ModelSource,
    out: StrPath | None,
    threshold: float | None,
    min_count: int | None,
    size: int | None,
    train: TextSource | None,
    keyed: bool | None,
    encoding: str,
) -> tuple[NgramModel | PieceModel, Pruning]:
    _check_choice(threshold, min_count, size, by_count=train is not None)
    if out is not None:
        check_model_name(out)
        inputs = [*model_files([model], encoding=encoding), *text_files(train)]
        check_output(out, inputs=inputs, suffixes=[".arpa", ".asrlm"])
    name = str(model) if isinstance(model, str | os.PathLike) else type(model).__name__
    opened = open_model(model, encoding=encoding)
    whole = opened.to_store() if isinstance(opened, PieceModel) else pruning.prunable(opened, name)
    if train is None:
        worth = pruning.worth_by_entropy(whole)
    else:
        text = text_blocks(train, keyed=keyed, encoding=encoding)
        cut = map(opened.cut, text) if isinstance(opened, PieceModel) else text
        worth = pruning.worth_by_count(whole, cut)
    if size is None:
        pruned = pruning.prune_below(whole, worth, threshold or min_count or 0)
    else:
        pruned = pruning.prune_to_size(whole, worth, size)
    result = with_stored_unit(pruned)
    if out is not None:
        result.save(out)
    emptied = [0] * (whole.order - pruned.order)
    return result, Pruning(whole.ngram_counts, pruned.ngram_counts + emptied)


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
