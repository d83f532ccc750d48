"""What kind of grammar this is, and what is wrong with it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from asrlm.core.models.grammar import Grammar, Rule, Symbol
from asrlm.models.grammar import cleaning
from asrlm.models.grammar.binary import START, binarise
from asrlm.models.grammar.finite_state import is_finite_state
from asrlm.models.grammar.masses import ending_mass
from asrlm.models.grammar.model import GrammarModel

_ENDS_WITHIN = 1e-9  # of 1


@dataclass(frozen=True)
class Finding:
    """`kind` is undefined, unproductive, unreachable, sum or endless."""

    kind: str
    symbol: str
    message: str
    rule: Rule  # where to look


@dataclass(frozen=True)
class Check:
    """What cannot be decided beyond context-free grammars, or needs probabilities, is None."""

    chomsky_class: str
    findings: list[Finding]
    is_finite_state: bool | None = None
    sums_to_one: bool | None = None
    ending_probability: float | None = None
    derivations_end: bool | None = None


def chomsky_class(grammar: Grammar) -> str:
    """The narrowest class that the form of the rules shows. The language may be simpler."""
    rules = grammar.rules
    if all(rule.is_context_free for rule in rules):
        right_linear = all(symbol.is_word for rule in rules for symbol in rule.right[:-1])
        left_linear = all(symbol.is_word for rule in rules for symbol in rule.right[1:])
        return "regular" if right_linear or left_linear else "context-free"
    start_recurs = any(grammar.start in rule.right for rule in rules)
    shrinking = [rule for rule in rules if len(rule.right) < len(rule.left)]
    if all(rule.left == (grammar.start,) and not start_recurs for rule in shrinking):
        return "context-sensitive"
    return "unrestricted"


def check_grammar(grammar: Grammar) -> Check:
    undefined = cleaning.undefined(grammar)
    findings = [
        Finding("undefined", symbol.name, f"{symbol} is used, but has no rule", rule)
        for symbol, rule in undefined.items()
    ]
    if not all(rule.is_context_free for rule in grammar.rules):
        return Check(chomsky_class(grammar), findings)

    def report(kind: str, symbols: Iterable[Symbol], message: str) -> None:
        findings.extend(
            Finding(kind, symbol.name, message.format(symbol), grammar.alternatives[symbol][0])
            for symbol in symbols
        )

    written = [symbol for symbol in grammar.alternatives if symbol not in grammar.helpers]
    productive = cleaning.productive(grammar.rules)
    reachable = cleaning.reachable(grammar.start, grammar.rules)
    report("unproductive", (s for s in written if s not in productive), "{} yields no sentence")
    report("unreachable", (s for s in written if s not in reachable), "the start never leads to {}")
    trimmed = cleaning.trimmed(cleaning.merged(grammar))
    compiles = bool(trimmed.rules) and is_finite_state(trimmed)
    if not grammar.is_probabilistic:
        return Check(chomsky_class(grammar), findings, compiles)

    sums = cleaning.wrong_sums(grammar)
    for symbol, total in sums.items():
        report("sum", [symbol], f"the probabilities of {{}} sum to {total:.6g}")
    # Rounded probabilities, such as three times 0.333, lose mass without any endless derivation.
    ending = _ending_probability(cleaning.trimmed(cleaning.normalised(grammar)))
    ends = ending > 1 - _ENDS_WITHIN
    if not ends:
        report(
            "endless", [grammar.start], f"a derivation from {{}} ends with probability {ending:.6g}"
        )
    return Check(chomsky_class(grammar), findings, compiles, not sums, ending, ends)


def accepted(grammar: Grammar, sentences: Sequence[str]) -> list[bool]:
    """Which sentences have a parse, whatever the probabilities sum to."""
    scores = GrammarModel(replace(grammar, is_probabilistic=False)).score(sentences)
    return [score == 0 for score in scores.tolist()]


def _ending_probability(grammar: Grammar) -> float:
    return min(float(ending_mass(binarise(grammar))[START]), 1.0) if grammar.rules else 0.0
