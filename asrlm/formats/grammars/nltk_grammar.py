"""NLTK's notation for grammars: `S -> 'go' S [0.3] | 'stop' [0.7]`.

It also takes rules as textbooks print them, with longer arrows, fractions and ε. A left side may
hold several symbols, so that any grammar of the Chomsky hierarchy can be written.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from asrlm.core.errors import AsrlmError
from asrlm.core.models.grammar import Grammar, Rule, Symbol, word_symbols

_ARROW = "--?>|→"
_NAME = rf"(?![εϵ]\b)[\w/](?:(?!{_ARROW})[\w/^<>-])*+"
# A name with anything else stuck to it, as in PRP$ or V', is refused whole.
_AFTER_NAME = rf"""(?=$|{_ARROW}|[\s|\[\#\\"]|'\S)"""
_TOKEN = re.compile(
    rf"""(?P<comment>\#.*) | (?P<continued>\\\s*$) | (?P<arrow>{_ARROW}) | (?P<bar>\|)
       | (?P<directive>%\s*\w+) | (?P<apostrophe>'\w*'\w+') | (?P<words>"[^"]*"|'[^']*')
       | (?P<probability>\[[^]]*\]) | (?P<empty>[εϵ]\b) | (?P<name>{_NAME}){_AFTER_NAME}
       | (?P<stray>\S+)""",
    re.VERBOSE,
)
_RULE_SHAPE = "Write a rule as NP -> Det 'word' | 'other', with each word in straight quotes."


class _Token(NamedTuple):
    kind: str
    text: str
    line: int


def parse_nltk_grammar(lines: Iterable[str], path: Path | None = None) -> Grammar:
    """The grammar that `lines` spell. `path` is for messages."""
    start = None
    rules: list[Rule] = []
    has_probability: list[bool] = []
    for tokens in _statements(lines, path):
        if tokens[0].kind == "directive":
            start = _start_directive(tokens, path)
            continue
        for rule, is_weighted in _rules(tokens, path):
            rules.append(rule)
            has_probability.append(is_weighted)
    if not rules:
        raise AsrlmError("the grammar has no rules", path=path, remedy=_RULE_SHAPE)
    if any(has_probability) and not all(has_probability):
        bare = rules[has_probability.index(False)]
        cause = f"{bare} has no probability, but other rules have one"
        remedy = "End every alternative with a probability such as [0.5], or none of them."
        raise AsrlmError(cause, path=path, line=bare.line, remedy=remedy)
    name = start.text if start else rules[0].head.name
    if not any(rule.left == (Symbol(name),) for rule in rules):
        raise AsrlmError(
            f"the start symbol {name} has no rule of its own",
            path=path,
            line=start.line if start else rules[0].line,
            remedy="Name the start in a line such as %start S, and give it a rule.",
        )
    return Grammar(Symbol(name), tuple(rules), all(has_probability), path=path)


def format_nltk_grammar(grammar: Grammar) -> Iterator[str]:
    """One line for each rule. A name that the notation cannot spell is given one that it can."""
    spelled = _spellings(grammar)
    yield f"%start {spelled[grammar.start]}"
    for rule in grammar.rules:
        parts = [*(spelled[s] for s in rule.left), "->", *(spelled[s] for s in rule.right)]
        if grammar.is_probabilistic:
            # NLTK reads no exponent.
            parts.append(f"[{np.format_float_positional(rule.probability, trim='0')}]")
        yield " ".join(parts)


def _spellings(grammar: Grammar) -> dict[Symbol, str]:
    taken = {symbol.name for symbol in grammar.symbols if not symbol.is_word}
    spelled = {}
    for symbol in grammar.symbols:
        name = str(symbol)
        if symbol.is_word and "'" in symbol.name and '"' in symbol.name:
            cause = f"the word {symbol.name} holds both kinds of quote, which NLTK's notation lacks"
            remedy = "Respell the word."
            raise AsrlmError(cause, path=grammar.path, remedy=remedy)
        if not symbol.is_word and not re.fullmatch(_NAME, name):
            name = re.sub(r"[\Wεϵ]", "_", name)
            while name in taken:
                name += "_"
            taken.add(name)
        spelled[symbol] = name
    return spelled


def _statements(lines: Iterable[str], path: Path | None) -> Iterator[list[_Token]]:
    """The tokens of each rule or directive. A backslash or a bar joins lines.

    A final bar is an empty alternative, unless the next line cannot stand alone.
    """
    statement: list[_Token] = []
    is_continued = False
    for number, line in enumerate(lines, 1):
        tokens = [_Token(str(m.lastgroup), m.group(), number) for m in _TOKEN.finditer(line)]
        tokens = [token for token in tokens if token.kind != "comment"]
        if not tokens:
            continue
        for token in tokens:
            if token.kind == "apostrophe":
                remedy = f'Put the word in double quotes: "{token.text[1:-1]}".'
                raise _error(f"the apostrophe in {token.text} ends the quote", token, path, remedy)
            if token.kind == "stray":
                is_open = token.text[0] in "'\"["
                cause = "is not closed" if is_open else "is not a nonterminal or a quoted word"
                raise _error(f"{token.text} {cause}", token, path)
        if statement and not is_continued and not _goes_on(statement, tokens):
            yield statement
            statement = []
        is_continued = tokens[-1].kind == "continued"
        statement += tokens[:-1] if is_continued else tokens
    if statement:
        yield statement


def _goes_on(statement: list[_Token], line: list[_Token]) -> bool:
    stands_alone = any(token.kind in ("arrow", "directive") for token in line)
    return line[0].kind == "bar" or (statement[-1].kind == "bar" and not stands_alone)


def _start_directive(tokens: list[_Token], path: Path | None) -> _Token:
    if tokens[0].text[1:].strip() != "start" or [t.kind for t in tokens[1:]] != ["name"]:
        text = " ".join(token.text for token in tokens)
        raise _error(f"cannot read {text}", tokens[0], path, "The only directive is %start NAME.")
    return tokens[1]


def _rules(tokens: list[_Token], path: Path | None) -> Iterator[tuple[Rule, bool]]:
    """Each alternative of a statement, and whether it states a probability."""
    kinds = [token.kind for token in tokens]
    if "arrow" not in kinds:
        raise _error(f"no -> follows {tokens[0].text}", tokens[0], path)
    arrow = kinds.index("arrow")
    left = _symbols(tokens[:arrow], path)
    if all(symbol.is_word for symbol in left):
        raise _error(f"no nonterminal stands left of ->, at {tokens[0].text}", tokens[0], path)
    breaks = [arrow, *(i for i in range(arrow, len(kinds)) if kinds[i] == "bar")]
    for begin, end in zip(breaks, [*breaks[1:], len(tokens)], strict=True):
        body = tokens[begin + 1 : end]
        line = (body[0] if body else tokens[begin]).line
        is_weighted = bool(body) and body[-1].kind == "probability"
        probability = _probability(body.pop(), left[0], path) if is_weighted else 1.0
        yield Rule(left, _symbols(body, path), probability, path, line), is_weighted


def _symbols(tokens: list[_Token], path: Path | None) -> tuple[Symbol, ...]:
    symbols: list[Symbol] = []
    for token in tokens:
        if token.kind == "name":
            symbols.append(Symbol(token.text))
        elif token.kind == "words":
            # Text is split at spaces, so 'new york' can only match as two words.
            symbols += word_symbols(token.text[1:-1].split())
        elif token.kind != "empty":
            remedy = "Write one rule to a line, and a probability last in its alternative."
            raise _error(f"{token.text} is out of place", token, path, remedy)
    return tuple(symbols)


def _probability(token: _Token, head: Symbol, path: Path | None) -> float:
    above, slash, below = token.text[1:-1].partition("/")
    with suppress(ValueError, ZeroDivisionError):
        if 0 <= (probability := float(above) / float(below if slash else 1)) <= 1:
            return probability
    remedy = "Write a number from 0 to 1 with a decimal point, such as [0.25]."
    raise _error(f"{token.text} in a rule of {head} is not a probability", token, path, remedy)


def _error(cause: str, token: _Token, path: Path | None, remedy: str = _RULE_SHAPE) -> AsrlmError:
    return AsrlmError(cause, path=path, line=token.line, remedy=remedy)
