"""The edit-distance recurrence, which every alignment of sentences, networks and lattices uses.

    cost[i, j] = min(cost[i-1, j-1] + pairing, cost[i, j-1] + insertion, cost[i-1, j] + deletion)

Here i counts the words of the reference, and j those of the hypothesis.
"""

from typing import TypeVar

from asrlm.core.compute.kernels import step_kernel

MATCH, SUBSTITUTION, DELETION, INSERTION = range(4)

Cost = TypeVar("Cost", int, float)


@step_kernel
def cheapest_edit(paired: Cost, inserted: Cost, deleted: Cost, same: bool) -> tuple[Cost, int]:
    """A cell's cost and operation, from the costs of the three ways into it. A tie goes to the
    pairing, then to an insertion, as in sclite."""
    cost = min(inserted, min(paired, deleted))  # along a row, only one min waits for the last cell
    if cost == paired:
        return cost, MATCH if same else SUBSTITUTION
    return cost, INSERTION if cost == inserted else DELETION
