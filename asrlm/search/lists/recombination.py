"""Joins the best parts of a list's hypotheses into one that the list may lack.

A list often mends one error in one hypothesis and another error in the next, but both in none. So
it is cut into slots, after each word that all its hypotheses share. Least squares then finds what
each variant of a slot adds to each term, and no model has to score the new text:

    term(W) = term(rank 1) + sum over the slots of gain(W's variant)
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, offsets_of, owners, ranges, row_sums
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.progress import progress
from asrlm.core.sentences.corpus import Corpus, WordIds
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.metrics.alignment import align_texts
from asrlm.metrics.edits import DELETION, INSERTION, MATCH
from asrlm.search.lists.scored import ScoredLists, extended
from asrlm.search.space import SHORT_LIST, Rescorer, middle_of
from asrlm.search.terms import TermWeights
from asrlm.search.totals import best_of_each, totals_of

TOP_RANKS = 100  # the fit grows with the cube of this

Slot = list[str]  # what each hypothesis of a list has there


class Recombiner(Rescorer):
    """Another's lists, each ending in the best variant of every slot if that text is new."""

    acts_by_default = True

    def __init__(self, inner: Rescorer) -> None:
        self._inner, self.terms, self.scoring = inner, inner.terms, inner.scoring
        self._variants = lru_cache(1)(_Variants)  # lists are the same under all weights

    def tune(self, references: Transcripts, held: TermWeights | None = None) -> Weights:
        return self._inner.tune(references, held)

    def only(self, utterances: Sequence[str]) -> "Recombiner":
        return Recombiner(self._inner.only(utterances))

    def candidates(self, weights: Weights, count: int) -> ScoredLists:
        return self._variants(self._inner.candidates(weights, SHORT_LIST)).joined(weights)

    def errors_under(self, references: Transcripts, trials: Sequence[Weights]) -> list[int]:
        variants = self._variants(self._inner.candidates(middle_of(trials), SHORT_LIST))
        return [variants.joined(w).errors_under(references, [w])[0] for w in trials]

    def timed_words(
        self, chosen: Transcripts, weights: Weights, count: int
    ) -> dict[str, list[TimedWord]]:
        """A new text has no path, so its words are matched with those of the best that has."""
        return self._inner.timed_words(self._inner.choose(weights).transcripts, weights, 1)


class _Variants:
    """Those of each slot of each list, and what they add to each term."""

    def __init__(self, scored: ScoredLists) -> None:
        self._scored, values = scored, np.array(list(scored.lists.columns.values()))
        variants: list[list[str]] = []
        gains, slot_counts = [], []
        with progress("Recombining", len(scored.lists.utterances)) as advance:
            for rows, slots in _slots(scored.lists):
                terms = values[:, rows]
                # A probability of zero is no sum of parts, so such a list offers only its rank 1.
                slots = slots if np.isfinite(terms).all() else [slot[:1] for slot in slots]
                variants += [list(dict.fromkeys(slot)) for slot in slots]
                gains.append(_gains(slots, terms))
                slot_counts.append(len(slots))
                advance(1)
        self._texts = Corpus.of(text for slot in variants for text in slot)
        self._offsets = offsets_of(list(map(len, variants)))
        self._slot_offsets, lists = offsets_of(slot_counts), scored.lists
        self._gains = dict(zip(lists.columns, np.hstack(gains), strict=True))
        self._listed = set(zip(owners(lists.offsets).tolist(), lists.texts, strict=True))

    def joined(self, weights: Weights) -> ScoredLists:
        lists, by_name = self._scored.lists, self._scored.terms.weights_of(weights)
        best = best_of_each(totals_of(self._gains, by_name), self._offsets)
        parts = self._texts.take(best)
        texts = Corpus(parts.words, parts.ids, parts.offsets[self._slot_offsets])
        new = np.flatnonzero([pair not in self._listed for pair in enumerate(texts)])
        firsts = lists.offsets[new]
        columns = {
            name: lists.columns[name][firsts] + row_sums(gains[best], self._slot_offsets)[new]
            for name, gains in self._gains.items()
        }
        return replace(self._scored, lists=extended(lists, new, texts.take(new), columns))


def _slots(lists: NBestLists) -> Iterator[tuple[Integers, list[Slot]]]:
    """Each list's top rows, and their slots, from their alignment with its rank 1."""
    starts, sizes = lists.offsets[:-1], np.minimum(np.diff(lists.offsets), TOP_RANKS)
    rows = ranges(starts, sizes)
    texts = lists.texts.take(rows)
    operations, offsets, _ = align_texts(lists.texts.take(starts.repeat(sizes)), texts)
    for start, stop in pairwise(offsets_of(sizes).tolist()):
        aligned = [operations[a:b] for a, b in pairwise(offsets[start : stop + 1])]
        shared = np.all([edits[edits != INSERTION] == MATCH for edits in aligned], axis=0)
        # How many of its own words a hypothesis has used, at each word of rank 1.
        used = (np.cumsum(edits != DELETION)[edits != INSERTION] for edits in aligned)
        cut = [_cut(texts.sentence(row), ends[shared]) for row, ends in enumerate(used, start)]
        yield rows[start:stop], list(map(list, zip(*cut, strict=True)))


def _cut(words: Sequence[str], places: Integers) -> list[str]:
    return [" ".join(words[a:b]) for a, b in pairwise([0, *places.tolist(), len(words)])]


def _gains(slots: Sequence[Slot], terms: Floats) -> Floats:
    """A row for each term, and a column for each variant of each slot. Those of rank 1 gain 0."""
    numbers = np.array([WordIds().of(slot) for slot in slots])
    offsets = offsets_of(numbers.max(axis=1) + 1)
    uses = np.zeros((numbers.shape[1], offsets[-1]))
    np.put_along_axis(uses, numbers.T + offsets[:-1], numbers.T > 0, axis=1)
    firsts = np.sort(np.unique(numbers, axis=1, return_index=True)[1])  # a repeat counts once
    uses = uses[firsts]
    gains, is_rival = np.zeros((len(terms), offsets[-1])), uses.any(axis=0)
    if is_rival.any():
        changes = (terms - terms[:, :1]).T[firsts]
        gains[:, is_rival] = np.linalg.lstsq(uses[:, is_rival], changes)[0].T
    return gains.round(9)  # so that rounding errors break no tie
