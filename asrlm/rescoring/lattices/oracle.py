"""The path nearest to a sentence: edit distance, with a row of the table for each node."""

from collections.abc import Sequence

import numpy as np

from asrlm.core import limits
from asrlm.core.arrays import Floats, Integers
from asrlm.core.corpus import WordIds
from asrlm.core.kernels import kernel
from asrlm.core.lattice import Lattice
from asrlm.core.vocabulary import fold
from asrlm.rescoring.lattices.paths import Paths, one_path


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


def check_table(lattice: Lattice, width: int, rows: int = 0) -> None:
    if max(lattice.nodes, rows) * width > limits.LATTICE_CELLS:
        raise lattice.refusal(
            f"is too large to align: its table would pass {limits.LATTICE_CELLS:,} cells",
            "Decode shorter utterances, or prune with `asrlm convert --prune`.",
        )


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
    for link in range(len(sources)):
        source, target, word = sources[link], targets[link], labels[link]
        least, column = np.inf, 0
        for j in range(len(wanted) + 1):
            least += 1  # a deletion
            if errors[source, j] + (word != 0) <= least:  # an insertion, or no word
                least, column = errors[source, j] + (word != 0), j
            if j and word != 0 and errors[source, j - 1] + (word != wanted[j - 1]) <= least:
                least, column = errors[source, j - 1] + (word != wanted[j - 1]), j - 1
            if least + costs[link] < errors[target, j]:
                errors[target, j] = least + costs[link]
                came_by[target, j], came_from[target, j] = link, column
    path, node, j = [came_by[0, 0]][:0], nodes - 1, len(wanted)
    while node != 0:
        path.append(came_by[node, j])
        node, j = sources[came_by[node, j]], came_from[node, j]
    return np.array(path[::-1])
