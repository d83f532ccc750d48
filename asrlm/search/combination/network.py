"""Aligns transcripts into a row of slots, in each of which every system has a word or none.

Systems join one at a time, as in ROVER (Fiscus, 1997). A word's cost in a slot is the sum of
sclite's costs against each system there. To keep that cheap on an hour of words, a system is first
aligned with one word of each slot, and only the stretches between matches are aligned again.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Bytes, Integers, offsets_of
from asrlm.core.compute.kernels import kernel, step_kernel
from asrlm.core.sentences.corpus import Corpus
from asrlm.metrics.alignment import METHODS, align_ids
from asrlm.metrics.edits import DELETION, INSERTION, MATCH, cheapest_edit

EMPTY = -1
SUBSTITUTION, GAP = METHODS["sclite"]
LONGEST_STRETCH = 500


class Network(NamedTuple):
    """Recording i has the slots `offsets[i]:offsets[i + 1]`."""

    words: Integers  # a row for each slot and a column for each system: an id, or EMPTY
    offsets: Integers

    @staticmethod
    def of(systems: list[Corpus]) -> "Network":
        """Each has a text for every recording, and equal words have equal ids."""
        network = Network(systems[0].ids[:, None], systems[0].offsets)
        for system in systems[1:]:
            network = network.joined_by(system)
        return network

    def votes(self) -> Integers:
        """For each entry, how many of its slot are the same."""
        columns = (self.words == column[:, None] for column in self.words.T)
        return np.column_stack([same.sum(axis=1) for same in columns])

    def joined_by(self, system: Corpus) -> "Network":
        operations, offsets = self.aligned_with(system)
        words = np.full((len(operations), self.words.shape[1] + 1), EMPTY, np.int32)
        words[operations != INSERTION, :-1] = self.words
        words[operations != DELETION, -1] = system.ids
        return Network(words, offsets)

    def aligned_with(self, system: Corpus) -> tuple[Bytes, Integers]:
        """The operations from the slots to the words, and where each recording's start."""
        leaders = (self.votes() * (self.words != EMPTY)).argmax(axis=1)
        leading = self.words[np.arange(len(leaders)), leaders]
        rough, starts, _ = align_ids(Corpus((), leading, self.offsets), system)
        matches = rough == MATCH
        cuts = np.union1d(np.flatnonzero(matches[:-1] & matches[1:]) + 1, starts)
        far = np.flatnonzero(np.diff(cuts) > LONGEST_STRETCH)
        extra = (np.arange(cuts[at], cuts[at + 1], LONGEST_STRETCH) for at in far)
        cuts = np.unique(np.concatenate([cuts, *extra]))
        slots, words = (offsets_of(rough != skip)[cuts] for skip in (INSERTION, DELETION))
        operations, offsets = _align_stretches(self.words, slots, system.ids, words)
        return operations, offsets[np.searchsorted(cuts, starts)]


def by_centrality(systems: list[Corpus]) -> list[int]:
    """The order of their distances to all the others, and among equals the order given."""
    from rapidfuzz.distance import Levenshtein

    texts = [[ids.tolist() for ids in np.split(s.ids, s.offsets[1:-1])] for s in systems]
    distances = np.zeros(len(systems), np.int64)
    for a, b in combinations(range(len(systems)), 2):
        distances[[a, b]] += sum(map(Levenshtein.distance, texts[a], texts[b]))
    order: list[int] = np.argsort(distances, kind="stable").tolist()
    return order


@kernel
def _align_stretches(
    slots: Integers, slot_cuts: Integers, words: Integers, word_cuts: Integers
) -> tuple[Bytes, Integers]:
    size, insertion = LONGEST_STRETCH + 1, GAP * slots.shape[1]
    costs, moves = np.zeros((size, size), np.int64), np.empty((size, size), np.uint8)
    costs[0], moves[0], moves[:, 0] = insertion * np.arange(size), INSERTION, DELETION
    operations = np.empty(len(slots) + len(words), np.uint8)
    offsets = np.zeros(len(slot_cuts), np.int64)
    for cut in range(len(slot_cuts) - 1):
        own, new = (
            slots[slot_cuts[cut] : slot_cuts[cut + 1]],
            words[word_cuts[cut] : word_cuts[cut + 1]],
        )
        for i in range(len(own)):
            gap = _cost(own[i], EMPTY)
            costs[i + 1, 0] = costs[i, 0] + gap
            for j in range(len(new)):
                paired = costs[i, j] + _cost(own[i], new[j])
                costs[i + 1, j + 1], moves[i + 1, j + 1] = cheapest_edit(
                    paired, costs[i + 1, j] + insertion, costs[i, j + 1] + gap, True
                )
        i, j, at = len(own), len(new), offsets[cut]
        while i or j:
            operations[at] = move = moves[i, j]
            i, j, at = i - (move != INSERTION), j - (move != DELETION), at + 1
        operations[offsets[cut] : at] = operations[offsets[cut] : at][::-1].copy()
        offsets[cut + 1] = at
    return operations[: offsets[-1]], offsets


@step_kernel
def _cost(slot: Integers, word: int) -> int:
    cost = 0
    for other in slot:
        cost += 0 if other == word else GAP if other == EMPTY or word == EMPTY else SUBSTITUTION
    return cost
