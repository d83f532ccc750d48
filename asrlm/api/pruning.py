"""From an n-gram model to a smaller one."""

import os
from dataclasses import dataclass, field

from asrlm.core.display import Result
from asrlm.core.errors import StrPath
from asrlm.core.options import with_keywords
from asrlm.core.options.models import PruningOptions
from asrlm.formats.files import check_output
from asrlm.formats.listing import text_files
from asrlm.formats.plugins import with_plugins
from asrlm.formats.sources import text_blocks
from asrlm.models.loading import ModelSource, model_files, open_model
from asrlm.models.ngram import pruning
from asrlm.models.ngram.model import NgramModel, check_model_name
from asrlm.models.ngram.pieces import PieceModel, with_stored_unit
from asrlm.report.table import Table


@dataclass(frozen=True)
class Pruning(Result):
    model: NgramModel | PieceModel = field(repr=False)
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
@with_keywords
def prune(
    model: ModelSource, *, out: StrPath | None = None, options: PruningOptions
) -> NgramModel | PieceModel:
    """A smaller copy of an n-gram model, by one of `threshold`, `min_count` and `size`.

    An n-gram is worth its count in `train` if that is given, and else its relative entropy.
    """
    return prune_model(model, out, options).model


def prune_model(model: ModelSource, out: StrPath | None, options: PruningOptions) -> Pruning:
    train, encoding = options.train, options.encoding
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
        text = text_blocks(train, keyed=options.keyed, encoding=encoding)
        cut = map(opened.cut, text) if isinstance(opened, PieceModel) else text
        worth = pruning.worth_by_count(whole, cut)
    if options.size is None:
        pruned = pruning.prune_below(whole, worth, options.threshold or options.min_count or 0)
    else:
        pruned = pruning.prune_to_size(whole, worth, options.size)
    result = with_stored_unit(pruned)
    if out is not None:
        result.save(out)
    emptied = [0] * (whole.order - pruned.order)
    return Pruning(result, whole.ngram_counts, pruned.ngram_counts + emptied)
