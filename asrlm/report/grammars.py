"""What the grammar commands print: a check's findings, and parse trees."""

import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

from asrlm.core.display import Result, printable
from asrlm.core.errors import list_some
from asrlm.core.models.grammar import Grammar, Tree
from asrlm.formats.files.structured import to_json
from asrlm.models.grammar.checking import accepted, check_grammar
from asrlm.models.grammar.parser import Parse

_MISTAKES_SHOWN = 10


@dataclass(frozen=True, kw_only=True)
class GrammarReport(Result):
    """What does not apply to the grammar, or was not asked, is None."""

    chomsky_class: str
    finite_state: bool | None
    rules: int
    nonterminals: int
    words: int
    unreachable: list[str] | None
    unproductive: list[str] | None
    sums_to_one: bool | None
    derivations_end: bool | None
    ending_probability: float | None
    problems: list[str]
    generality: float | None  # the share of good sentences accepted
    selectivity: float | None  # the share of bad sentences rejected
    good_rejected: list[str]
    bad_accepted: list[str]

    def __str__(self) -> str:
        lines = [
            f"{self.chomsky_class}: {self.rules:,} rules, {self.nonterminals:,} nonterminals, "
            f"{self.words:,} words"
        ]
        if self.finite_state is None:
            lines.append("It is not context-free, so it is classified but cannot be parsed.")
        if self.finite_state:
            lines.append("It has no centre embedding, so it compiles to a finite automaton.")
        if self.sums_to_one and self.derivations_end:
            lines.append("Its probabilities sum to 1, and its derivations end.")
        lines += self.problems or ["No problem found."]
        if self.generality is not None:
            lines.append(f"Generality: {self.generality:.2%} of the good sentences are accepted.")
            lines += _some("rejected", self.good_rejected)
        if self.selectivity is not None:
            lines.append(f"Selectivity: {self.selectivity:.2%} of the bad sentences are rejected.")
            lines += _some("accepted", self.bad_accepted)
        return "\n".join(map(printable, lines))


def _some(verdict: str, sentences: list[str]) -> list[str]:
    lines = [f"  {verdict}: {sentence}" for sentence in sentences[:_MISTAKES_SHOWN]]
    hidden = len(sentences) - _MISTAKES_SHOWN
    return [*lines, f"  and {hidden:,} more, which --json lists"] if hidden > 0 else lines


def report_grammar(
    grammar: Grammar, good: Mapping[int, str], bad: Mapping[int, str]
) -> GrammarReport:
    check = check_grammar(grammar)
    sentences = [*good.values(), *bad.values()]
    verdicts = dict(zip(sentences, accepted(grammar, sentences), strict=True)) if sentences else {}
    good_rejected = [sentence for sentence in good.values() if not verdicts[sentence]]
    bad_accepted = [sentence for sentence in bad.values() if verdicts[sentence]]

    def symbols(*kinds: str) -> list[str] | None:
        found = [finding.symbol for finding in check.findings if finding.kind in kinds]
        return None if check.is_finite_state is None else found

    return GrammarReport(
        chomsky_class=check.chomsky_class,
        finite_state=check.is_finite_state,
        rules=len(grammar.rules),
        nonterminals=len(grammar.symbols) - len(grammar.words),
        words=len(grammar.words),
        unreachable=symbols("unreachable"),
        unproductive=symbols("undefined", "unproductive"),
        sums_to_one=check.sums_to_one,
        derivations_end=check.derivations_end,
        ending_probability=check.ending_probability,
        problems=[f"{f.rule.path}, line {f.rule.line}: {f.message}" for f in check.findings],
        generality=1 - len(good_rejected) / len(good) if good else None,
        selectivity=1 - len(bad_accepted) / len(bad) if bad else None,
        good_rejected=good_rejected,
        bad_accepted=bad_accepted,
    )


def parses_json(results: Iterable[tuple[int, str, Parse]]) -> str:
    """For each sentence, its line, its text and its parse."""
    records = [
        {"line": line, "text": text, **vars(p), "best_parse": p.best_parse and str(p.best_parse)}
        for line, text, p in results
    ]
    usual = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)  # the parser has its own limit on a count's digits
    try:
        return to_json({"sentences": records})
    finally:
        sys.set_int_max_str_digits(usual)


def parse_text(text: str, parse: Parse, *, is_probabilistic: bool) -> str:
    if parse.best_parse is None:
        reason = f": the grammar lacks {list_some(parse.unknown_words)}"
        lines = ["no parse" + (reason if parse.unknown_words else "")]
    else:
        count = "infinitely many" if parse.parses == math.inf else f"{Decimal(parse.parses):,}"
        summary = "1 parse" if parse.parses == 1 else f"{count} parses"
        if is_probabilistic:
            summary += f", ln P = {parse.log_probability:.4f}"
            summary += f"; the best has ln P = {parse.best_log_probability:.4f}"
        lines = [summary, *_drawn(parse.best_parse)]
    return "\n".join(map(printable, [text, *lines]))


def _drawn(tree: Tree) -> Iterator[str]:
    """One branch a line. A symbol that holds only words shares its line with them."""
    pending: list[tuple[Tree | str, str, str]] = [(tree, "", "")]
    while pending:
        node, branch, margin = pending.pop()
        if isinstance(node, str):
            yield branch + node
        elif all(isinstance(child, str) for child in node.children):
            yield f"{branch}{node.label}: {' '.join(map(str, node.children)) or '(empty)'}"
        else:
            yield branch + node.label
            pending.append((node.children[-1], f"{margin}└─ ", f"{margin}   "))
            pending += [(c, f"{margin}├─ ", f"{margin}│  ") for c in node.children[-2::-1]]
