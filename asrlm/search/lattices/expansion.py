"""What the two ways to apply a language model to a lattice have in common.

A word's probability depends on the path before it, so each node is split into one for each state
of the model that reaches it. Every link then has one LM score, so any later search is exact.
"""

from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.models.automaton import EPSILON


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
