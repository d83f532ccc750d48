"""One file of the Java Speech Grammar Format, as context-free rules with unresolved names.

Groups, optionals and repeats become helper nonterminals, named `rule<1>`, `rule<2>` and so on:

    [x]  H -> x | nothing        x*  H -> H x | nothing        x+  H -> H x | x

Each of those two choices has probability 1/2.
"""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from asrlm.core.errors import AsrlmError, quote
from asrlm.core.models.grammar import Rule, Symbol, word_symbols

MAX_NESTING = 100
NULL, VOID = "NULL", "VOID"

_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/|\#JSGF[^;\n]*;?) | (?P<name><\s*[^<>\s]+\s*>)
      | (?P<tag>\{(?:\\.|[^\\}])*\}) | (?P<quoted>"(?:\\.|[^\\"\n])*")
      | (?P<weight>/[^/*\n][^/\n]*/) | (?P<mark>[;=|*+()\[\]])
      | (?P<word>[^\s;=|*+()\[\]<>{}/"“”]+) | (?P<stray>\S+)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
# Legal in a word, but more likely a habit from another notation.
_HABITS = {
    re.compile(r"#.*"): "A comment starts with //.",
    re.compile(r".*\?"): "An optional part stands in [brackets].",
    re.compile(r".*,"): "Alternatives are parted by |.",
    re.compile(r"'.+'"): 'Words need no quotes, or else "double" ones.',
}


class Token(NamedTuple):
    kind: str  # a mark is its own kind
    text: str
    line: int

    @property
    def name(self) -> str:
        return self.text[1:-1].strip()


@dataclass
class Definition:
    """A rule of the file: its own alternatives, then those of its helpers."""

    name: str
    is_public: bool
    rules: list[Rule] = field(default_factory=list)
    references: list[Token] = field(default_factory=list)
    helpers: list[Symbol] = field(default_factory=list)
    has_weights: bool = False


class JsgfFile:
    def __init__(self, text: str, path: Path) -> None:
        self.path, self.name = path, path.name.split(".")[0]
        self.imports: list[Token] = []
        self.definitions: dict[str, Definition] = {}
        self._tokens = list(self._tokenise(text))[::-1]
        while self._next.kind != "end":
            self._statement()

    def error(self, cause: str, token: Token, remedy: str) -> AsrlmError:
        return AsrlmError(cause, path=self.path, line=token.line, remedy=remedy)

    def _tokenise(self, text: str) -> Iterator[Token]:
        line, position = 1, 0
        for match in _TOKEN.finditer(text):
            line, position = line + text.count("\n", position, match.start()), match.start()
            kind = match.group() if match.lastgroup == "mark" else str(match.lastgroup)
            token = Token(kind, match.group(), line)
            if kind == "stray":
                remedy = 'Close each <name>, {tag}, /weight/, /* comment */ and "straight quote".'
                raise self.error(f"cannot read {quote(token.text)}", token, remedy)
            for habit, advice in _HABITS.items():
                if kind == "word" and habit.fullmatch(token.text):
                    cause = f"{quote(token.text)} would be a word, with its punctuation"
                    remedy = f'{advice} If it is a word, write "{token.text}".'
                    raise self.error(cause, token, remedy)
            if kind not in ("comment", "tag"):
                yield token
        yield Token("end", "", line)

    @property
    def _next(self) -> Token:
        return self._tokens[-1]

    def _take(self, kind: str, text: str | None = None) -> Token | None:
        matches = self._next.kind == kind and text in (None, self._next.text)
        return self._tokens.pop() if matches else None

    def _expect(self, kind: str, wanted: str) -> Token:
        if token := self._take(kind):
            return token
        found = quote(self._next.text) if self._next.text else "the end of the file"
        remedy = "Write a rule as <name> = words | <other> [optional]; and end each with a ;"
        raise self.error(f"expected {wanted}, but found {found}", self._next, remedy)

    def _statement(self) -> None:
        if self._take("word", "grammar"):
            self.name = self._expect("word", "the grammar's name").text
            self._expect(";", "; after the grammar's name")
        elif self._take("word", "import"):
            self.imports.append(self._expect("name", "<grammar.rule> after import"))
            self._expect(";", f"; after {self.imports[-1].text}")
        else:
            is_public = self._take("word", "public") is not None
            head = self._expect("name", "a rule's <name>")
            if head.name in self.definitions or head.name in (NULL, VOID):
                remedy = "Give this rule another name, or join the two with |."
                raise self.error(f"{head.text} is defined already", head, remedy)
            self._current = self.definitions[head.name] = Definition(head.name, is_public)
            self._expect("=", f"= after {head.text}")
            self._current.rules[:0] = self._alternatives(Symbol(head.name), 0)
            self._expect(";", f"; at the end of {head.text}")

    def _alternatives(self, head: Symbol, depth: int, share: float = 1.0) -> list[Rule]:
        first, place = self._next, f"<{self._current.name}>"
        if depth > MAX_NESTING:
            cause = f"{place} nests more than {MAX_NESTING} brackets"
            raise self.error(cause, first, "Move inner parts to rules of their own.")
        choices: list[tuple[float | None, int, tuple[Symbol, ...]]] = []
        while not choices or self._take("|"):
            choices.append((self._weight(), self._next.line, self._sequence(depth)))
        given = [weight for weight, _, _ in choices if weight is not None]
        if given and (len(given) < len(choices) or not any(given)):
            fault = "only some have a weight" if any(given) else "none has a weight above 0"
            remedy = "Start each of them with a weight such as /2/, or none of them."
            raise self.error(f"among the alternatives in {place}, {fault}", first, remedy)
        self._current.has_weights |= bool(given)
        weights = given or [1.0] * len(choices)
        total = sum(weights)
        return [
            Rule((head,), right, share * weight / total, self.path, line)
            for weight, (_, line, right) in zip(weights, choices, strict=True)
        ]

    def _weight(self) -> float | None:
        if not (token := self._take("weight")):
            return None
        with suppress(ValueError):
            if 0 <= (weight := float(token.name.rstrip("fF"))) < math.inf:  # Java writes 8f
                return weight
        cause = f"{token.text} in <{self._current.name}> is not a weight"
        raise self.error(cause, token, "Write a number of 0 or more, such as /2.5/.")

    def _sequence(self, depth: int) -> tuple[Symbol, ...]:
        symbols = list(self._item(depth))
        while self._next.kind in ("word", "quoted", "name", "(", "["):
            symbols += self._item(depth)
        return tuple(symbols)

    def _item(self, depth: int) -> tuple[Symbol, ...]:
        symbols = self._atom(depth)
        while repeat := self._take("*") or self._take("+"):
            helper = self._new_helper()
            for right in ((helper, *symbols), symbols if repeat.kind == "+" else ()):
                self._current.rules.append(Rule((helper,), right, 0.5, self.path, repeat.line))
            symbols = (helper,)
        return symbols

    def _atom(self, depth: int) -> tuple[Symbol, ...]:
        place = f"<{self._current.name}>"
        if token := self._take("name"):
            if token.name == NULL:
                return ()
            self._current.references.append(token)
            return (Symbol(token.name),)
        if token := self._take("quoted"):
            return word_symbols(re.sub(r"\\(.)", r"\1", token.text[1:-1]).split())
        if token := self._take("(") or self._take("["):
            helper, is_optional = self._new_helper(), token.kind == "["
            rules = self._alternatives(helper, depth + 1, 0.5 if is_optional else 1.0)
            if is_optional:
                rules.append(Rule((helper,), (), 0.5, self.path, token.line))
            self._current.rules += rules
            closing = "]" if is_optional else ")"
            self._expect(closing, f"{closing} for the {token.text} of line {token.line} in {place}")
            return (helper,)
        word = self._expect("word", f"a word, a <rule> or a bracket in {place}")
        return word_symbols([word.text])

    def _new_helper(self) -> Symbol:
        helpers = self._current.helpers
        helpers.append(Symbol(f"{self._current.name}<{len(helpers) + 1}>"))
        return helpers[-1]
