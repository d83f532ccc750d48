"""Conventions of spelling that one text may follow and another not, such as punctuation."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats
from asrlm.core.errors import list_some
from asrlm.core.sentences.corpus import Corpus
from asrlm.text.case import CURLY_APOSTROPHES
from asrlm.text.pieces import is_piece

LOPSIDED = 10  # a trait is a mismatch when one side has this many times the other's share
TAG = re.compile(r"<.*>|\[.*\]|![A-Z_]+|\+\+.*\+\+|%[A-Za-z]+|\(\w+-?\)")


class Trait(NamedTuple):
    check: str
    name: str
    share: float  # of the words, from which on it matters
    holds_for: Callable[[str], bool]
    remedy: str


def _is_punctuated(word: str) -> bool:
    """Apostrophes and hyphens belong to words."""
    edges = {word[0], word[-1]} - set("'-_" + CURLY_APOSTROPHES)
    return not is_piece(word) and any(unicodedata.category(c)[0] == "P" for c in edges)


TRAITS = (
    Trait(
        "subwords",
        "subword pieces",
        0.02,
        is_piece,
        "Join the pieces with the tokeniser that cut them, so that all sides have whole words.",
    ),
    Trait(
        "punctuation",
        "punctuated words",
        0.02,
        _is_punctuated,
        "Remove the punctuation from that side. `asrlm prepare` does so for training text, and "
        "`--normalise punctuation` for scoring.",
    ),
    Trait(
        "digits",
        "words with digits",
        0.003,
        lambda word: any(map(str.isdigit, word)),
        "Write numbers the same way on every side: all in digits, or all spelled out. Turn any "
        "word ids into words.",
    ),
)


class WordShares(NamedTuple):
    """Distinct words, and the share of running text that each has."""

    name: str
    words: Sequence[str]
    shares: Floats

    @staticmethod
    def of(name: str, text: Corpus) -> "WordShares":
        counts = np.bincount(text.ids, minlength=len(text.words))
        return WordShares(name, text.words, counts / max(len(text.ids), 1))

    def having(self, holds_for: Callable[[str], bool]) -> tuple[float, list[str]]:
        """The share of such words, and the commonest of them."""
        flags: Flags = np.array([holds_for(word) for word in self.words], np.bool_)
        rows = np.flatnonzero(flags & (self.shares > 0))
        commonest = rows[np.argsort(-self.shares[rows], kind="stable")[:10]]
        return float(self.shares[rows].sum()), [self.words[row] for row in commonest.tolist()]


class Difference(NamedTuple):
    trait: Trait
    share: float  # on the side that has the trait
    text: str


def differences(one: WordShares, other: WordShares) -> Iterator[Difference]:
    """The traits that are common on one side and rare on the other."""
    one, other = map(_only_odd_words, (one, other))
    for trait in TRAITS:
        measured = [(*side.having(trait.holds_for), side.name) for side in (one, other)]
        (low, _, lacking), (high, examples, having) = sorted(measured)
        if high > trait.share and high > LOPSIDED * low:
            text = (
                f"{trait.name}, such as {list_some(examples[:3])}, make up "
                f"{high:.1%} of {having}, but {low:.1%} of {lacking}"
            )
            yield Difference(trait, high, text)


def _only_odd_words(side: WordShares) -> WordShares:
    """Plain letters have no trait, and a tag is no word."""
    rows = [
        row
        for row, word in enumerate(side.words)
        if not (word.isascii() and word.isalpha()) and not TAG.fullmatch(word)
    ]
    return WordShares(side.name, [side.words[row] for row in rows], side.shares[rows])
