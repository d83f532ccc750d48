"""Applies a language model to a lattice. Back-off n-grams have a faster way, in compiled code.

A word's probability depends on the path before it, so each node is split into one for each state
of the model that reaches it. Every link then has one LM score, so any later search is exact.
"""

from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.models.automaton import EPSILON
from asrlm.search.fusion.readers import WordReader

REMEMBERED_STEPS = 1 << 12

Arrival = tuple[int, int, float]  # a link, the new node that it leaves, and the model's score


class Beam(NamedTuple):
    """A state goes no further if it is more than `width` behind the best at its node."""

    width: float
    totals: Floats  # for each link, without the model
    lm_weight: float


class Expansion(NamedTuple):
    states: Integers  # how many each node was split into
    origins: Integers  # the link that each new link copies
    sources: Integers
    targets: Integers
    scores: Floats

    def of(self, lattice: Lattice, column: str) -> Lattice:
        nodes = np.repeat(np.arange(lattice.nodes, dtype=np.int32), self.states)
        expanded = lattice.rebuilt(nodes, self.origins, self.sources, self.targets)
        return expanded.with_columns({column: self.scores})


def words_to_score(lattice: Lattice) -> Integers:
    """The word that the model reads on each link.

    Where all the links that leave a node have the same word, as in PocketSphinx's lattices, it is
    read on the way in. Paths score the same, and histories that the word makes alike merge sooner.
    """
    ahead = np.full(lattice.nodes, EPSILON, np.int32)
    ahead[lattice.sources] = lattice.labels
    if ahead[0] == EPSILON and (ahead.take(lattice.sources) == lattice.labels).all():
        return ahead.take(lattice.targets)
    return lattice.labels


def expand_by_states(
    lattice: Lattice, model: WordReader, beam: Beam, most_states: int
) -> Expansion:
    """For any feature that reads word by word. It may have a state for every history, so each
    node keeps only its best few."""
    advance = lru_cache(REMEMBERED_STEPS)(model.advance)
    words, sources = words_to_score(lattice).tolist(), lattice.sources.tolist()
    totals, weight, end = beam.totals.tolist(), beam.lm_weight, lattice.nodes - 1
    entering, offsets = (array.tolist() for array in lattice.entering())
    # The number, state and merit of what each node keeps.
    kept: list[list[tuple[int, Hashable, float]]] = [[(0, model.start, 0.0)]]
    links: list[tuple[int, int, float, int]] = []
    made = 1
    for node in range(1, lattice.nodes):
        merits: dict[Hashable, float] = {}
        arrivals: dict[Hashable, list[Arrival]] = {}
        for link in entering[offsets[node] : offsets[node + 1]]:
            word = lattice.words[words[link]]
            for source, before, merit in kept[sources[link]]:
                score, state = (0.0, before) if words[link] == EPSILON else advance(before, word)
                if node == end:
                    score, state = score + model.finish(state), None
                if weight:
                    merit += weight * score if score != -np.inf else score
                merits[state] = max(merits.get(state, -np.inf), merit + totals[link])
                arrivals.setdefault(state, []).append((link, source, score))
        best = sorted(merits, key=merits.__getitem__, reverse=True)[:most_states]
        best = [state for state in best if not merits[state] < merits[best[0]] - beam.width]
        kept.append([(made + n, state, merits[state]) for n, state in enumerate(best)])
        links += [
            (*arrival, number) for number, state, _ in kept[-1] for arrival in arrivals[state]
        ]
        made += len(best)

    origins, new_sources, scores, new_targets = map(np.array, zip(*links, strict=True))
    if not (scores < np.inf).all():
        cause = "a model gave a word a log probability of NaN or plus infinity"
        raise AsrlmError(cause, remedy="Return a natural log, or minus infinity for zero.")
    return Expansion(np.array(list(map(len, kept))), origins, new_sources, new_targets, scores)
