"""Joins the best parts of a list's hypotheses into one that the list may lack.

A list often mends one error in one hypothesis and another error in the next, but both in none. So
it is cut into slots, after each word that all its hypotheses share. Least squares then finds what
each variant of a slot adds to each term, and no model has to score the new text:

    term(W) = term(rank 1) + sum over the slots of gain(W's variant)
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, offsets_of, owners, ranges, row_sums
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.progress import progress
from asrlm.core.sentences.corpus import Corpus, WordIds
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.metrics.alignment import align_texts
from asrlm.metrics.edits import DELETION, INSERTION, MATCH
from asrlm.search.combiner import best_of_each, totals_of
from asrlm.search.lists.scored import ScoredLists
from asrlm.search.space import Rescorer

TOP_RANKS = 100  # the fit grows with the cube of this

Slot = list[str]  # what each hypothesis of a list has there


class Recombiner(Rescorer):
    """Its lists end in the best variant of every slot, if that text is new."""

    acts_by_default = True

    def __init__(self, scored: ScoredLists) -> None:
        self._scored, self.terms, self.scoring = scored, scored.terms, scored.scoring
        self._values = np.array(list(scored.lists.columns.values()))
        variants: list[list[str]] = []
        gains, slot_counts = [], []
        with progress("Recombining", len(scored.lists.utterances)) as advance:
            for rows, slots in _slots(scored.lists):
                terms = self._values[:, rows]
                # A probability of zero is no sum of parts, so such a list offers only its rank 1.
                slots = slots if np.isfinite(terms).all() else [slot[:1] for slot in slots]
                variants += [list(dict.fromkeys(slot)) for slot in slots]
                gains.append(_gains(slots, terms))
                slot_counts.append(len(slots))
                advance(1)
        self._variants = Corpus.of(text for slot in variants for text in slot)
        self._variant_offsets = offsets_of(list(map(len, variants)))
        self._slot_offsets, self._gains = offsets_of(slot_counts), np.hstack(gains)
        self._listed = set(
            zip(owners(scored.lists.offsets).tolist(), scored.lists.texts, strict=True)
        )

    def tune(self, references: Transcripts, held: Mapping[str, float] | None = None) -> Weights:
        return self._scored.tune(references, held)

    def only(self, utterances: Sequence[str]) -> "Recombiner":
        return Recombiner(self._scored.only(utterances))

    def candidates(self, weights: Weights, count: int) -> ScoredLists:
        lists, terms = self._scored.lists, self._values
        by_name = dict(zip(lists.columns, self._gains, strict=True))
        merits = totals_of(by_name, self.terms.weights_of(weights))
        best = best_of_each(merits, self._variant_offsets)
        parts = self._variants.take(best)
        texts = Corpus(parts.words, parts.ids, parts.offsets[self._slot_offsets])
        gains = np.array([row_sums(gain[best], self._slot_offsets) for gain in self._gains])
        new = np.flatnonzero([pair not in self._listed for pair in enumerate(texts)])

        list_of = np.concatenate([owners(lists.offsets), new])
        order = np.argsort(list_of, kind="stable")
        terms = np.hstack([terms, (terms[:, lists.offsets[:-1]] + gains)[:, new]])[:, order]
        extended = NBestLists(
            lists.utterances,
            offsets_of(np.bincount(list_of)),
            Corpus.join([lists.texts, texts.take(new)]).take(order),
            dict(zip(lists.columns, terms, strict=True)),
            lists.path,
        )
        return replace(self._scored, lists=extended)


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
