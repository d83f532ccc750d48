"""Builds n-gram tables from listed n-grams, in whatever order they come."""

from typing import NamedTuple

import numpy as np

from asrlm.core.arrays import Floats, Integers, offsets_of, slices
from asrlm.core.kernels import kernel, parallel_map
from asrlm.core.ngram_tables import NgramTables, score_matches
from asrlm.core.trie import ABSENT, Trie, find_children, match_ngrams
from asrlm.core.workspace import IN_MEMORY


class NgramRows(NamedTuple):
    """The n-grams of one order. The unigrams must be the whole vocabulary, in order of id."""

    words: Integers  # an n-gram to a row
    log_probabilities: Floats
    backoffs: Floats


class RepeatedNgramError(ValueError):
    def __init__(self, order: int, row: int) -> None:
        super().__init__(order, row)
        self.order, self.row = order, row


def build_tables(levels: list[NgramRows]) -> tuple[NgramTables, int]:
    """The tables, and how many missing contexts had to be added to hold their extensions.

    An added context gets the probability that backing off gives it, so no score changes.
    """
    levels, added = list(levels), 0
    tables = _unigram_tables(levels[0])
    while (order := tables.trie.order + 1) <= len(levels):
        rows = levels[order - 1]
        contexts = _find_contexts(tables.trie, rows.words)
        if (contexts != ABSENT).all():
            tables = _extend(tables, rows, contexts)
            continue
        missing = np.unique(rows.words[contexts == ABSENT, :-1], axis=0)
        listed = levels[order - 2]
        levels[order - 2] = NgramRows(
            np.concatenate((listed.words, missing)),
            np.concatenate((listed.log_probabilities, _score_rows(tables, missing))),
            np.pad(listed.backoffs, (0, len(missing))),
        )
        added += len(missing)
        tables = _unigram_tables(levels[0])
    return tables._replace(backoffs=tables.backoffs[: tables.trie.level_starts[-2]]), added


def _unigram_tables(rows: NgramRows) -> NgramTables:
    size = len(rows.words)
    trie = Trie(offsets_of([size]), np.arange(size, dtype=np.int32), np.array([size], np.int32))
    return NgramTables(trie, rows.log_probabilities, rows.backoffs)


def _find_contexts(trie: Trie, words: Integers) -> Integers:
    def find(rows: slice) -> Integers:
        entries: Integers = words[rows, 0].copy()
        for column in range(1, words.shape[1] - 1):
            entries = find_children(trie, entries, words[rows, column].copy())
        return entries

    parts = parallel_map(find, slices(0, len(words), IN_MEMORY.block))
    return np.concatenate([np.empty(0, np.int32), *parts])


def _extend(tables: NgramTables, rows: NgramRows, contexts: Integers) -> NgramTables:
    """Add one order on top. Until the last is added, the top order keeps its back-offs."""
    trie = tables.trie
    below = trie.level(trie.order)
    keys, starts = _group_by_context(contexts, rows.words, below.start, below.stop)
    _sort_groups(keys, starts)
    source, words = keys & 0xFFFFFFFF, (keys >> 32).astype(np.int32)
    repeats = 1 + np.flatnonzero(words[1:] == words[:-1])
    repeats = repeats[contexts[source[repeats]] == contexts[source[repeats - 1]]]
    if len(repeats):
        raise RepeatedNgramError(trie.order + 1, int(source[repeats].min()))
    return NgramTables(
        Trie(
            np.append(trie.level_starts, below.stop + len(words)),
            np.concatenate((trie.words, words)),
            np.concatenate((trie.children[:-1], (below.stop + starts).astype(np.int32))),
        ),
        np.concatenate((tables.log_probabilities, rows.log_probabilities[source])),
        np.concatenate((tables.backoffs, rows.backoffs[source])),
    )


@kernel
def _group_by_context(
    contexts: Integers, words: Integers, first: int, stop: int
) -> tuple[Integers, Integers]:
    """A counting sort: keys (last word, row) grouped by context, and where each group starts."""
    starts = np.zeros(stop - first + 2, np.int32)
    for context in contexts:
        starts[context - first + 2] += 1
    for group in range(1, len(starts)):
        starts[group] += starts[group - 1]
    keys = np.empty(len(contexts), np.int64)
    for row in range(len(contexts)):
        group = contexts[row] - first + 1
        keys[starts[group]] = (np.int64(words[row, -1]) << 32) | row
        starts[group] += 1
    return keys, starts[:-1]


def _sort_groups(keys: Integers, starts: Integers) -> None:
    for group in _unsorted_groups(keys, starts).tolist():
        keys[starts[group] : starts[group + 1]].sort()


@kernel
def _unsorted_groups(keys: Integers, starts: Integers) -> Integers:
    """Insertion-sort the small groups, which are nearly all, and leave the rest to NumPy."""
    large = np.flatnonzero(starts[1:] - starts[:-1] > 64)
    for group in range(len(starts) - 1):
        if starts[group + 1] - starts[group] <= 64:
            for place in range(starts[group] + 1, starts[group + 1]):
                key = keys[place]
                while place > starts[group] and keys[place - 1] > key:
                    keys[place] = keys[place - 1]
                    place -= 1
                keys[place] = key
    return large


def _score_rows(tables: NgramTables, words: Integers) -> Floats:
    """ln P(last word | the others) for each row."""
    order = words.shape[1]
    scores, _ = score_matches(tables, match_ngrams(tables.trie, words.ravel()))
    return scores[order - 1 :: order].astype(np.float32)
