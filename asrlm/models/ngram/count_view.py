"""Shows the counts as a smoother sees them: blocks of complete histories, and statistics."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from asrlm.core.compute.arrays import Integers, offsets_of, row_blocks, slices
from asrlm.core.compute.kernels import kernel
from asrlm.core.models.trie import ABSENT, match_ngrams
from asrlm.core.sentences.vocabulary import END_ID, START_ID
from asrlm.models.ngram.counts import NgramCounts
from asrlm.models.ngram.smoothing.base import CountsOfCounts, HeldOutCounts, LowerOrders


class CountView:
    """The counts of a model of one order, with the lower orders counted as its smoother asks.

    An n-gram that starts with `<s>` has no more history to give, so it is treated like one of the
    top order. This is the `Statistics` that a smoother is fitted to.
    """

    def __init__(
        self, counts: NgramCounts, order: int, lower_orders: LowerOrders, held_out: Integers | None
    ) -> None:
        starts = counts.trie.level_starts[: order + 1]
        self.order = order
        self.predictable = len(counts.vocabulary) - (1 if counts.sentence_end else 2)
        self.trie = counts.trie._replace(
            level_starts=starts,
            words=counts.trie.words[: starts[-1]],
            children=counts.trie.children[: starts[-2] + 1],
        )
        self._source, self._lower_orders, self._held_out = counts, lower_orders, held_out

    def counts(self, order: int, entries: slice) -> Integers:
        return self._counts_of_order(order)[entries]

    def history_blocks(self, order: int) -> Iterator[tuple[slice, Integers]]:
        """Runs of the histories of this order's n-grams, with the bounds of their children."""
        level = self.trie.level(order - 1)
        children = self.trie.children[level.start : level.stop + 1]
        for first, stop in row_blocks(children, self._source.workspace.block):
            yield slice(level.start + first, level.start + stop), children[first : stop + 1]

    def counts_of_counts(self, order: int) -> CountsOfCounts:
        level, histogram = self.trie.level(order), np.zeros(1 << 16, np.int64)
        large: list[Integers] = [np.empty(0, np.int32)]
        for block in slices(level.start, level.stop, 1 << 20):
            large.append(_tally(self.counts(order, block), histogram))
        small = np.flatnonzero(histogram[1:]) + 1
        counts, frequencies = np.unique(np.concatenate(large), return_counts=True)
        return CountsOfCounts(np.append(small, counts), np.append(histogram[small], frequencies))

    def seen_histories(self, order: int) -> int:
        if order == 1:
            return int(self.counts(1, self.trie.level(1)).any())
        counts, seen = self._counts_of_order(order), 0
        for _, bounds in self.history_blocks(order):
            seen += int(np.count_nonzero(counts[bounds[:-1][bounds[:-1] < bounds[1:]]]))
        return seen

    def held_out_counts(self) -> HeldOutCounts:
        """If the text is part of the training text, its own counts are taken out first."""
        stream = self._source.sample if self._held_out is None else self._held_out
        entries, predicted = match_ngrams(self.trie, stream), stream != START_ID
        if not self._source.sentence_end:
            predicted &= stream != END_ID
        ngrams, histories = entries[:, predicted], np.roll(entries, 1, axis=1)[:-1, predicted]
        counts = np.where(ngrams == ABSENT, 0, self._source.counts[ngrams])
        history_counts = np.where(histories == ABSENT, 0, self._history_counts(histories))
        total = int(self._unigram_counts.sum())
        if self._held_out is None:
            counts, history_counts = counts - _repeats(ngrams), history_counts - _repeats(histories)
            total -= int(predicted.sum())
        return HeldOutCounts(counts, np.vstack((np.full(ngrams.shape[1], total), history_counts)))

    def _history_counts(self, entries: Integers) -> Integers:
        """c(h). It is less than h's own count if h can end a sentence, and ends do not count."""
        if self._source.sentence_end:
            return self._source.counts[entries]
        before = offsets_of(self._source.counts)[self.trie.children]
        totals: Integers = before[entries + 1] - before[entries]
        return totals

    @cached_property
    def _unigram_counts(self) -> Integers:
        counts = self._source.counts[self.trie.level(1)].copy()
        counts[START_ID] = 0
        return counts

    def _counts_of_order(self, order: int) -> Integers:
        """An array that is right for the entries of this order."""
        if order < self.order and self._lower_orders is not LowerOrders.COUNTS:
            return self._lower_counts
        return self._unigram_counts if order == 1 else self._source.counts

    @cached_property
    def _lower_counts(self) -> Integers:
        trie, source = self.trie, self._source
        counts: Integers = source.workspace.zeros(int(trie.level_starts[-2]), np.int32)
        if self._lower_orders is LowerOrders.CONTINUATION_COUNTS:
            _count_links(source.links[trie.level_starts[1] : trie.level_starts[-1]], counts)
        openings = slice(START_ID, START_ID + 1)
        for _ in range(2, self.order):
            openings = slice(trie.children[openings.start], trie.children[openings.stop])
            counts[openings] = source.counts[openings]
        return counts


def _repeats(entries: Integers) -> Integers:
    """How often each entry stands in the array; 0 for ABSENT."""
    _, same, repeats = np.unique(entries, return_inverse=True, return_counts=True)
    return np.where(entries == ABSENT, 0, repeats[same].reshape(entries.shape))


@kernel
def _count_links(links: Integers, counts: Integers) -> None:
    """N1+(. w): each different word before an n-gram is one longer entry that links to it."""
    for entry in links:
        counts[entry] += 1


@kernel
def _tally(counts: Integers, histogram: Integers) -> Integers:
    """Add the counts that fit to the histogram, and return the few that do not."""
    large = np.empty(len(counts), np.int32)
    size = 0
    for count in counts:
        if count < len(histogram):
            histogram[count] += 1
        else:
            large[size] = count
            size += 1
    return large[:size].copy()
