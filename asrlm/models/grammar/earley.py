"""Prefix probabilities, by a probabilistic Earley parser (Stolcke, 1995).

A column of the chart knows how likely each symbol is to begin at its place, given the words so
far. For a word, that is P(word | prefix). Every value is divided by the probability of the
words that it covers, so only a reading some 1e300 times less likely than another underflows.
"""

import heapq
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache
from weakref import WeakValueDictionary

import numpy as np
from scipy.sparse import csc_array

from asrlm.core import limits
from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError
from asrlm.models.grammar.binary import NONE, START
from asrlm.models.grammar.masses import chain_solver
from asrlm.models.grammar.normal_form import EmptyFree

# Half-finished rules, A -> B . C: for each C, (the column where A began, A) -> p inside(B).
Waiting = dict[int, dict[tuple["Column", int], float]]


@dataclass(frozen=True, eq=False)
class Column:
    waiting: Waiting
    predicted: Floats  # for each symbol, the expected number of times that it begins here
    ending: float  # P(the sentence ends here | the words so far)
    depth: int  # greater than that of every column in `waiting`
    steps: int = 0  # the work that it took to get here from the first column


class Earley:
    """If not `is_weighted`, a value says only whether it is 0, and more prefixes share a column."""

    def __init__(self, normal: EmptyFree, *, is_weighted: bool) -> None:
        self._is_weighted = is_weighted
        grammar = self._grammar = normal.grammar
        self._units = normal.units
        left_corners = grammar.matrix(grammar.lefts, grammar.probabilities)
        self._predict = chain_solver(csc_array(left_corners.T))
        self._rules_by_left: dict[int, list[tuple[int, int, float]]] = defaultdict(list)
        for r in np.flatnonzero(grammar.rights != NONE):
            rule = (int(grammar.heads[r]), int(grammar.rights[r]), float(grammar.probabilities[r]))
            self._rules_by_left[int(grammar.lefts[r])].append(rule)
        self._ancestors = cache(self._unit_ancestors)
        self._columns: WeakValueDictionary[Hashable, Column] = WeakValueDictionary()

        self._nonempty = normal.nonempty
        goals = np.zeros(grammar.size)
        goals[START] = normal.nonempty
        self.first = Column({}, self._predict(goals), normal.empty, 0)
        self.rejected = Column({}, np.zeros(grammar.size), 0.0, 0)

    def scan(self, column: Column, word: int, words_left: int) -> Column:
        """The column after a word that `column` predicts.

        The words that are left are taken to cost as much as this one, so that a refusal is quick.
        """
        waiting: Waiting = defaultdict(lambda: defaultdict(float))
        ending, steps = 0.0, 0
        finished = {column: defaultdict(float, {word: 1 / float(column.predicted[word])})}
        # Deepest origin first: a symbol's inside sum is then whole before it finishes others.
        agenda = [(-column.depth, 0, column)]
        while agenda:
            origin = heapq.heappop(agenda)[-1]
            predicted = origin.predicted.item
            for symbol, inside in self._with_unit_chains(finished[origin], origin).items():
                rules = self._rules_by_left.get(symbol, ())
                expecting = origin.waiting.get(symbol, {})
                steps += len(rules) + len(expecting)
                for head, right, probability in rules:
                    if predicted(head) > 0:
                        waiting[right][origin, head] += probability * inside
                for (earlier, head), begun in expecting.items():
                    if earlier not in finished:
                        finished[earlier] = defaultdict(float)
                        heapq.heappush(agenda, (-earlier.depth, len(finished), earlier))
                    finished[earlier][head] += begun * inside
                if symbol == START and origin is self.first:
                    ending = self._nonempty * inside
            if column.steps + steps * (1 + words_left) > limits.EARLEY_STEPS:
                cause = f"a sentence would take more than {limits.EARLEY_STEPS:,} steps to parse"
                remedy = "Use shorter sentences, or a less ambiguous grammar."
                raise AsrlmError(cause, path=self._grammar.source.path, remedy=remedy)
        return self._column(dict(waiting), ending, column.steps + steps)

    def _with_unit_chains(self, insides: dict[int, float], origin: Column) -> dict[int, float]:
        closed: dict[int, float] = defaultdict(float)
        for symbol, inside in insides.items():
            for ancestor, chain in self._ancestors(symbol):
                if origin.predicted.item(ancestor) > 0:
                    closed[ancestor] += chain * inside
        return closed

    def _unit_ancestors(self, symbol: int) -> list[tuple[int, float]]:
        part = slice(self._units.indptr[symbol], self._units.indptr[symbol + 1])
        ancestors, chains = self._units.indices[part].tolist(), self._units.data[part].tolist()
        return list(zip(ancestors, chains, strict=True))

    def _column(self, waiting: Waiting, ending: float, steps: int) -> Column:
        """Prefixes with one future, to 12 digits, share a column, so that a search merges them."""
        if not self._is_weighted:
            waiting = {right: dict.fromkeys(row, 1.0) for right, row in waiting.items()}
            ending = float(ending > 0)
        items = [(c, *item, value) for c, row in waiting.items() for item, value in row.items()]
        key = (f"{ending:.11e}", frozenset((*item[:3], f"{item[3]:.11e}") for item in items))
        if (known := self._columns.get(key)) is not None:
            return known
        goals = np.zeros(self._grammar.size)
        for right, origin, head, value in items:
            goals[right] += origin.predicted[head] * value
        predicted = self._predict(goals if self._is_weighted else np.sign(goals))
        depth = 1 + max((item[1].depth for item in items), default=0)
        column = self._columns[key] = Column(waiting, predicted, ending, depth, steps)
        return column
