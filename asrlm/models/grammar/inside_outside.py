"""Passes over a forest: the sum over its parses, the best of them, and each rule's expected use.

Arrays over nodes end with a 0 for the absent child to index. Unit cycles make a forest cyclic
inside a cell; the sums then go through the unit closure, and so are exact.
"""

from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, log_of
from asrlm.core.compute.kernels import kernel
from asrlm.models.grammar.binary import NONE, BinaryGrammar
from asrlm.models.grammar.forest import Forest
from asrlm.models.grammar.masses import empty_mass, unit_closure


class Weights(NamedTuple):
    """Logs. Symbol B's chains A =>* B are at `chain_offsets[B]:chain_offsets[B + 1]`."""

    rules: Floats
    empty: Floats
    chains: Floats
    chain_heads: Integers
    chain_offsets: Integers


def log_weights(grammar: BinaryGrammar) -> Weights:
    empty = empty_mass(grammar)
    units = unit_closure(grammar, empty)
    logs = log_of(grammar.probabilities), log_of(empty), log_of(units.data)
    return Weights(*logs, units.indices.astype(np.int64), units.indptr.astype(np.int64))


@kernel
def inside_logs(forest: Forest, weights: Weights) -> Floats:
    """For each node, ln P(its symbol yields its span)."""
    symbols, edges, cells, length, _ = forest
    rules, empty, chains, chain_heads, chain_offsets = weights
    inside = np.full(len(symbols) + 1, -np.inf)
    inside[NONE] = 0.0
    direct = inside.copy()  # the part whose top rule splits the words
    node_of = np.empty(len(empty), np.int32)
    for node in range(cells[1, 0]):
        inside[node] = empty[symbols[node]]
    for cell in range(1, len(cells) - 1):
        first, last = cells[cell, 0], cells[cell + 1, 0]
        if cell <= length:
            direct[first] = 0.0
        for edge in range(cells[cell, 1], cells[cell + 1, 1]):
            head, left, right = edges[edge, 0], edges[edge, 2], edges[edge, 3]
            if left < first and right < first:
                term = rules[edges[edge, 1]] + inside[left] + inside[right]
                direct[head] = np.logaddexp(direct[head], term)
        for node in range(first, last):
            node_of[symbols[node]] = node
        for node in range(first, last):
            for chain in range(chain_offsets[symbols[node]], chain_offsets[symbols[node] + 1]):
                head = node_of[chain_heads[chain]]
                inside[head] = np.logaddexp(inside[head], chains[chain] + direct[node])
    return inside


@kernel
def add_expected_counts(
    forest: Forest, weights: Weights, inside: Floats, copies: float, counts: Floats
) -> None:
    """The outside pass: add each rule's expected uses in `copies` of the sentence to `counts`.

    It carries outside * inside / P(sentence), a node's expected uses, which needs no logs.
    """
    symbols, edges, cells, _, root = forest
    rules, empty, chains, chain_heads, chain_offsets = weights
    entries = np.zeros(len(symbols))  # the uses as a child of a longer span
    entries[root] = copies
    uses = np.zeros(len(symbols))
    node_of = np.empty(len(empty), np.int32)
    for cell in range(len(cells) - 2, -1, -1):
        first, last = cells[cell, 0], cells[cell + 1, 0]
        for node in range(first, last):
            node_of[symbols[node]] = node
        for node in range(first, last):
            for chain in range(chain_offsets[symbols[node]], chain_offsets[symbols[node] + 1]):
                head = node_of[chain_heads[chain]]
                if entries[head] > 0:
                    uses[node] += entries[head] * np.exp(
                        chains[chain] + inside[node] - inside[head]
                    )
        for edge in range(cells[cell, 1], cells[cell + 1, 1]):
            head, rule, left, right = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
            if uses[head] > 0:
                share = np.exp(rules[rule] + inside[left] + inside[right] - inside[head])
                counts[rule] += uses[head] * share
                for child in (left, right):
                    if NONE < child < first:
                        entries[child] += uses[head] * share


@kernel
def viterbi(forest: Forest, rules: Floats) -> tuple[float, Integers]:
    """The log probability of the best parse, and each node's best edge (NONE for a word)."""
    symbols, edges, cells, length, root = forest
    best = np.full(len(symbols) + 1, -np.inf)
    best[NONE] = 0.0
    best_edges = np.full(len(symbols), NONE, np.int64)
    for cell in range(len(cells) - 1):
        if 1 <= cell <= length:
            best[cells[cell, 0]] = 0.0
        has_improved = True
        while has_improved:  # a cycle never gains, so this ends
            has_improved = False
            for edge in range(cells[cell, 1], cells[cell + 1, 1]):
                score = rules[edges[edge, 1]] + best[edges[edge, 2]] + best[edges[edge, 3]]
                if score > best[edges[edge, 0]]:
                    best[edges[edge, 0]], best_edges[edges[edge, 0]] = score, edge
                    has_improved = True
    return best[root], best_edges
