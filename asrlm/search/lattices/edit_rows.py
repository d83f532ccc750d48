"""Edit distance between a lattice and a sentence: the table has a row for each node, and a column
for each number of the sentence's words that are used."""

from asrlm.core import limits
from asrlm.core.compute.arrays import Bytes, Floats, Integers
from asrlm.core.compute.kernels import step_kernel
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.models.automaton import EPSILON
from asrlm.metrics.edits import INSERTION, cheapest_edit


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
