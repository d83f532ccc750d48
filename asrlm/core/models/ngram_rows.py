"""Builds n-gram tables, an order at a time, from listed n-grams in whatever order they come.

The n-grams that start with a range of words fill one stretch of each level of the trie. So the
rows are cut into such ranges, and a thread places each range within its own cache.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from asrlm.core.compute.arrays import Floats, Integers, offsets_of, slices
from asrlm.core.compute.kernels import parallel_map
from asrlm.core.compute.sorting import stable_order
from asrlm.core.models.ngram_tables import NgramTables, score_matches
from asrlm.core.models.trie import ABSENT, Trie, find_children, match_ngrams

ROWS_PER_RANGE = 1 << 16
MOST_RANGES = 128  # each takes a slice of every block


class NgramRows(NamedTuple):
    """Some n-grams of one order. Logs are natural."""

    words: Integers  # an n-gram to a row
    log_probabilities: Floats
    backoffs: Floats
    lines: Integers  # where each is listed; 0 for one that is not from the file

    @staticmethod
    def join(parts: Iterable["NgramRows"]) -> "NgramRows":
        return NgramRows._make(map(np.concatenate, zip(*parts, strict=True)))

    def part(self, rows: slice) -> "NgramRows":
        return NgramRows._make(column[rows] for column in self)

    def by_first_word(self) -> "NgramRows":
        order = stable_order(self.words[:, 0])
        return NgramRows._make(column.take(order, axis=0) for column in self)


class RepeatedNgramError(ValueError):
    def __init__(self, words: list[int], line: int) -> None:
        super().__init__(words, line)
        self.words, self.line = words, line


def unigram_tables(rows: NgramRows, size: int) -> NgramTables:
    """Of the `size` words, one that is not listed has probability zero."""
    ids = rows.words[:, 0]
    _order_without_repeats(ids, rows)
    log_probabilities, backoffs = np.full(size, -np.inf, np.float32), np.zeros(size, np.float32)
    log_probabilities[ids], backoffs[ids] = rows.log_probabilities, rows.backoffs
    trie = Trie(offsets_of([size]), np.arange(size, dtype=np.int32), np.array([size], np.int32))
    return NgramTables(trie, log_probabilities, backoffs)


def add_order(tables: NgramTables, blocks: list[NgramRows]) -> NgramTables:
    """Put the next order on top, from blocks that are each sorted `by_first_word`.

    A missing context is added, with the probability that backing off gives it, so no score
    changes. The top order keeps its back-offs here, for the one that may follow.
    """
    extended, missing = _extend(tables, blocks)
    if not len(missing):
        return extended
    del extended
    zeros = np.zeros(len(missing), np.int32)
    added = NgramRows(missing, _score_rows(tables, missing), zeros.astype(np.float32), zeros)
    lower, listed = _take_off_top(tables)
    return add_order(add_order(lower, [*listed, added]), blocks)


def _extend(tables: NgramTables, blocks: list[NgramRows]) -> tuple[NgramTables, Integers]:
    """The new tables, and the missing contexts, sorted. If there is one, the tables are void."""
    trie, size = tables.trie, len(tables.trie.words)
    bounds = _first_word_ranges(blocks, trie.level(1).stop)
    cuts = [np.searchsorted(block.words[:, 0], bounds) for block in blocks]
    places = size + sum(cuts, np.zeros_like(bounds))  # where each range's entries start
    context_bounds = bounds  # ... and where their contexts do
    for _ in range(trie.order - 1):
        context_bounds = trie.children[context_bounds]
    end = int(places[-1])
    words, children = _grown(trie.words, end), _grown(trie.children, size + 1)
    logs, backoffs = _grown(tables.log_probabilities, end), _grown(tables.backoffs, end)

    def place(index: int) -> Integers:
        entries = slice(*places[index : index + 2])
        first, stop = context_bounds[index : index + 2]
        if entries.start == entries.stop:
            children[first:stop] = entries.start
            return np.empty((0, trie.order), np.int32)
        pieces = zip(blocks, cuts, strict=True)
        rows = NgramRows.join(block.part(slice(*cut[index : index + 2])) for block, cut in pieces)
        found = _find_contexts(trie, rows.words)
        missing = rows.words[found == ABSENT, :-1]
        if not len(missing):
            found -= first
            keys = found.astype(np.int64) * trie.level(1).stop + rows.words[:, -1]
            order = _order_without_repeats(keys, rows)
            words[entries], logs[entries] = rows.words[order, -1], rows.log_probabilities[order]
            backoffs[entries] = rows.backoffs[order]
            counts = np.bincount(found, minlength=stop - first)
            children[first:stop] = entries.start + offsets_of(counts)[:-1]
        return missing

    missing = np.concatenate(list(parallel_map(place, range(len(bounds) - 1))))
    children[size] = end
    extended = Trie(np.append(trie.level_starts, end), words, children)
    return NgramTables(extended, logs, backoffs), np.unique(missing, axis=0)


def _first_word_ranges(blocks: list[NgramRows], words: int) -> Integers:
    """Word ids, from 0 to `words`, that cut the rows into about equal parts."""
    counts = np.zeros(words, np.int64)
    for block in blocks:
        np.add.at(counts, block.words[:, 0], 1)
    before = offsets_of(counts)
    step = max(ROWS_PER_RANGE, before[-1] // MOST_RANGES)
    return np.unique([0, *np.searchsorted(before, np.arange(step, before[-1], step)), words])


def _grown(values: NDArray[Any], size: int) -> NDArray[Any]:
    grown = np.empty(size, values.dtype)
    grown[: len(values)] = values
    return grown


def _find_contexts(trie: Trie, words: Integers) -> Integers:
    entries: Integers = words[:, 0].copy()
    for column in range(1, words.shape[1] - 1):
        entries = find_children(trie, entries, words[:, column].copy())
    return entries


def _order_without_repeats(keys: Integers, rows: NgramRows) -> Integers:
    order = stable_order(keys)
    if len(repeats := order[1:][np.diff(keys[order]) == 0]):
        row = repeats[rows.lines[repeats].argmin()]
        raise RepeatedNgramError(rows.words[row].tolist(), int(rows.lines[row]))
    return order


def _take_off_top(tables: NgramTables) -> tuple[NgramTables, list[NgramRows]]:
    """The tables of the lower orders, and the rows of the top one."""
    trie, logs, backoffs = tables
    top, below = trie.level(trie.order), trie.level(trie.order - 1)
    blocks = [
        NgramRows(trie.spell(run, trie.order), logs[run], backoffs[run], 0 * trie.words[run])
        for run in slices(top.start, top.stop, ROWS_PER_RANGE)
    ]
    lower = Trie(trie.level_starts[:-1], trie.words[: top.start], trie.children[: below.start + 1])
    return NgramTables(lower, logs[: top.start], backoffs[: top.start]), blocks


def _score_rows(tables: NgramTables, words: Integers) -> Floats:
    """ln P(last word | the others) for each row."""
    order = words.shape[1]
    scores, _ = score_matches(tables, match_ngrams(tables.trie, words.ravel()))
    return scores[order - 1 :: order].astype(np.float32)
