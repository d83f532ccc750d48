"""Grammars as their files state them: rewriting rules over words and nonterminals."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple


class Symbol(NamedTuple):
    """A word or a nonterminal. The two may share a spelling."""

    name: str
    is_word: bool = False

    def __str__(self) -> str:
        if not self.is_word:
            return self.name
        return f'"{self.name}"' if "'" in self.name else f"'{self.name}'"


@dataclass(frozen=True)
class Rule:
    """`left -> right`. In a plain grammar every probability is 1."""

    left: tuple[Symbol, ...]
    right: tuple[Symbol, ...]
    probability: float = 1.0
    path: Path | None = field(default=None, compare=False)
    line: int | None = field(default=None, compare=False)

    @property
    def is_context_free(self) -> bool:
        return len(self.left) == 1

    @property
    def head(self) -> Symbol:
        """The nonterminal that a context-free rule rewrites."""
        return self.left[0]

    def __str__(self) -> str:
        return " ".join([*map(str, self.left), "->", *map(str, self.right)])


@dataclass(frozen=True)
class Grammar:
    """`helpers` are nonterminals that a reader made up, and that trees leave out."""

    start: Symbol
    rules: tuple[Rule, ...]
    is_probabilistic: bool
    helpers: frozenset[Symbol] = frozenset()
    path: Path | None = field(default=None, compare=False)

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        """The start, then every other symbol in order of first use."""
        used = (symbol for rule in self.rules for symbol in rule.left + rule.right)
        return tuple(dict.fromkeys([self.start, *used]))

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(symbol.name for symbol in self.symbols if symbol.is_word)

    @cached_property
    def alternatives(self) -> dict[Symbol, list[Rule]]:
        """The context-free rules of each nonterminal that has any."""
        rules: dict[Symbol, list[Rule]] = {}
        for rule in self.rules:
            if rule.is_context_free:
                rules.setdefault(rule.head, []).append(rule)
        return rules


@dataclass(frozen=True)
class Tree:
    """A parse. Its children are words and smaller trees."""

    label: str
    children: tuple["Tree | str", ...]

    def __str__(self) -> str:
        """The bracketed form, `(S (NP i) (VP ran))`."""
        pieces = []
        pending: list[Tree | str] = [self]
        while pending:
            part = pending.pop()
            if isinstance(part, str):
                pieces.append(part)
                continue
            pieces.append(f"({part.label}")
            pending.append(")")
            for child in reversed(part.children):
                pending += [child, " "]
        return "".join(pieces)


def word_symbols(words: Iterable[str]) -> tuple[Symbol, ...]:
    return tuple(Symbol(word, is_word=True) for word in words)
