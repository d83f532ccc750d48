"""Counts every n-gram of a text, one order at a time.

The positions of the text are kept sorted by the n-gram that starts there. Sorting each run of equal
n-grams by the word that follows gives the next order, already laid out as a trie. Runs are
independent, so they go in blocks, to any thread, from memory or disk.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from asrlm.core import limits
from asrlm.core.arrays import Integers, offsets_of, row_blocks
from asrlm.core.errors import AsrlmError
from asrlm.core.kernels import kernel, parallel_map
from asrlm.core.progress import progress
from asrlm.core.trie import Trie, suffix_links
from asrlm.core.vocabulary import END_ID, START_ID, Vocabulary
from asrlm.core.workspace import Workspace
from asrlm.models.ngram.training_text import TrainingText, word_counts

SAMPLE_EVERY = 10
SAMPLE_SENTENCES = 20_000


@dataclass(frozen=True)
class NgramCounts:
    """All that any smoother needs to know of a text, for any order up to that of the trie."""

    vocabulary: Vocabulary
    trie: Trie
    counts: Integers  # how often each entry occurs
    links: Integers  # the entry without its first word
    sample: Integers  # the stream of evenly spaced sentences, for a method that holds some out
    workspace: Workspace


class _Runs(NamedTuple):
    """The n-grams of one order that can go on: entry i starts at `positions[offsets[i]:...]`."""

    offsets: Integers
    positions: Integers


class _Extensions(NamedTuple):
    """What follows the n-grams of a block."""

    branches: Integers  # for each n-gram, how many different words
    words: Integers
    counts: Integers
    positions: Integers


def check_order(order: int) -> None:
    if not 1 <= order <= limits.ORDER:
        raise AsrlmError(f"the order is {order}", remedy=f"Choose one from 1 to {limits.ORDER}.")


def count_ngrams(text: TrainingText, order: int, workspace: Workspace) -> NgramCounts:
    vocabulary, stream = text
    unigrams = word_counts(stream, len(vocabulary))
    sample = _sample_sentences(stream, max(SAMPLE_EVERY, unigrams[START_ID] // SAMPLE_SENTENCES))
    with progress("Counting n-grams", order + 1) as advance:
        words, counts, children = (workspace.growing(np.int32) for _ in range(3))
        words.append(np.arange(len(vocabulary)))
        counts.append(unigrams)
        children.append(np.array([len(words)]))
        level_starts, runs = [0, len(words)], _unigram_runs(stream, unigrams, workspace)
        advance(1)

        for length in range(1, order):
            offsets, positions = workspace.growing(np.int32), workspace.growing(np.int32)
            offsets.append(np.zeros(1))
            extend = partial(_extend, stream, runs, length, len(vocabulary).bit_length())
            for block in parallel_map(extend, row_blocks(runs.offsets, workspace.block)):
                children.append(len(words) + np.cumsum(block.branches))
                words.append(block.words)
                counts.append(block.counts)
                if length + 1 < order:
                    offsets.append(
                        len(positions) + np.cumsum(block.counts * (block.words != END_ID))
                    )
                    positions.append(block.positions)
            if len(words) > limits.NGRAMS:
                cause = f"the text has more than {limits.NGRAMS:,} n-grams"
                raise AsrlmError(cause, remedy="Use a lower order or less text.")
            level_starts.append(len(words))
            del extend  # which holds the old runs
            runs = _Runs(offsets.finish(), positions.finish())
            advance(1)

        del text, stream
        trie = Trie(np.array(level_starts), words.finish(), children.finish())
        occurrences = counts.finish()
        links = suffix_links(trie, workspace)
    return NgramCounts(vocabulary, trie, occurrences, links, sample, workspace)


def _unigram_runs(stream: Integers, unigrams: Integers, workspace: Workspace) -> _Runs:
    offsets = offsets_of(unigrams * (np.arange(len(unigrams)) != END_ID)).astype(np.int32)
    positions = workspace.zeros(int(offsets[-1]), np.int32)
    _place_by_word(stream, offsets.copy(), positions)
    return _Runs(offsets, positions)


def _extend(
    stream: Integers, runs: _Runs, length: int, word_bits: int, block: tuple[int, int]
) -> _Extensions:
    """Sort a block's positions by the key (run, next word, place in the block)."""
    offsets = runs.offsets[block[0] : block[1] + 1]
    positions = runs.positions[offsets[0] : offsets[-1]]
    place_bits = len(positions).bit_length()
    keys = _pack_keys(stream[length:], offsets, positions, word_bits, place_bits)
    keys.sort()
    return _Extensions(*_count_keys(keys, len(offsets) - 1, positions, word_bits, place_bits))


@kernel
def _place_by_word(stream: Integers, next_free: Integers, positions: Integers) -> None:
    for position, word in enumerate(stream):
        if word != END_ID:
            positions[next_free[word]] = position
            next_free[word] += 1


@kernel
def _pack_keys(
    following: Integers, offsets: Integers, positions: Integers, word_bits: int, place_bits: int
) -> Integers:
    keys = np.empty(len(positions), np.int64)
    for place in range(len(positions)):  # a loop of its own, so that its cache misses overlap
        keys[place] = (np.int64(following[positions[place]]) << place_bits) | place
    for run in range(len(offsets) - 1):
        for place in range(offsets[run] - offsets[0], offsets[run + 1] - offsets[0]):
            keys[place] |= run << (word_bits + place_bits)
    return keys


@kernel
def _count_keys(
    keys: Integers, runs: int, positions: Integers, word_bits: int, place_bits: int
) -> tuple[Integers, Integers, Integers, Integers]:
    branches = np.zeros(runs, np.int32)
    words, counts = np.empty(len(keys), np.int32), np.zeros(len(keys), np.int32)
    going_on = np.empty(len(keys), np.int32)
    ngram, kept, previous = -1, 0, -1
    for key in keys:
        run_and_word = key >> place_bits
        word = run_and_word & ((1 << word_bits) - 1)
        is_new = run_and_word != previous
        previous = run_and_word
        ngram += is_new
        branches[run_and_word >> word_bits] += is_new
        words[ngram] = word
        counts[ngram] += 1
        going_on[kept] = positions[key & ((1 << place_bits) - 1)]
        kept += word != END_ID
    return branches, words[: ngram + 1], counts[: ngram + 1], going_on[:kept]


@kernel
def _sample_sentences(stream: Integers, every: int) -> Integers:
    sample = np.empty(0, np.int32)
    for filling in (False, True):  # the first pass only measures
        size = sentence = 0
        for word in stream:
            if word == START_ID:
                sentence = sentence % every + 1
            if sentence == every:
                if filling:
                    sample[size] = word
                size += 1
        if not filling:
            sample = np.empty(size, np.int32)
    return sample
