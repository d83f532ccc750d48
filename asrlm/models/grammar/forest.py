"""The chart parser (CKY). It finds every parse of a sentence, packed into one forest."""

from typing import NamedTuple

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Integers, offsets_of
from asrlm.core.compute.kernels import kernel
from asrlm.core.errors import AsrlmError
from asrlm.models.grammar.binary import NONE, START, BinaryGrammar
from asrlm.models.grammar.cleaning import derivable

_CHILD = -2  # in a unit step, the place of the child that holds the words
_FULL = -3


class Forest(NamedTuple):
    """A node is a symbol over a span. An edge (node, rule, left, right) is one way to build it.

    Both are grouped in cells, one for each span, from short to long. Cell 0 is the empty span,
    which all places share. Cell i, up to the sentence's length, starts with the node of word i.
    """

    symbols: Integers
    edges: Integers
    cells: Integers  # each cell's first node and first edge; a last row ends them
    length: int
    root: int


class _Tables(NamedTuple):
    """Rows (head, rule, left, right); the pairs and the units are grouped by their first child."""

    empty_symbols: Integers
    empty_edges: Integers
    pairs: Integers
    pair_offsets: Integers
    units: Integers  # rules in which one child may hold all the words; the other is in cell 0
    unit_offsets: Integers


class ForestBuilder:
    def __init__(self, grammar: BinaryGrammar) -> None:
        self._tables = _tables(grammar)
        self._capacity = 2 * len(self._tables.empty_edges) + (1 << 12)

    def build(self, words: Integers) -> Forest | None:
        """The forest over these symbols, or None if they have no parse."""
        while True:
            symbols, edges, cells, root = _fill_chart(words, self._tables, self._capacity)
            if root != _FULL:
                return None if root == NONE else Forest(symbols, edges, cells, len(words), root)
            if self._capacity >= limits.CHART_EDGES:
                raise AsrlmError(
                    f"a sentence of {len(words)} words needs a chart of more than "
                    f"{limits.CHART_EDGES:,} edges",
                    remedy="Use shorter sentences, or a less ambiguous grammar.",
                )
            self._capacity = min(8 * self._capacity, limits.CHART_EDGES)


def _tables(grammar: BinaryGrammar) -> _Tables:
    rules = np.column_stack([grammar.heads, grammar.lefts, grammar.rights]).tolist()
    nullable = derivable(((head, children) for head, *children in rules), [NONE])
    empty_symbols = sorted(nullable - {NONE})
    node = {symbol: number for number, symbol in enumerate(empty_symbols)} | {NONE: NONE}
    empty_edges, pairs, units = [], [], []
    for rule, (head, left, right) in enumerate(rules):
        if left in node and right in node:
            empty_edges.append((node[head], rule, node[left], node[right]))
        if left != NONE and right in node:
            units.append((left, head, rule, _CHILD, node[right]))
        if right != NONE:
            pairs.append((left, head, rule, left, right))
            if left in node:
                units.append((right, head, rule, node[left], _CHILD))

    def grouped(rows: list[tuple[int, int, int, int, int]]) -> tuple[Integers, Integers]:
        table = np.array(sorted(rows), np.int32).reshape(-1, 5)
        return table[:, 1:].copy(), offsets_of(np.bincount(table[:, 0], minlength=grammar.size))

    empty = np.array(empty_symbols, np.int32), np.array(empty_edges, np.int32).reshape(-1, 4)
    return _Tables(*empty, *grouped(pairs), *grouped(units))


@kernel
def _fill_chart(
    words: Integers, tables: _Tables, capacity: int
) -> tuple[Integers, Integers, Integers, int]:
    empty_symbols, empty_edges, pairs, pair_offsets, units, unit_offsets = tables
    n = len(words)
    symbols = np.empty(capacity + n + 1, np.int32)
    edges = np.empty((capacity, 4), np.int32)
    cells = np.zeros((n * (n + 1) // 2 + 2, 2), np.int64)
    cell_of = np.zeros((n + 1, n + 1), np.int64)
    # A symbol's latest node: in the cell being filled, and in the right part of the split.
    # Stale entries are told by their range, so neither array is ever cleared.
    here = np.full(len(pair_offsets), NONE, np.int32)
    on_right = np.full(len(pair_offsets), NONE, np.int32)

    node_count, edge_count = len(empty_symbols), len(empty_edges)
    for node in range(node_count):
        symbols[node] = empty_symbols[node]
        here[symbols[node]] = node
    for edge in range(edge_count):
        for field in range(4):
            edges[edge, field] = empty_edges[edge, field]
    cell = first = 0

    for length in range(1, n + 1):
        for begin in range(n - length + 1):
            end, first = begin + length, node_count
            cell += 1
            cell_of[begin, end] = cell
            cells[cell, 0], cells[cell, 1] = node_count, edge_count
            if length == 1:
                symbols[first], here[words[begin]] = words[begin], first
                node_count += 1

            for split in range(begin + 1, end):
                left_cell, right_cell = cell_of[begin, split], cell_of[split, end]
                low, high = cells[right_cell, 0], cells[right_cell + 1, 0]
                if low == high:
                    continue
                for right in range(low, high):
                    on_right[symbols[right]] = right
                for left in range(cells[left_cell, 0], cells[left_cell + 1, 0]):
                    for row in range(pair_offsets[symbols[left]], pair_offsets[symbols[left] + 1]):
                        head, right = pairs[row, 0], on_right[pairs[row, 3]]
                        if not low <= right < high:
                            continue
                        if edge_count == capacity:
                            return symbols, edges, cells, _FULL
                        if here[head] < first:
                            symbols[node_count], here[head] = head, node_count
                            node_count += 1
                        edges[edge_count, 0], edges[edge_count, 1] = here[head], pairs[row, 1]
                        edges[edge_count, 2], edges[edge_count, 3] = left, right
                        edge_count += 1

            child = first
            while child < node_count:  # a new node joins the queue, so chains are followed
                for row in range(unit_offsets[symbols[child]], unit_offsets[symbols[child] + 1]):
                    head = units[row, 0]
                    if edge_count == capacity:
                        return symbols, edges, cells, _FULL
                    if here[head] < first:
                        symbols[node_count], here[head] = head, node_count
                        node_count += 1
                    edges[edge_count, 0], edges[edge_count, 1] = here[head], units[row, 1]
                    for side in (2, 3):
                        is_child = units[row, side] == _CHILD
                        edges[edge_count, side] = child if is_child else units[row, side]
                    edge_count += 1
                child += 1

    cells[cell + 1, 0], cells[cell + 1, 1] = node_count, edge_count
    root = int(here[START]) if here[START] >= first else NONE
    return symbols[:node_count], edges[:edge_count], cells, root
