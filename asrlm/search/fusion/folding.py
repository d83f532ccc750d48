"""Turns the bytes that labels spell into those that a feature compares, one byte at a time.

A letter may span two labels, so its first bytes are held back until the rest come.
"""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Bytes, Integers, offsets_of

BYTES = 256
# Beyond these are only rare ideographs, which have no case, and characters for private use.
CHARACTERS = (range(0xD800), range(0xE000, 0x20000), range(0x2F800, 0x2FA20))


class Folding(NamedTuple):
    """A transducer. The move `BYTES * state + byte` gives `keys[offsets[move]:offsets[move + 1]]`,
    and leads to the state `holds[move]`. In state 0 nothing is held."""

    offsets: Integers
    keys: Bytes
    holds: Integers
    marks: Bytes  # by byte: whether it is punctuation, which a feature may read past

    @staticmethod
    def of(labels: Sequence[bytes], comparable: Callable[[str], str] = str) -> "Folding":
        has_marks = is_punctuated(labels)
        forms = {}
        for character in _characters(labels):
            form = comparable(character)
            if has_marks and not form.isascii() and is_mark(character):
                form = " "
            if form != character:
                forms[character.encode()] = form.encode()
        beginnings = {code[:size] for code in forms for size in range(len(code))} | {b""}
        states = {held: state for state, held in enumerate(sorted(beginnings))}
        moves = [held + bytes([byte]) for held in states for byte in range(BYTES)]
        keys = [b"" if move in states else forms.get(move, move) for move in moves]
        marks = [has_marks and byte < 0x80 and is_mark(chr(byte)) for byte in range(BYTES)]
        return Folding(
            offsets_of(list(map(len, keys))),
            np.frombuffer(b"".join(keys), np.uint8),
            np.array([states.get(move, 0) for move in moves], np.int32),
            np.array(marks, np.uint8),
        )


def is_punctuated(labels: Sequence[bytes]) -> bool:
    """Labels with no comma or full stop write plain words, whose marks are letters."""
    return any(b"," in label or b"." in label for label in labels)


def is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "P"


def _characters(labels: Sequence[bytes]) -> Iterable[str]:
    """All that the labels can spell."""
    try:
        return set(b" ".join(labels).decode())
    except UnicodeDecodeError:  # some are parts of characters
        return (chr(code) for codes in CHARACTERS for code in codes)
