"""What one error is: a word, a character, or a character only where a script has no spaces."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from asrlm.text.case import composed

if TYPE_CHECKING:
    import regex

# Line_Break=SA is Thai, Lao, Khmer, Burmese and their like. The ranges are CJK marks.
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Yi}\p{Tibetan}\p{Line_Break=SA}"
    "\u3001-\u303f\u30fb\u30fc\uff70\uff9e\uff9f"
)
FIRST_UNSPACED = "\N{THAI CHARACTER KO KAI}"


@cache
def _unspaced() -> "regex.Pattern[str]":
    import regex  # plain text never waits for this import

    return regex.compile(rf"([{UNSPACED}]\p{{Variation_Selector}}?)")


def has_unspaced(text: str) -> bool:
    """Whether it has a character of a script that puts no spaces between words."""
    return not text.isascii() and max(text) >= FIRST_UNSPACED and bool(_unspaced().search(text))


def characters(word: str) -> list[str]:
    return list(composed(word))


def mixed_units(word: str) -> list[str]:
    """`我用iPhone` is `我`, `用` and `iPhone`."""
    return list(filter(None, _unspaced().split(composed(word)))) if has_unspaced(word) else [word]


ERROR_UNITS: dict[str, Callable[[str], list[str]]] = {
    "word": lambda word: [word],
    "char": characters,
    "mixed": mixed_units,
}
