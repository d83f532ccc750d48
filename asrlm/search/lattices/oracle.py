"""Edit distance between a lattice and a sentence, and the path nearest to it. The table has a row
for each node, and a column for each number of the sentence's words that are used."""

from collections.abc import Sequence

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Bytes, Floats, Integers
from asrlm.core.compute.kernels import kernel, step_kernel
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.models.automaton import EPSILON
from asrlm.core.sentences.corpus import WordIds
from asrlm.metrics.edits import DELETION, INSERTION, cheapest_edit
from asrlm.search.lattices.paths import Paths, one_path
from asrlm.text.case import fold


def check_table(lattice: Lattice, width: int, rows: int = 0) -> None:
    if max(lattice.nodes, rows) * width > limits.LATTICE_CELLS:
        raise lattice.refusal(
            f"is too large to align: its table would pass {limits.LATTICE_CELLS:,} cells",
            "Decode shorter utterances, or prune with `asrlm convert --prune`.",
        )


@step_kernel
def align_link(
    word: int, before: Floats, sentence: Integers, insertion: float, after: Floats, moves: Bytes
) -> None:
    """From the errors before a link to those after it. On either side, EPSILON is left out free."""
    extra = insertion if word != EPSILON else 0.0
    after[0], moves[0] = before[0] + extra, INSERTION
    for used, wanted in enumerate(sentence):
        after[used + 1], moves[used + 1] = cheapest_edit(
            before[used] + (word != wanted),
            before[used + 1] + extra,
            after[used] + (wanted != EPSILON),
            word == wanted,
        )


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
