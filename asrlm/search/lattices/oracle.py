"""The path nearest to a sentence."""

from collections.abc import Sequence

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.compute.kernels import kernel
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.sentences.corpus import WordIds
from asrlm.metrics.edits import DELETION, INSERTION
from asrlm.search.lattices.edit_rows import align_link, check_table
from asrlm.search.lattices.paths import Paths, one_path
from asrlm.text.case import fold


def nearest_path(lattice: Lattice, sentence: Sequence[str], costs: Floats | None = None) -> Paths:
    """The path with the fewest errors, whatever the letter case. Link `costs` break ties, so long
    as those of any path add up to less than one error."""
    check_table(lattice, len(sentence) + 1)
    word_ids = WordIds([""])
    labels = word_ids.of(list(map(fold, lattice.words)))[lattice.labels]
    wanted = word_ids.of(list(map(fold, sentence)))
    costs = np.zeros(lattice.links) if costs is None else costs
    links = _nearest(lattice.sources, lattice.targets, labels, costs, lattice.nodes, wanted)
    return one_path(lattice, links)


@kernel
def _nearest(
    sources: Integers,
    targets: Integers,
    labels: Integers,
    costs: Floats,
    nodes: int,
    wanted: Integers,
) -> Integers:
    """`errors[n, j]` is the least for a way to node n, set against the first j wanted words."""
    errors = np.full((nodes, len(wanted) + 1), np.inf)
    errors[0] = np.arange(len(wanted) + 1)
    came_by = np.zeros(errors.shape, np.int32)
    came_from = np.zeros(errors.shape, np.int32)  # the j at the link's source
    after, moves = np.empty(len(wanted) + 1), np.empty(len(wanted) + 1, np.uint8)
    for link in range(len(sources)):
        align_link(labels[link], errors[sources[link]], wanted, 1.0, after, moves)
        target, column = targets[link], 0
        for j in range(len(wanted) + 1):
            if moves[j] != DELETION:
                column = j - (moves[j] != INSERTION)
            if after[j] + costs[link] < errors[target, j]:
                errors[target, j] = after[j] + costs[link]
                came_by[target, j], came_from[target, j] = link, column
    path, node, j = [came_by[0, 0]][:0], nodes - 1, len(wanted)
    while node != 0:
        path.append(came_by[node, j])
        node, j = sources[came_by[node, j]], came_from[node, j]
    return np.array(path[::-1])
