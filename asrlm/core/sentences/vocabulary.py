"""A model's words, and the rule by which other text finds them."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import filterfalse
from typing import NamedTuple, overload

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.errors import quote
from asrlm.core.notes import note
from asrlm.text.case import composed, fold, letters_exactly, letters_in_any_case

UNKNOWN, START, END = MARKERS = ("<unk>", "<s>", "</s>")
UNKNOWN_ID, START_ID, END_ID = range(3)
PRONOUN_I = ("I", "I'm", "I'd", "I'll", "I've")  # often the only capitals of lower-case text


def canonical(word: str) -> str:
    """Markers are the same in any case: `<UNK>` is `<unk>`."""
    return word.lower() if word[:1] == "<" and word.lower() in MARKERS else word


def _is_tag(word: str) -> bool:
    """Tags such as `<noise>`, `[laughter]` and `!SIL` do not follow a vocabulary's letter case."""
    return word[0] in "<[!"


class _OneCase(NamedTuple):
    respell: Callable[[str], str]  # into that case
    strays: list[str]  # the few words in another


def _one_case_of(words: Sequence[str]) -> _OneCase | None:
    """Strays are 1% of the words at most or, in a small vocabulary, up to three and 5%."""
    for respell, fits in ((str.lower, str.islower), (str.upper, str.isupper)):
        others = list(filterfalse(fits, words))
        fitting = len(words) - len(others)
        strays = [
            word
            for word in others  # ß has no capital in most upper-case text
            if not _is_tag(word) and respell(letters := word.replace("ß", "")) != letters
        ]
        counted = sum(composed(word) not in PRONOUN_I for word in strays)
        size = fitting + counted
        if not strays or (fitting and counted <= max(size // 100, min(size // 20, 3))):
            return _OneCase(respell, strays)
    return None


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
        first, *others = sorted(vocabularies, key=lambda own: own._one_case is not None)
        words = [word for word in first if word not in first._twins]
        for other in others:
            new = [word for word in other if word not in first and word not in other._twins]
            key = fold if other._one_case else composed
            known = set(map(key, words)) if new else set()
            new = [word for word in new if key(word) not in known]
            if first._one_case:
                new = [word if _is_tag(word) else first._one_case.respell(word) for word in new]
            words += new
        union = Vocabulary(words)
        if not first._one_case:
            union._one_case = None  # however few its capitals are among the others' words
        return union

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
        """The id of a word or marker, or that of `<unk>`."""
        found = self._ids.get(word)
        if found is None:
            return self._id_of_other_spelling(word)
        return self._twins.get(word, found)

    def word_id(self, word: str) -> int:
        """The same for running text, in which `<s>` and `</s>` are no words."""
        found = self.id(word)
        return found if found > END_ID else UNKNOWN_ID

    def encode(self, words: Sequence[str]) -> Integers:
        """The `word_id` of each."""
        ids = np.fromiter(map(self.id, words), np.int32, len(words))
        ids[ids <= END_ID] = UNKNOWN_ID
        return ids

    @property
    def comparable(self) -> Callable[[str], str]:
        """The form in which spellings that `id` takes for one word are equal, letter by letter."""
        return letters_in_any_case if self._one_case else letters_exactly

    @cached_property
    def digest(self) -> str:
        """Equal for the same words in any order and letter case."""
        words = sorted(fold("\n".join(self._words)).split("\n"))
        return hashlib.sha256("\n".join(words).encode()).hexdigest()

    def _id_of_other_spelling(self, word: str) -> int:
        if not self._one_case:
            return self._plain_ids.get(composed(canonical(word)), UNKNOWN_ID)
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
    def _one_case(self) -> _OneCase | None:
        return _one_case_of(self._words[len(MARKERS) :])

    @cached_property
    def _twins(self) -> dict[str, int]:
        """The id that a stray stands for, if it is another word's: `I` reads as `i`."""
        strays = self._one_case.strays if self._one_case else []
        found = {word: self._folded_ids[fold(word)] for word in strays}
        return {word: index for word, index in found.items() if index != self._ids[word]}

    @cached_property
    def _folded_ids(self) -> dict[str, int]:
        """Of words that fold alike, the first serves that is no stray."""
        strays = set(self._one_case.strays if self._one_case else [])
        words = sorted(self._words, key=strays.__contains__)
        return {fold(word): self._ids[word] for word in reversed(words)}

    @cached_property
    def _plain_ids(self) -> dict[str, int]:
        return {composed(word): index for word, index in reversed(self._ids.items())}
