"""One step of counting: from the n-grams of one order to those of the next.

The positions of the text are kept sorted by the n-gram that starts there. Sorting each run of equal
n-grams by the word that follows gives the next order, already laid out as a trie. Runs are
independent, so they go in blocks, to any thread or machine.
"""

from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Integers, offsets_of
from asrlm.core.compute.kernels import kernel
from asrlm.core.compute.workspace import Workspace
from asrlm.core.sentences.vocabulary import END_ID


class Runs(NamedTuple):
    """The n-grams of one order that can go on: entry i starts at `positions[offsets[i]:...]`."""

    offsets: Integers
    positions: Integers


class Extensions(NamedTuple):
    """What follows the n-grams of a block."""

    branches: Integers  # for each n-gram, how many different words
    words: Integers
    counts: Integers
    positions: Integers

    def without_ends(self) -> "Extensions":
        kept = self.words != END_ID
        branches = np.diff(offsets_of(kept)[offsets_of(self.branches)])
        return Extensions(branches, self.words[kept], self.counts[kept], self.positions)


def unigram_runs(stream: Integers, unigrams: Integers, workspace: Workspace) -> Runs:
    offsets = offsets_of(unigrams * (np.arange(len(unigrams)) != END_ID)).astype(np.int32)
    positions = workspace.zeros(int(offsets[-1]), np.int32)
    _place_by_word(stream, offsets.copy(), positions)
    return Runs(offsets, positions)


def extend(
    following: Integers, runs: Runs, word_bits: int, workspace: Workspace, block: tuple[int, int]
) -> Extensions:
    """Sort a block's positions by the key (run, next word, place in the block).

    `following[p]` is the word after the n-gram that starts at p.
    """
    offsets = runs.offsets[block[0] : block[1] + 1]
    positions = runs.positions[offsets[0] : offsets[-1]]
    place_bits = len(positions).bit_length()
    # The run of one common word can be far longer than a block.
    keys, going_on = (workspace.zeros(len(positions), dtype) for dtype in (np.int64, np.int32))
    _pack_keys(following, offsets, positions, word_bits, place_bits, keys)
    keys.sort()
    return Extensions(
        *_count_keys(keys, len(offsets) - 1, positions, word_bits, place_bits, going_on)
    )


@kernel
def _place_by_word(stream: Integers, next_free: Integers, positions: Integers) -> None:
    for position, word in enumerate(stream):
        if word != END_ID:
            positions[next_free[word]] = position
            next_free[word] += 1


@kernel
def _pack_keys(
    following: Integers,
    offsets: Integers,
    positions: Integers,
    word_bits: int,
    place_bits: int,
    keys: Integers,
) -> None:
    for place in range(len(positions)):  # a loop of its own, so that its cache misses overlap
        keys[place] = (np.int64(following[positions[place]]) << place_bits) | place
    for run in range(len(offsets) - 1):
        for place in range(offsets[run] - offsets[0], offsets[run + 1] - offsets[0]):
            keys[place] |= run << (word_bits + place_bits)


@kernel
def _count_keys(
    keys: Integers,
    runs: int,
    positions: Integers,
    word_bits: int,
    place_bits: int,
    going_on: Integers,
) -> tuple[Integers, Integers, Integers, Integers]:
    branches = np.zeros(runs, np.int32)
    most = min(len(keys), runs << word_bits)
    words, counts = np.empty(most, np.int32), np.zeros(most, np.int32)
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
