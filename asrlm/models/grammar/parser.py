"""Parsing a sentence: how many parses it has, their total probability, and the best of them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Integers, offsets_of
from asrlm.core.errors import AsrlmError
from asrlm.core.models.grammar import Grammar, Tree
from asrlm.core.progress import progress
from asrlm.models.grammar.binary import NONE, binarise
from asrlm.models.grammar.cleaning import usable
from asrlm.models.grammar.forest import Forest, ForestBuilder
from asrlm.models.grammar.inside_outside import inside_logs, log_weights, viterbi
from asrlm.models.grammar.lexicon import Lexicon, check_length


@dataclass(frozen=True)
class Parse:
    """Under a plain grammar, both logs are 0 for a sentence that it accepts."""

    parses: int | float  # exact, or infinite where a parse may go round a cycle of rules
    log_probability: float
    best_parse: Tree | None
    best_log_probability: float
    unknown_words: tuple[str, ...] = ()


class Parser:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar = usable(grammar)
        self._lexicon = Lexicon(self._grammar)
        binary = binarise(self._grammar)
        self._builder = ForestBuilder(binary)
        self._rule_logs = np.log(binary.probabilities)
        self._weights = log_weights(binary) if grammar.is_probabilistic else None

    def parse(self, words: Sequence[str]) -> Parse:
        check_length(len(words))
        symbols = self._lexicon.encode(words)
        unknown = tuple(dict.fromkeys(words[at] for at in np.flatnonzero(symbols == NONE).tolist()))
        forest = None if unknown else self._builder.build(symbols)
        if forest is None:
            return Parse(0, -math.inf, None, -math.inf, unknown)
        inside = inside_logs(forest, self._weights)[forest.root] if self._weights else 0.0
        best, best_edges = viterbi(forest, self._rule_logs)
        return Parse(_count(forest), float(inside), self._tree(forest, best_edges, words), best)

    def parse_all(self, sentences: Collection[str]) -> list[Parse]:
        parses = []
        with progress("Parsing", len(sentences)) as advance:
            for sentence in sentences:
                parses.append(self.parse(sentence.split()))
                advance(1)
        return parses

    def _tree(self, forest: Forest, best_edges: Integers, words: Sequence[str]) -> Tree:
        """The children of a symbol that the user did not write go to its parent."""
        symbols, remaining = self._grammar.symbols, iter(words)
        open_nodes: list[list[Tree | str]] = [[]]
        pending: list[int | str] = [forest.root]  # nodes to open, and labels to close
        nodes = 0
        while pending:
            node = pending.pop()
            if isinstance(node, str):
                children = tuple(open_nodes.pop())
                open_nodes[-1].append(Tree(node, children))
            elif best_edges[node] == NONE:
                open_nodes[-1].append(next(remaining))
            elif (nodes := nodes + 1) > limits.TREE_NODES:
                raise _too_large(f"the best parse has more than {limits.TREE_NODES:,} nodes")
            else:
                number = forest.symbols[node]
                if number < len(symbols) and symbols[number] not in self._grammar.helpers:
                    open_nodes.append([])
                    pending.append(symbols[number].name)
                left, right = forest.edges[best_edges[node], 2:].tolist()
                pending += [child for child in (right, left) if child != NONE]
        tree = open_nodes[0][0]
        assert isinstance(tree, Tree)
        return tree


def _too_large(cause: str) -> AsrlmError:
    return AsrlmError(cause, remedy="Use shorter sentences, or fewer empty and unit rules.")


def _count(forest: Forest) -> int | float:
    """Depth first from the root, in Python's integers, since counts soon pass 64 bits."""
    heads = forest.edges[:, 0]
    by_head = np.argsort(heads, kind="stable")
    offsets = offsets_of(np.bincount(heads, minlength=len(forest.symbols))).tolist()
    counts = {NONE: 1}
    opened: dict[int, list[list[int]]] = {}  # the path from the root, with each node's edges
    pending, work = [forest.root], 0.0
    while pending:
        node = pending[-1]
        if node in counts:
            pending.pop()
        elif node in opened:
            edges = opened.pop(node)
            ways = sum(counts[left] * counts[right] for left, right in edges)
            digits = ways.bit_length() * math.log10(2)
            work += len(edges) * digits**2
            if digits > limits.COUNT_DIGITS or work > limits.COUNT_WORK:
                raise _too_large(f"the parses are too many to count: over {digits - 1:,.0f} digits")
            counts[node] = ways or 1  # a word has no edge
        else:
            opened[node] = forest.edges[by_head[offsets[node] : offsets[node + 1]], 2:].tolist()
            children = {child for pair in opened[node] for child in pair if child not in counts}
            if not opened.keys().isdisjoint(children):
                return math.inf
            pending += children
    return counts[forest.root]
