"""Builds n-gram tables, an order at a time, from listed n-grams in whatever order they come.

The n-grams that start with a range of words fill one stretch of each level of the trie. So the
rows are cut into such ranges, and a thread places each range within its own cache.
"""

import mmap
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import getitem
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

    @staticmethod
    def join(parts: Iterable["NgramRows"]) -> "NgramRows":
        return NgramRows._make(map(np.concatenate, zip(*parts, strict=True)))


class PackedRows(NamedTuple):
    """Rows sorted by first word. They wait until their whole order is read, which is when memory
    peaks, so they are kept small: a word id is cut into its low 16 bits and the few above."""

    low: Integers
    high: Integers
    log_probabilities: Floats
    backoffs: Floats

    @staticmethod
    def of(rows: NgramRows) -> "PackedRows":
        order = stable_order(rows.words[:, 0])
        low, high = rows.words.astype(np.uint16), rows.words >> 16
        high = high.astype(np.min_scalar_type(high.max(initial=0)))
        return PackedRows._make(_taken(column, order) for column in (low, high, *rows[1:]))

    @property
    def first_words(self) -> Integers:
        return self.high[:, 0].astype(np.int32) << 16 | self.low[:, 0]


def _unpacked(blocks: list[PackedRows], parts: list[slice]) -> NgramRows:
    low, high, *numbers = (
        np.concatenate(list(map(getitem, columns, parts))) for columns in zip(*blocks, strict=True)
    )
    return NgramRows(high.astype(np.int32) << 16 | low, *numbers)


def _taken(column: NDArray[Any], order: Integers) -> NDArray[Any]:
    """In pages of its own, which go back to the system when it is freed, as the heap's may not.
    Zeros, such as the top order's back-offs, take none."""
    if not column.any():
        return np.broadcast_to(column.dtype.type(0), column.shape)
    pages = mmap.mmap(-1, column.nbytes, access=mmap.ACCESS_COPY)
    taken = np.frombuffer(pages, column.dtype).reshape(column.shape)
    return column.take(order, axis=0, out=taken, mode="clip")  # "raise" would copy twice


class RepeatedNgramError(ValueError):
    def __init__(self, words: list[int]) -> None:
        super().__init__(words)
        self.words = words


class TableBuilder:
    """Owns the tables, so that each old array is freed before its larger copy is filled up.

    The top order keeps its back-offs here, for the one that may follow. Zeros among them are
    not written, so those of the last order take no memory.
    """

    def __init__(self, unigrams: NgramRows, size: int) -> None:
        """Of the `size` words, one that is not listed has probability zero."""
        ids = unigrams.words[:, 0]
        _order_without_repeats(ids, unigrams)
        logs, backoffs = np.full(size, -np.inf, np.float32), np.zeros(size, np.float32)
        logs[ids], backoffs[ids] = unigrams.log_probabilities, unigrams.backoffs
        words, children = np.arange(size, dtype=np.int32), np.array([size], np.int32)
        self.tables = NgramTables(Trie(offsets_of([size]), words, children), logs, backoffs)

    def add_order(self, blocks: list[PackedRows]) -> None:
        """Put the next order on top. A missing context is added, with the probability that
        backing off gives it, so no score changes."""
        self.tables = _with_empty_level(self.tables, sum(len(block.low) for block in blocks))
        missing = _fill_top_level(self.tables, blocks)
        if not len(missing):
            self.tables.trie.children[-1] = len(self.tables.trie.words)
            return
        self.tables = _without_top_level(self.tables)
        scores = _score_rows(self.tables, missing)
        added = NgramRows(missing, scores, np.zeros_like(scores))
        contexts = list(map(PackedRows.of, chain(_top_rows(self.tables), [added])))
        self.tables = _without_top_level(self.tables)
        self.add_order(contexts)
        del contexts
        self.add_order(blocks)


def _with_empty_level(tables: NgramTables, entries: int) -> NgramTables:
    (level_starts, words, children), logs, backoffs = tables
    size, end = len(words), len(words) + entries
    trie = Trie(np.append(level_starts, end), _grown(words, end), _grown(children, size + 1))
    return NgramTables(trie, _grown(logs, end), _grown(backoffs, end))


def _without_top_level(tables: NgramTables) -> NgramTables:
    trie, logs, backoffs = tables
    size, below = trie.level(trie.order).start, trie.level(trie.order - 1).start
    lower = Trie(trie.level_starts[:-1], trie.words[:size], trie.children[: below + 1])
    return NgramTables(lower, logs[:size], backoffs[:size])


def _fill_top_level(tables: NgramTables, blocks: list[PackedRows]) -> Integers:
    """The missing contexts, sorted. If there is one, the level is void."""
    trie, logs, backoffs = tables
    bounds = _first_word_ranges(blocks, trie.level(1).stop)
    cuts = [np.searchsorted(block.first_words, bounds) for block in blocks]
    # Where each range's entries start, and where their contexts do.
    places, context_bounds = sum(cuts, np.full_like(bounds, trie.level_starts[-2])), bounds
    for _ in range(trie.order - 2):
        context_bounds = trie.children[context_bounds]

    def place(index: int) -> Integers:
        entries = slice(*places[index : index + 2])
        first, stop = context_bounds[index : index + 2]
        if entries.start == entries.stop:
            trie.children[first:stop] = entries.start
            return np.empty((0, trie.order - 1), np.int32)
        rows = _unpacked(blocks, [slice(cut[index], cut[index + 1]) for cut in cuts])
        found = _find_contexts(trie, rows.words)
        missing = rows.words[found == ABSENT, :-1]
        if not len(missing):
            found -= first
            keys = found.astype(np.int64) * trie.level(1).stop + rows.words[:, -1]
            order = _order_without_repeats(keys, rows)
            trie.words[entries] = rows.words[order, -1]
            logs[entries] = rows.log_probabilities[order]
            if rows.backoffs.any():
                backoffs[entries] = rows.backoffs[order]
            counts = np.bincount(found, minlength=stop - first)
            trie.children[first:stop] = entries.start + offsets_of(counts)[:-1]
        return missing

    missing = np.concatenate(list(parallel_map(place, range(len(bounds) - 1))))
    return np.unique(missing, axis=0)


def _first_word_ranges(blocks: list[PackedRows], words: int) -> Integers:
    """Word ids, from 0 to `words`, that cut the rows into about equal parts."""
    counts = np.zeros(words, np.int64)
    for block in blocks:
        np.add.at(counts, block.first_words, 1)
    before = offsets_of(counts)
    step = max(ROWS_PER_RANGE, before[-1] // MOST_RANGES)
    return np.unique([0, *np.searchsorted(before, np.arange(step, before[-1], step)), words])


def _grown(values: NDArray[Any], size: int) -> NDArray[Any]:
    grown = np.zeros(size, values.dtype)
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
        raise RepeatedNgramError(rows.words[repeats.min()].tolist())
    return order


def _top_rows(tables: NgramTables) -> Iterator[NgramRows]:
    trie, logs, backoffs = tables
    top = trie.level(trie.order)
    for run in slices(top.start, top.stop, ROWS_PER_RANGE):
        yield NgramRows(trie.spell(run, trie.order), logs[run], backoffs[run])


def _score_rows(tables: NgramTables, words: Integers) -> Floats:
    """ln P(last word | the others) for each row."""
    order = words.shape[1]
    scores, _ = score_matches(tables, match_ngrams(tables.trie, words.ravel()))
    return scores[order - 1 :: order].astype(np.float32)
