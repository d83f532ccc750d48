"""Cuts words into the pieces that an n-gram counts: characters, or a tokeniser's subwords."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from asrlm.text.case import composed
from asrlm.text.error_units import has_unspaced

UNKNOWN = "<unk>"
WORD_START = "\N{LOWER ONE EIGHTH BLOCK}"  # SentencePiece's mark for the space before a word
SEPARATORS = ("|", "<space>", WORD_START, "<sp>", "_")  # ours is the first
FIRST_ID = 100  # NeMo writes piece i as chr(i + 100)
ANCHOR = "a"  # a word is cut after this one, since a sentence's first may be cut otherwise
STRAYS = 0.05


class Cutter(Protocol):
    @property
    def unit(self) -> str: ...

    def cut(self, words: Sequence[str], opening: bool) -> list[list[str]]:
        """The pieces of each word, at the start of a sentence or after another word."""

    def text_of(self, piece: str) -> str:
        """What it spells, after a space if it starts a word; empty if it is no whole characters."""

    def record(self) -> bytes:
        """All that a model's file needs to make it again."""


@dataclass(frozen=True)
class Characters:
    """`red fox` is `r e d | f o x`. Scripts that have no spaces get no separator either."""

    separator: str | None = SEPARATORS[0]
    unit = "char"

    @staticmethod
    def of_model(pieces: Collection[str]) -> "Characters":
        return Characters(next((piece for piece in SEPARATORS if piece in pieces), None))

    def cut(self, words: Sequence[str], opening: bool) -> list[list[str]]:
        before = [self.separator] if self.separator and not opening else []
        return [
            before * (not has_unspaced(word[0]))
            + ([word] if word == UNKNOWN else [*composed(word)])
            for word in words
        ]

    def text_of(self, piece: str) -> str:
        return " " if piece == self.separator else piece * (len(piece) == 1)

    def record(self) -> bytes:
        return b"char"


class Tokenizer(NamedTuple):
    source: bytes  # its file
    pieces: Sequence[str]  # by id, with no spaces in them
    texts: Sequence[str]  # by id, as `Cutter.text_of` gives them
    encode: Callable[[list[str]], list[list[int]]]


@dataclass(frozen=True)
class Subwords:
    tokenizer: Tokenizer
    by_id: bool = False  # pieces have NeMo's names
    unit = "subword"

    @staticmethod
    def of_model(tokenizer: Tokenizer, pieces: Collection[str]) -> "Subwords":
        ids = range(FIRST_ID, FIRST_ID + len(tokenizer.pieces))
        are_ids = all(len(piece) == 1 and ord(piece) in ids for piece in pieces)
        return Subwords(tokenizer, are_ids)

    @cached_property
    def names(self) -> Sequence[str]:
        pieces = self.tokenizer.pieces
        return [chr(FIRST_ID + n) for n in range(len(pieces))] if self.by_id else pieces

    def cut(self, words: Sequence[str], opening: bool) -> list[list[str]]:
        """Text is put in the tokeniser's letter case, if that has only one."""
        texts = [self._case(composed(word)) for word in words]
        before = "" if opening else f"{self._case(ANCHOR)} "
        anchor, *rows = self.tokenizer.encode([before.strip(), *(before + t for t in texts)])
        return [[self.names[piece] for piece in row[len(anchor) :]] for row in rows]

    def text_of(self, piece: str) -> str:
        return self._texts.get(piece, "")

    def record(self) -> bytes:
        return (b"ids\n" if self.by_id else b"pieces\n") + self.tokenizer.source

    @cached_property
    def _texts(self) -> dict[str, str]:
        return dict(zip(self.names, self.tokenizer.texts, strict=True))

    @cached_property
    def _case(self) -> Callable[[str], str]:
        return one_case(self.tokenizer.texts, strays=0) or str


def one_case(texts: Collection[str], strays: float = STRAYS) -> Callable[[str], str] | None:
    """What puts text into the letter case of these pieces, if all but a few have the same."""
    capitals = sum(text != text.lower() for text in texts)
    small = sum(text != text.upper() and text != "ß" for text in texts)
    if small and capitals <= strays * small:
        return str.lower
    return str.upper if capitals and small <= strays * capitals else None


def is_piece(word: str) -> bool:
    """Whether it has a tokeniser's mark of a word's start or of its going on."""
    return word.startswith((WORD_START, "##", "Ġ")) or word.endswith("@@")
