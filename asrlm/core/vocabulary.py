"""A model's words, and the rule by which other text finds them."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import overload

import numpy as np

from asrlm.core.arrays import Integers
from asrlm.core.errors import quote
from asrlm.core.notes import note

UNKNOWN, START, END = MARKERS = ("<unk>", "<s>", "</s>")
UNKNOWN_ID, START_ID, END_ID = range(3)


def fold(word: str) -> str:
    """The form in which words are equal whatever their letter case and Unicode composition."""
    return unicodedata.normalize("NFC", word.casefold())


def canonical(word: str) -> str:
    """Markers are the same in any case: `<UNK>` is `<unk>`."""
    return word.lower() if word[:1] == "<" and word.lower() in MARKERS else word


def _is_tag(word: str) -> bool:
    """Tags such as `<noise>`, `[laughter]` and `!SIL` do not follow a vocabulary's letter case."""
    return word[0] in "<[!"


class Vocabulary(Sequence[str]):
    """`<unk>`, `<s>` and `</s>`, then the words in the order given. A word's id is its place."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = list(dict.fromkeys([*MARKERS, *words]))
        self._ids = dict(zip(self._words, range(len(self._words)), strict=True))
        self._noted_case = False

    @staticmethod
    def union(vocabularies: Sequence["Vocabulary"]) -> "Vocabulary":
        """Every word of any of them. One that has one letter case, and so reads any, adds no
        second spelling of a word; if all have one, the union has that of the first."""
        first, *others = sorted(vocabularies, key=lambda vocabulary: vocabulary._has_one_case)
        words = list(first)
        in_capitals = any(word.isupper() for word in words if not _is_tag(word))
        respell = (str.upper if in_capitals else str.lower) if first._has_one_case else str
        for other in others:
            new = [word for word in other if word not in first]
            if new and other._has_one_case:
                known = set(map(fold, words))
                new = [w if _is_tag(w) else respell(w) for w in new if fold(w) not in known]
            words += new
        return Vocabulary(words)

    def __len__(self) -> int:
        return len(self._words)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        return self._words[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __contains__(self, word: object) -> bool:
        return word in self._ids

    def __repr__(self) -> str:
        return f"Vocabulary({len(self):,} words)"

    def id(self, word: str) -> int:
        """The id of a word of running text, or that of `<unk>`. `<s>` and `</s>` are no words."""
        found = self._ids.get(word)
        if found is None:
            found = self._id_of_other_spelling(word)
        return found if found > END_ID else UNKNOWN_ID

    def encode(self, words: Sequence[str]) -> Integers:
        return np.fromiter(map(self.id, words), np.int32, len(words))

    def comparable(self, text: str) -> str:
        """The form in which spellings that `id` takes for one word are equal, letter by letter."""
        return unicodedata.normalize("NFD", text.casefold() if self._has_one_case else text)

    def _id_of_other_spelling(self, word: str) -> int:
        if not self._has_one_case:
            return self._composed_ids.get(unicodedata.normalize("NFC", word), UNKNOWN_ID)
        found = self._folded_ids.get(fold(word), UNKNOWN_ID)
        in_other_case = found > END_ID and word.islower() != self._words[found].islower()
        if in_other_case and not self._noted_case:
            self._noted_case = True
            note(
                "the model has one letter case, so it reads any case: "
                f"{quote(word)} is {quote(self._words[found])}"
            )
        return found

    @cached_property
    def _has_one_case(self) -> bool:
        letters = "".join(word for word in self._words if not _is_tag(word))
        letters = letters.replace("ß", "")  # which has no capital in most upper-case text
        return letters in (letters.lower(), letters.upper())

    @cached_property
    def _folded_ids(self) -> dict[str, int]:
        return {fold(word): index for word, index in reversed(self._ids.items())}

    @cached_property
    def _composed_ids(self) -> dict[str, int]:
        return {unicodedata.normalize("NFC", word): index for word, index in self._ids.items()}
