"""A grammar without centre embedding as a finite-state automaton (Nederhof, 2000).

A state stands for what is still to be said: a symbol, and then the future of another state.
Right recursion so comes back to a state that exists, and left recursion becomes a loop.
"""

import math
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from asrlm.core import limits
from asrlm.core.errors import AsrlmError
from asrlm.core.models.automaton import EPSILON, Automaton
from asrlm.core.models.grammar import Grammar, Rule, Symbol
from asrlm.models.grammar.binary import binarise
from asrlm.models.grammar.cleaning import derivable, rule_error, usable
from asrlm.models.grammar.masses import empty_mass

_START, _FINAL = 0, 1


def compile_automaton(grammar: Grammar) -> Automaton:
    """Each sentence keeps its probability. A plain grammar's arcs all have probability 1."""
    grammar = _without_wordless(usable(grammar))
    left_recursive, embedding = _recursion(grammar)
    if embedding is not None:
        raise rule_error(
            embedding,
            f"{embedding.head} can recur with words on both sides of it (centre embedding), "
            "so the grammar does not compile to a finite automaton",
            "Keep each recursion to the first symbol of its rules, or to the last.",
        )
    return _Builder(grammar, left_recursive).automaton()


def is_finite_state(trimmed: Grammar) -> bool:
    plain = replace(trimmed, is_probabilistic=False)
    return _recursion(_without_wordless(plain))[1] is None


def _without_wordless(grammar: Grammar) -> Grammar:
    """A symbol that never yields a word embeds nothing. Only its probability is kept."""
    words = (symbol for symbol in grammar.symbols if symbol.is_word)
    wordy = derivable(((rule.head, [s]) for rule in grammar.rules for s in rule.right), words)
    masses = dict.fromkeys(grammar.symbols, 1.0)
    if grammar.is_probabilistic:
        masses.update(zip(grammar.symbols, empty_mass(binarise(grammar)).tolist(), strict=False))
    if grammar.start not in wordy:
        return replace(grammar, rules=(Rule((grammar.start,), (), masses[grammar.start]),))
    rules = (
        replace(
            rule,
            right=tuple(symbol for symbol in rule.right if symbol in wordy),
            probability=rule.probability
            * math.prod(masses[s] for s in rule.right if s not in wordy),
        )
        for rule in grammar.rules
        if rule.head in wordy
    )
    return replace(grammar, rules=tuple(rules))


def _recursion(grammar: Grammar) -> tuple[dict[Symbol, list[Symbol]], Rule | None]:
    """Each left-recursive symbol's group of mutual recursion; and a rule that embeds, if any."""
    number = {symbol: index for index, symbol in enumerate(grammar.symbols)}
    uses = [(number[rule.head], number[s]) for rule in grammar.rules for s in rule.right]
    heads, children = np.array(uses, np.int64).reshape(-1, 2).T
    graph = csr_array((np.ones(len(uses)), (heads, children)), shape=(len(number), len(number)))
    group = dict(zip(number, connected_components(graph, connection="strong")[1], strict=True))

    words_before, words_after = set(), set()
    for rule in grammar.rules:
        own = group[rule.head]
        if any(group[symbol] == own for symbol in rule.right[1:]):
            words_before.add(own)
        if any(group[symbol] == own for symbol in rule.right[:-1]):
            words_after.add(own)
        if own in words_before and own in words_after:
            return {}, rule
    members = defaultdict(list)
    for symbol in grammar.alternatives:
        members[group[symbol]].append(symbol)
    return {s: members[group[s]] for s in grammar.alternatives if group[s] in words_after}, None


class _Builder:
    def __init__(self, grammar: Grammar, left_recursive: dict[Symbol, list[Symbol]]) -> None:
        self._grammar, self._left_recursive = grammar, left_recursive
        self._labels = {word: label for label, word in enumerate(("", *grammar.words))}
        self._arcs: list[tuple[int, int, int, float]] = []
        self._state_count = 2
        self._states: dict[tuple[Symbol, int], int] = {}
        self._unexpanded: list[tuple[Symbol, int]] = []

    def automaton(self) -> Automaton:
        self._add_path(_START, (self._grammar.start,), _FINAL, 1.0)
        while self._unexpanded:
            self._expand(*self._unexpanded.pop())
        arcs = _without_needless_epsilons(self._arcs)
        order = [*dict.fromkeys([_START, *(arc[0] for arc in arcs)]), _FINAL]
        number = {state: index for index, state in enumerate(order)}
        table = np.array(sorted((number[s], number[t], label, log) for s, t, label, log in arcs))
        sources, targets, labels = table[:, :3].astype(np.int32).T
        return Automaton(list(self._labels), len(order), sources, targets, labels, table[:, 3])

    def _expand(self, symbol: Symbol, after: int) -> None:
        here = self._states[symbol, after]
        if symbol.is_word:
            self._add_path(here, (symbol,), after, 1.0)
        elif symbol not in self._left_recursive:
            for rule in self._grammar.alternatives[symbol]:
                self._add_path(here, rule.right, after, rule.probability)
        else:
            said = {member: self._new_state() for member in self._left_recursive[symbol]}
            for member, target in said.items():
                for rule in self._grammar.alternatives[member]:
                    if rule.right and rule.right[0] in said:
                        self._add_path(
                            said[rule.right[0]], rule.right[1:], target, rule.probability
                        )
                    else:
                        self._add_path(here, rule.right, target, rule.probability)
            self._add_path(said[symbol], (), after, 1.0)

    def _add_path(
        self, source: int, symbols: tuple[Symbol, ...], target: int, probability: float
    ) -> None:
        label = EPSILON
        if symbols and symbols[0].is_word:
            label, symbols = self._labels[symbols[0].name], symbols[1:]
        for symbol in reversed(symbols):
            if (symbol, target) not in self._states:
                self._states[symbol, target] = self._new_state()
                self._unexpanded.append((symbol, target))
            target = self._states[symbol, target]
        self._arcs.append((source, target, label, math.log(probability)))
        if len(self._arcs) > limits.AUTOMATON_ARCS:
            cause = f"the automaton would have more than {limits.AUTOMATON_ARCS:,} arcs"
            remedy = "It copies a rule for each place of use: compile a part of the grammar."
            raise AsrlmError(cause, path=self._grammar.path, remedy=remedy)

    def _new_state(self) -> int:
        self._state_count += 1
        return self._state_count - 1


def _without_needless_epsilons(
    arcs: list[tuple[int, int, int, float]],
) -> list[tuple[int, int, int, float]]:
    """A state that only one arc enters, an empty one, hands its own arcs to that arc's source."""
    entering = Counter(target for _, target, _, _ in arcs)
    needless = {
        target: (source, log)
        for source, target, label, log in arcs
        if label == EPSILON and entering[target] == 1 and target != _FINAL
    }
    kept = []
    for source, target, label, log in arcs:
        if target not in needless:
            while source in needless:
                source, inherited = needless[source]
                log += inherited
            kept.append((source, target, label, log))
    return kept
