"""Which units each written word became, where a normaliser reads whole texts.

`Twenty five, uh, we're` becomes `25 we are`: two words share a unit, one has none, and one has two.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats, Integers, offsets_of, owners, ranges
from asrlm.core.sentences.corpus import Corpus
from asrlm.metrics.alignment import Alignments, align_texts
from asrlm.metrics.edits import DELETION, INSERTION, MATCH


class Spans(NamedTuple):
    """Word i of the texts became `units.ids[starts[i]:stops[i]]`."""

    starts: Integers
    stops: Integers

    def reduce(self, function: np.ufunc, values: Floats) -> Floats:
        """For each word, `np.fmin` or `np.fmax` of its units' values; NaN if it has none."""
        lengths, reduced = self.stops - self.starts, np.full(len(self.starts), np.nan)
        function.at(reduced, owners(offsets_of(lengths)), values[ranges(self.starts, lengths)])
        return reduced


class Verdicts(NamedTuple):
    """A word is right if all its units match. One that has none is not counted."""

    counted: Flags
    right: Flags

    @staticmethod
    def of(spans: Spans, alignments: Alignments) -> "Verdicts":
        operations = alignments.operations
        errors = offsets_of(operations[operations != DELETION] != MATCH)
        return Verdicts(spans.starts < spans.stops, errors[spans.starts] == errors[spans.stops])


def spans_of(texts: Corpus, units: Corpus, rewrite: Callable[[Corpus], Corpus]) -> Spans:
    """Each word is rewritten alone, and that is aligned with the units. Two words part where one
    of them still matches; a run of words that changed together shares all its units."""
    if units is texts:  # nothing was rewritten
        return Spans(np.arange(len(texts.ids)), np.arange(len(texts.ids)) + 1)
    each = rewrite(Corpus.of(texts.words)).take(texts.ids)
    alone = Corpus(each.words, each.ids, each.offsets[texts.offsets])
    operations = align_texts(alone, units).operations
    is_own, takes_unit = operations != INSERTION, operations != DELETION
    after = np.append(np.cumsum(takes_unit)[is_own], 0)
    matches = np.append(operations[is_own] == MATCH, False)

    # Here is where each word starts, if that is known. The start of a text always is.
    firsts, text = each.offsets[:-1], owners(texts.offsets)
    by_itself = matches[firsts] & (firsts < alone.offsets[text + 1])
    by_previous = matches[firsts - 1] & (firsts > alone.offsets[text])
    cuts = np.select([by_itself, by_previous], [after[firsts] - 1, after[firsts - 1]], -1)
    filled = texts.lengths > 0
    cuts[texts.offsets[:-1][filled]] = units.offsets[:-1][filled]
    following = np.append(np.where(cuts < 0, len(units.ids), cuts), len(units.ids))[1:]
    starts = np.maximum.accumulate(cuts)
    return Spans(starts, np.minimum.accumulate(following[::-1])[::-1])
