"""Raw prose, cut into sentences of plain words as a recogniser would write them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from asrlm.core.errors import StrPath, choose
from asrlm.core.notes import note
from asrlm.formats.files import UTF8, read_lines

CASES: dict[str, Callable[[str], str]] = {"lower": str.lower, "upper": str.upper, "keep": str}

# A full stop after these never ends a sentence...
TITLES = re.compile(
    "mr|mrs|ms|messrs|mme|mlle|dr|prof|rev|hon|st|mt|capt|col|gen|lt|sgt|gov|sen|vs|cf|e\\.g|i\\.e",
    re.IGNORECASE,
)
# ...and after these only when a capital follows, not a number or a small letter.
SHORT_FORMS = re.compile(
    r"etc|jr|sr|inc|ltd|co|no|nos|vol|fig|ch|p|pp|viz|approx|dept|ave|"
    r"jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|(\w\.)+\w",
    re.IGNORECASE,
)
CLOSERS = "\"')]_*\u201d\u00bb"
OPENERS = "\"'([_*\u201c\u00ab\u00bf\u00a1"
ENDERS = ".!?\u2026\u0964\u061f"
UNSPACED_ENDER = re.compile("([\u3002\uff01\uff1f])")  # Chinese and Japanese put no space after

# Punctuation stays only as an apostrophe inside a word, or as a point inside a number.
STRAY_MARK = re.compile(r"(?<![^ '.])'|'(?![^ '.])|(?<!\d)\.|\.(?!\d)")
THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}\b)")
APOSTROPHES = str.maketrans(dict.fromkeys("\u2019\u2018\u02bc\u00b4`", "'"))  # as people type them
LONGEST_SENTENCE = 400  # words; past it, the text has probably no full stops


def read_prose(
    path: StrPath, *, case: str = "lower", by_line: bool = False, encoding: str = UTF8
) -> Iterator[str]:
    """A blank line ends a sentence; a single line break does so only `by_line`."""
    set_case = CASES[choose(case, CASES, "case")]
    for sentence in _split(_tokens(read_lines(path, encoding=encoding), by_line)):
        if not by_line and sentence.count(" ") >= LONGEST_SENTENCE:
            note(
                f"{path}: a sentence has over {LONGEST_SENTENCE} words. If each line is a "
                "sentence already, add --by-line"
            )
        if words := strip_punctuation(sentence):
            yield set_case(words)


def _tokens(lines: Iterable[tuple[int, str]], by_line: bool) -> Iterator[str]:
    """Runs of characters between spaces; an empty one marks a certain end."""
    previous = 0
    for number, line in lines:
        if by_line or number > previous + 1:
            yield ""
        previous = number
        line = unicodedata.normalize("NFC", line).translate(APOSTROPHES)
        for piece in UNSPACED_ENDER.split(line):
            yield from [""] if UNSPACED_ENDER.fullmatch(piece) else piece.split()
    yield ""


def _split(tokens: Iterable[str]) -> Iterator[str]:
    sentence: list[str] = []
    for token in tokens:
        if sentence and (not token or _ends_sentence(sentence[-1], token)):
            yield " ".join(sentence)
            sentence = []
        if token:
            sentence.append(token)


def _ends_sentence(token: str, following: str) -> bool:
    bare = token.rstrip(CLOSERS)
    if not bare or bare[-1] not in ENDERS:
        return False
    first = following.lstrip(OPENERS)[:1]
    if bare != token or bare.endswith(("..", "\u2026")):  # "Who?" she asked. Well... maybe.
        return not first.islower()
    if bare[-1] != ".":
        return True
    word = re.split(r"[^\w.]", bare[:-1])[-1].lstrip("_")
    is_initial = len(word) == 1 and word.isupper() and word != "I"
    if is_initial or TITLES.fullmatch(word):
        return False
    return first.isupper() if SHORT_FORMS.fullmatch(word) else True


def strip_punctuation(sentence: str) -> str:
    spaced = "".join(map(_kept_form, THOUSANDS_COMMA.sub("", sentence)))
    return " ".join(STRAY_MARK.sub(" ", spaced).split())


@cache
def _kept_form(character: str) -> str:
    character = character.translate(APOSTROPHES)
    category = unicodedata.category(character)
    if category == "Cf":  # invisible, as a soft hyphen is
        return ""
    return character if category[0] in "LMN" or character in "'." else " "
