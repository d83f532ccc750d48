"""Which symbols and rules can take part in a sentence, and whether a grammar is fit for use."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from asrlm.core.errors import AsrlmError, suggest
from asrlm.core.models.grammar import Grammar, Rule, Symbol
from asrlm.core.notes import note

Node = TypeVar("Node", bound=Hashable)

SUM_TOLERANCE = 0.01  # NLTK's, so that three times 0.333 passes


def derivable(rules: Iterable[tuple[Node, Sequence[Node]]], given: Iterable[Node]) -> set[Node]:
    """`given`, and the head of every rule whose children are all derivable. Linear in the rules."""
    found = set(given)
    heads, missing, agenda = [], [], []
    waiting = defaultdict(list)
    for number, (head, children) in enumerate(rules):
        needed = set(children) - found
        heads.append(head)
        missing.append(len(needed))
        for child in needed:
            waiting[child].append(number)
        if not needed:
            agenda.append(head)
    while agenda:
        found.add(node := agenda.pop())
        for number in waiting.pop(node, ()):
            missing[number] -= 1
            if not missing[number]:
                agenda.append(heads[number])
    return found


def productive(rules: Sequence[Rule]) -> set[Symbol]:
    """The words, and the nonterminals from which some derivation ends."""
    words = (symbol for rule in rules for symbol in rule.right if symbol.is_word)
    return derivable(((rule.head, rule.right) for rule in rules), words)


def reachable(start: Symbol, rules: Iterable[Rule]) -> set[Symbol]:
    return derivable(((symbol, rule.left) for rule in rules for symbol in rule.right), [start])


def undefined(grammar: Grammar) -> dict[Symbol, Rule]:
    """Each nonterminal that stands on no left side, with the first rule that uses it."""
    defined = {symbol for rule in grammar.rules for symbol in rule.left}
    first_uses: dict[Symbol, Rule] = {}
    for rule in grammar.rules:
        for symbol in rule.right:
            if not symbol.is_word and symbol not in defined:
                first_uses.setdefault(symbol, rule)
    return first_uses


def wrong_sums(grammar: Grammar) -> dict[Symbol, float]:
    """The nonterminals whose probabilities do not sum to 1, with what they sum to."""
    if not grammar.is_probabilistic:
        return {}
    sums = {
        head: math.fsum(rule.probability for rule in rules)
        for head, rules in grammar.alternatives.items()
    }
    return {head: total for head, total in sums.items() if abs(total - 1) > SUM_TOLERANCE + 1e-9}


def merged(grammar: Grammar) -> Grammar:
    """With each repeated rule once, since the copies build the same trees."""
    rules: dict[tuple[tuple[Symbol, ...], ...], Rule] = {}
    for rule in grammar.rules:
        first = rules.get((rule.left, rule.right))
        if first is None:
            rules[rule.left, rule.right] = rule
        elif grammar.is_probabilistic:
            total = first.probability + rule.probability
            rules[rule.left, rule.right] = replace(first, probability=total)
    return replace(grammar, rules=tuple(rules.values()))


def trimmed(grammar: Grammar) -> Grammar:
    """With only the rules that some sentence of positive probability uses."""
    rules = [rule for rule in grammar.rules if rule.probability > 0]
    ending = productive(rules)
    rules = [rule for rule in rules if ending.issuperset(rule.right)]
    reached = reachable(grammar.start, rules)
    return replace(grammar, rules=tuple(rule for rule in rules if rule.head in reached))


def normalised(grammar: Grammar, weights: Sequence[float] | None = None) -> Grammar:
    """The PCFG whose probabilities are in proportion to `weights`, by default the rules' own.

    A symbol whose rules all weigh 0 keeps the probabilities that it has.
    """
    weights = weights or [rule.probability for rule in grammar.rules]
    totals = dict.fromkeys(grammar.alternatives, 0.0)
    for rule, weight in zip(grammar.rules, weights, strict=True):
        totals[rule.head] += weight
    rules = tuple(
        replace(rule, probability=weight / totals[rule.head]) if totals[rule.head] else rule
        for rule, weight in zip(grammar.rules, weights, strict=True)
    )
    return replace(grammar, rules=rules, is_probabilistic=True)


def as_pcfg(grammar: Grammar) -> Grammar:
    """A PCFG as it is; a plain grammar with equal chances for each symbol's alternatives."""
    return grammar if grammar.is_probabilistic else normalised(grammar)


def usable(grammar: Grammar) -> Grammar:
    """The grammar merged and trimmed, as every algorithm needs it. An unfit one is refused."""
    for rule in grammar.rules:
        if not rule.is_context_free:
            raise rule_error(
                rule,
                f"{rule} is not context-free, so the grammar can be checked but not used",
                "Leave one nonterminal on the left of each rule.",
            )
    for head, total in wrong_sums(grammar).items():
        cause = f"the probabilities of {head} sum to {total:.6g}"
        raise rule_error(grammar.alternatives[head][0], cause, "Make them sum to 1.")
    result = trimmed(merged(grammar))
    for symbol, rule in undefined(grammar).items():
        defined = (head.name for head in grammar.alternatives)
        guess = suggest(symbol.name, defined, choices=False)
        remedy = f"{guess} Give it a rule, or quote it if it is a word.".lstrip()
        error = rule_error(rule, f"{symbol} is used, but has no rule", remedy)
        if not result.rules:
            raise error
        note(str(error))
    if not result.rules:
        raise rule_error(
            grammar.alternatives[grammar.start][0],
            f"no derivation from {grammar.start} ends, so the grammar has no sentence",
            "Give each recursive symbol a way out; `asrlm grammar check` lists those with none.",
        )
    return result


def rule_error(rule: Rule, cause: str, remedy: str) -> AsrlmError:
    return AsrlmError(cause, path=rule.path, line=rule.line, remedy=remedy)
