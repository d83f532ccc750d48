"""Expands a lattice by the states of any feature that reads word by word.

It may have a state for every history, so each node keeps only its best few.
"""

from collections.abc import Hashable
from functools import lru_cache

import numpy as np

from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.models.automaton import EPSILON
from asrlm.search.fusion.readers import WordReader
from asrlm.search.lattices.expansion import Beam, Expansion, words_to_score

REMEMBERED_STEPS = 1 << 12

Arrival = tuple[int, int, float]  # a link, the new node that it leaves, and the model's score


def expand_by_states(
    lattice: Lattice, model: WordReader, beam: Beam, most_states: int
) -> Expansion:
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
