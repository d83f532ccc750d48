"""Edit distance between a lattice and a sentence, and the path nearest to it. The table has a row
for each node, and a column for each number of the sentence's words that are used."""

from collections.abc import Sequence

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Bytes, Floats, Integers
from asrlm.core.compute.kernels import kernel, step_kernel
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.models.automaton import EPSILON
from asrlm.metrics.edits import DELETION, INSERTION, cheapest_edit
from asrlm.metrics.settings import ScoringSettings
from asrlm.search.lattices.paths import Paths, one_path

USUAL_SCORING = ScoringSettings()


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


def nearest_path(
    lattice: Lattice,
    sentence: Sequence[str],
    costs: Floats | None = None,
    scoring: ScoringSettings = USUAL_SCORING,
) -> Paths:
    """The path with the fewest errors, each word being normalised on its own. Link `costs` break
    ties, so long as those of any path add up to less than one error."""
    units = scoring.word_units([*lattice.words[1:], *sentence])
    ids, offsets = units.ids + 1, np.append(0, units.offsets[: len(lattice.words)])
    wanted = ids[offsets[-1] :]
    check_table(lattice, len(wanted) + 1)
    costs = np.zeros(lattice.links) if costs is None else costs
    graph = lattice.sources, lattice.targets, lattice.labels, costs, lattice.nodes
    return one_path(lattice, _nearest(*graph, ids, offsets, wanted))


@kernel
def _nearest(
    sources: Integers,
    targets: Integers,
    labels: Integers,
    costs: Floats,
    nodes: int,
    units: Integers,
    offsets: Integers,
    wanted: Integers,
) -> Integers:
    """`errors[n, j]` is the least for a way to node n, set against the first j wanted units.
    Label i has `units[offsets[i]:offsets[i + 1]]`."""
    width = len(wanted) + 1
    errors = np.full((nodes, width), np.inf)
    errors[0] = np.arange(width)
    came_by = np.zeros(errors.shape, np.int32)
    came_from = np.zeros(errors.shape, np.int32)  # the j at the link's source
    after, moves, starts = np.empty(width), np.empty(width, np.uint8), np.empty(width, np.int32)
    for link in range(len(sources)):
        first, stop, target = offsets[labels[link]], offsets[labels[link] + 1], targets[link]
        for at in range(first, max(stop, first + 1)):
            before = errors[sources[link]] if at == first else after.copy()
            earlier = starts if at == first else starts.copy()
            align_link(units[at] if at < stop else EPSILON, before, wanted, 1.0, after, moves)
            column = 0
            for j in range(width):
                if moves[j] != DELETION:
                    column = j - (moves[j] != INSERTION)
                starts[j] = column if at == first else earlier[column]
        for j in range(width):
            if after[j] + costs[link] < errors[target, j]:
                errors[target, j] = after[j] + costs[link]
                came_by[target, j], came_from[target, j] = link, starts[j]
    path, node, j = [came_by[0, 0]][:0], nodes - 1, len(wanted)
    while node != 0:
        path.append(came_by[node, j])
        node, j = sources[came_by[node, j]], came_from[node, j]
    return np.array(path[::-1])
