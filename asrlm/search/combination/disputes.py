"""Cuts a confusion network into n-best lists, so that any feature scores it and the tuner tunes it.

A dispute is a run of slots in which the systems differ. Its list has every way through those slots,
each between the words that the majority has before and after.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, offsets_of, owners, ranges, row_sums
from asrlm.core.sentences.corpus import Corpus
from asrlm.metrics.edits import DELETION, INSERTION
from asrlm.metrics.settings import ScoringSettings
from asrlm.search.combination.network import EMPTY, Network

CONTEXT = 3  # words on each side, which is all that a 4-gram reads
AGREED = 2  # so many unanimous slots part two disputes, which is exact for a trigram
MOST_WAYS = 128  # a dispute with more is cut in two


class Disputes:
    """A way takes each slot's word from one system, the first that has it. The first way of a list
    is the majority's, and a tie goes to the longer word, and then to the earlier system."""

    def __init__(self, network: Network, vocabulary: Sequence[str]) -> None:
        self._network, self._vocabulary = network, vocabulary
        words, votes = network.words, network.votes()
        is_first = np.column_stack(
            [(words[:, :k] != column[:, None]).all(axis=1) for k, column in enumerate(words.T)]
        )
        self.letters = np.array([*map(len, vocabulary), 0])[words]
        rivals = np.lexsort((-self.letters, -votes * is_first))
        sizes = is_first.sum(axis=1)
        self.majority = rivals[:, 0]  # a system for each slot
        spans = list(_spans(sizes, votes.max(axis=1), network.offsets))
        self._starts, self._stops = np.array(spans, np.int64).reshape(-1, 2).T
        self.recordings = owners(network.offsets)[self._starts]

        # Way r of a dispute is r written in mixed radix, with a digit for each slot.
        lengths = self._stops - self._starts
        strides = [np.cumprod([1, *sizes[start:stop].tolist()]) for start, stop in spans]
        self.offsets = offsets_of([own[-1] for own in strides])
        self._disputes = owners(self.offsets)
        self.steps = offsets_of(lengths[self._disputes])  # way i has `steps[i]:steps[i + 1]`
        self.slots = ranges(self._starts[self._disputes], lengths[self._disputes])
        stride = np.ones(len(words), np.int64)
        for (start, stop), own in zip(spans, strides, strict=True):
            stride[start:stop] = own[:-1]
        numbers = np.arange(self.offsets[-1]) - self.offsets[self._disputes]
        digits = numbers[owners(self.steps)] // stride[self.slots] % sizes[self.slots]
        self.systems = rivals[self.slots, digits]

    def sums(self, values: Floats) -> Floats:
        """For each way, of values that are laid out like the network's words."""
        return row_sums(values[self.slots, self.systems], self.steps)

    def taking(self, ways: Integers) -> Integers:
        """The system that each slot follows, given a way through each dispute."""
        systems, steps = self.majority.copy(), ranges(self.steps[ways], np.diff(self.steps)[ways])
        systems[self.slots[steps]] = self.systems[steps]
        return systems

    def in_context(self) -> Corpus:
        """The text of each way, as features read it."""
        words, offsets = self._network
        majority = words[np.arange(len(words)), self.majority]
        before = offsets_of(majority != EMPTY)  # how many words precede each slot
        bounds = offsets[self.recordings], self._starts, self._stops, offsets[self.recordings + 1]
        first, start, stop, last = (before[slots][self._disputes] for slots in bounds)
        left, right = np.minimum(start - first, CONTEXT), np.minimum(last - stop, CONTEXT)
        ways = self._ways()
        ids = np.concatenate([majority[majority != EMPTY], ways.ids])
        starts = np.column_stack([start - left, before[-1] + ways.offsets[:-1], stop])
        lengths = np.column_stack([left, ways.lengths, right])
        taken = ids[ranges(starts.ravel(), lengths.ravel())]
        return Corpus(ways.words, taken, offsets_of(lengths.sum(axis=1)))

    def errors(self, references: Corpus, scoring: ScoringSettings) -> Integers:
        """Those of each way. A dispute's reference is what aligns with it or is inserted beside."""
        both = Corpus.join([self._ways(), references])
        ways, references = both[: self.offsets[-1]], both[self.offsets[-1] :]
        operations, offsets = self._network.aligned_with(references)
        places = np.concatenate([[-1], np.flatnonzero(operations != INSERTION), [len(operations)]])
        said = offsets_of(operations != DELETION)
        starts = said[np.maximum(places[self._starts] + 1, offsets[self.recordings])]
        stops = said[np.minimum(places[self._stops + 1], offsets[self.recordings + 1])]
        lengths = stops - starts
        parts = Corpus(both.words, references.ids[ranges(starts, lengths)], offsets_of(lengths))
        return scoring.unit_errors(parts.take(self._disputes), ways)

    def _ways(self) -> Corpus:
        words = self._network.words[self.slots, self.systems]
        return without_empties(Corpus(self._vocabulary, words, self.steps))


def without_empties(texts: Corpus) -> Corpus:
    is_word = texts.ids != EMPTY
    return Corpus(texts.words, texts.ids[is_word], offsets_of(is_word)[texts.offsets])


def _spans(sizes: Integers, votes: Integers, offsets: Integers) -> Iterator[tuple[int, int]]:
    """A large dispute is cut near its middle, where the majority is surest."""
    bits, sureness = np.log2(sizes), votes[:-1] + votes[1:]

    def parts(start: int, stop: int) -> Iterator[tuple[int, int]]:
        if stop - start == 1 or bits[start:stop].sum() <= np.log2(MOST_WAYS):
            yield start, stop
            return
        margin = (stop - start) // 4
        cut = start + margin + 1 + int(sureness[start + margin : stop - margin - 1].argmax())
        yield from parts(start, cut)
        yield from parts(cut, stop)

    disputed = np.flatnonzero(sizes > 1)
    apart = (np.diff(disputed) > AGREED) | (np.diff(owners(offsets)[disputed]) > 0)
    for run in np.split(disputed, np.flatnonzero(apart) + 1):
        if len(run):
            yield from parts(int(run[0]), int(run[-1]) + 1)
