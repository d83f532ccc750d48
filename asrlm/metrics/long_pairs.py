"""The alignment that a whole table would give, from the few tiles that a best path can cross.

As in `alignment.py`, a cell holds its cost less that of deleting and inserting every word so far.
Only the steps between neighbouring cells are kept: `across` along a row, and `down` along a column.
They fit in 32 bits, and a step of 0 is a gap, which is how paths get round the tiles left out.
"""

from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Bytes, Integers, offsets_of
from asrlm.core.compute.kernels import kernel
from asrlm.core.progress import progress
from asrlm.metrics.edits import DELETION, INSERTION, cheapest_edit

TILE = 1024

Borders = dict[tuple[int, int], tuple[Integers, Integers]]  # the steps above and left of a tile


def align_long(reference: Integers, hypothesis: Integers, substitution: int, gap: int) -> Bytes:
    """The operations. Each tile on the best path is filled again, this time keeping its moves."""
    reference, hypothesis = reference.astype(np.int32), hypothesis.astype(np.int32)
    borders = _tile_borders(reference, hypothesis, substitution, gap)
    moves = np.empty((2 * TILE, TILE), np.uint8)
    backwards, done = np.empty(len(reference) + len(hypothesis), np.uint8), 0
    i, j = len(reference), len(hypothesis)
    while i and j:
        top, left = (i - 1) // TILE * TILE, (j - 1) // TILE * TILE
        across, down = borders[top, left]
        words = reference[top:i], hypothesis[left:j]
        _fill(across[: j - left], down[: i - top], *words, substitution, gap, moves)
        i, j, steps = _trace(moves, i - top, j - left, backwards[done:])
        i, j, done = top + i, left + j, done + steps
    backwards[done : done + i + j] = DELETION if i else INSERTION
    return backwards[: done + i + j][::-1]


def _tile_borders(
    reference: Integers, hypothesis: Integers, substitution: int, gap: int
) -> Borders:
    """Fill the table a strip of tiles at a time, leaving out those that no best path can reach.

    A path pays a gap for each diagonal that it changes, and must end on the last cell's. So the
    cost of any one alignment bounds how far it can stray, and ever more tightly as its cost mounts.
    """
    bound = _upper_bound(reference, hypothesis, substitution, gap)
    borders: Borders = {}
    across, last_diagonal = np.zeros(len(hypothesis), np.int32), len(hypothesis) - len(reference)
    first = stop = 0  # the columns of the strip's tiles
    corner = 0  # the cell above the strip, in its first column
    with progress("Aligning", len(reference)) as advance:
        for top in range(0, len(reference), TILE):
            cells, columns = corner + offsets_of(across[first:stop]), np.arange(first, stop + 1)
            diagonals = columns - top
            least_costs = cells + gap * (top + columns + abs(last_diagonal - diagonals))
            hopeful = least_costs <= bound
            strays = (bound - least_costs) // (2 * gap)
            farthest = (np.maximum(diagonals, last_diagonal) + strays)[hopeful].max()
            start = max(int(columns[hopeful][0]) - 1, first) // TILE * TILE
            corner, first = int(cells[start - first]), start
            stop = max(stop, min((top + int(farthest)) // TILE * TILE + 2 * TILE, len(hypothesis)))

            words = reference[top : top + TILE]
            down = np.zeros(len(words), np.int32)
            for left in range(first, stop, TILE):
                tile = slice(left, left + TILE)
                borders[top, left] = across[tile].copy(), down.copy()
                _fill(across[tile], down, words, hypothesis[tile], substitution, gap, None)
            advance(len(words))
    return borders


def _upper_bound(reference: Integers, hypothesis: Integers, substitution: int, gap: int) -> int:
    """The most that an alignment with the fewest edits can cost. RapidFuzz soon counts those."""
    from rapidfuzz.distance import Levenshtein

    surplus = abs(len(reference) - len(hypothesis))
    edits = Levenshtein.distance(reference.tolist(), hypothesis.tolist(), score_hint=TILE)
    return gap * surplus + substitution * (edits - surplus)


@kernel
def _fill(
    across: Integers,
    down: Integers,
    reference: Integers,
    hypothesis: Integers,
    substitution: int,
    gap: int,
    moves: Bytes | None,
) -> None:
    """Turn the steps above and left of a tile into those below and right of it.

    The cells with one sum i + j do not depend on each other, so the processor fills many at once.
    For that, what belongs to the columns is reversed. `moves[i + j, i]` is the move into a cell.
    """
    rows, columns = len(reference), len(hypothesis)
    reversed_across, reversed_words = across[::-1].copy(), hypothesis[::-1].copy()
    matched: Any = np.int32(-2 * gap)  # a vector holds twice as many of these as of `int`
    substituted: Any = np.int32(substitution - 2 * gap)
    for total in range(rows + columns - 1):
        first, stop = max(total - columns + 1, 0), min(total + 1, rows)
        # Unsigned indices spare Numba its test for negative ones.
        row, column = np.uint64(first), np.uint64(columns - 1 - total + first)
        for cell in range(np.uint64(stop - first)):
            i, j = row + cell, column + cell
            same, left, above = reference[i] == reversed_words[j], down[i], reversed_across[j]
            # All three are counted from the cell on the upper left.
            cost, move = cheapest_edit(matched if same else substituted, left, above, same)
            reversed_across[j], down[i] = cost - left, cost - above
            if moves is not None:
                moves[np.uint64(total), i] = move
    for place in range(columns):
        across[place] = reversed_across[columns - 1 - place]


@kernel
def _trace(moves: Bytes, i: int, j: int, backwards: Bytes) -> tuple[int, int, int]:
    """Walk back from a cell to the tile's border: where it ends, and in how many steps."""
    steps = 0
    while i and j:
        move = backwards[steps] = moves[i + j - 2, i - 1]
        i, j, steps = i - (move != INSERTION), j - (move != DELETION), steps + 1
    return i, j, steps
