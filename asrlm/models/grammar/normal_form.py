"""Removal of empty rules, and Chomsky normal form. Both keep every sentence's probability."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from asrlm.core.models.grammar import Grammar, Rule, Symbol
from asrlm.models.grammar.binary import NONE, START, BinaryGrammar, binarise
from asrlm.models.grammar.cleaning import as_pcfg, trimmed, usable
from asrlm.models.grammar.masses import conditioned, empty_mass, ending_mass, unit_closure

_NEGLIGIBLE_LOSS = 1e-6


class EmptyFree(NamedTuple):
    """P(no words) = `empty`; for other sentences, P = `nonempty` times their P under `grammar`."""

    grammar: BinaryGrammar  # it has no empty rule, and its derivations end with probability 1
    units: csc_array  # its unit closure
    empty: float
    nonempty: float


def without_empty_rules(grammar: Grammar) -> EmptyFree:
    """A -> B C also gives A -> B, times the probability that C is empty, and A -> C likewise."""
    old = binarise(grammar)
    empty = empty_mass(old)
    has_left, has_right = old.lefts != NONE, old.rights != NONE
    absent = np.full_like(old.rights, NONE)
    shares = [has_left, has_right * empty[old.rights], has_right * empty[old.lefts]]
    new = old.with_rules(
        np.tile(old.heads, 3),
        np.concatenate([old.lefts, old.lefts, old.rights]),
        np.concatenate([old.rights, absent, absent]),
        np.concatenate([old.probabilities * share for share in shares]),
    )
    mass = ending_mass(new)
    new = new.with_rules(new.heads, new.lefts, new.rights, conditioned(new, mass))
    units = unit_closure(new, np.append(np.zeros(new.size), 1.0))
    return EmptyFree(new, units, float(empty[START]), float(mass[START]))


def chomsky_normal_form(grammar: Grammar) -> Grammar:
    """Every rule is A -> B C or A -> 'word'. A new start, on no right side, may also be empty."""
    binary, units, empty, nonempty = without_empty_rules(as_pcfg(usable(grammar)))
    symbols = binary.source.symbols
    spare = _unused_names(grammar)
    start, lost = next(spare), next(spare)
    # As a child, a word gives way to a new nonterminal that yields it.
    names = [next(spare) if s.is_word else s for s in symbols]
    names += [next(spare) for _ in range(binary.size - len(symbols))]

    own: dict[int, list[tuple[tuple[Symbol, ...], float]]] = defaultdict(list)
    for word in np.flatnonzero(binary.is_word).tolist():
        own[word].append(((symbols[word],), 1.0))
    for r in np.flatnonzero(binary.rights != NONE):
        pair = (names[binary.lefts[r]], names[binary.rights[r]])
        own[int(binary.heads[r])].append((pair, float(binary.probabilities[r])))

    # Unit rules go: each symbol takes over the other rules of all that it can rewrite to.
    choices: dict[Symbol, dict[tuple[Symbol, ...], float]] = defaultdict(lambda: defaultdict(float))
    chains = units.tocsr().tocoo()
    for head, end, chain in zip(chains.row, chains.col, chains.data.tolist(), strict=True):
        for right, probability in own[int(end)]:
            choices[names[head]][right] += chain * probability
    first = {right: nonempty * p for right, p in choices[names[START]].items()} | {(): empty}

    def rules_of(head: Symbol, rights: dict[tuple[Symbol, ...], float]) -> Iterator[Rule]:
        for right, p in rights.items():
            if p > 0:
                yield Rule((head,), right, min(p, 1.0) if grammar.is_probabilistic else 1.0)

    rules = [rule for item in [(start, first), *choices.items()] for rule in rules_of(*item)]
    result = trimmed(Grammar(start, tuple(rules), grammar.is_probabilistic))
    if grammar.is_probabilistic and (loss := 1 - empty - nonempty) > _NEGLIGIBLE_LOSS:
        # What the grammar lost to endless derivations stays lost, so that the rules sum to 1.
        endless = (Rule((start,), (lost, lost), loss), Rule((lost,), (lost, lost)))
        return replace(result, rules=result.rules + endless)
    return result


def _unused_names(grammar: Grammar) -> Iterator[Symbol]:
    taken = set(grammar.symbols)
    return (symbol for number in count() if (symbol := Symbol(f"X{number}")) not in taken)
