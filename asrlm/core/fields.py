"""Splits UTF-8 bytes into fields and numbers the distinct ones, with no string per field."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asrlm.core.arrays import Bytes, Integers
from asrlm.core.kernels import kernel

NEWLINE, SPACE = ord("\n"), ord(" ")
NOT_LISTED = -1
HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio
BYTE_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)


class Fields(NamedTuple):
    """Field i is `data[starts[i]:ends[i]]`; line j has the fields `lines[j]:lines[j + 1]`."""

    data: Bytes
    starts: Integers
    ends: Integers
    lines: Integers


class SpellingTable(NamedTuple):
    """An open-addressing hash table. Spelling i is `letters[bounds[i]:bounds[i + 1]]`, less the
    newline that ends it, and `heads[i]` holds its first eight bytes: for most words, all."""

    slots: Integers
    heads: Integers
    bounds: Integers
    letters: Bytes


def split_fields(text: bytes) -> Fields:
    """Split whole lines, each ending in a newline, at spaces and ASCII control characters."""
    data = np.frombuffer(text, np.uint8)
    starts, ends, lines = _split(data, np.flatnonzero(data <= SPACE))
    return Fields(data, starts, ends, lines)


def number_fields(data: Bytes, starts: Integers, ends: Integers) -> tuple[Integers, list[str]]:
    """An id for each field, and the distinct fields in order of first appearance."""
    table = _empty_table(len(starts), len(data))
    ids = _find(table, data, _in_eights(data), starts, ends, True)
    letters = table.letters[: table.bounds[ids.max(initial=-1) + 1]]
    return ids, letters.tobytes().decode().split("\n")[:-1]


def spelling_table(words: Sequence[str]) -> SpellingTable:
    """A table of distinct words for `look_up_fields`, which threads may share."""
    data, starts, ends, _ = split_fields("".join(f"{word}\n" for word in words).encode())
    table = _empty_table(2 * len(starts), len(data))
    _find(table, data, _in_eights(data), starts, ends, True)
    return table


def look_up_fields(table: SpellingTable, data: Bytes, starts: Integers, ends: Integers) -> Integers:
    """Each field's place among the table's words, or NOT_LISTED."""
    return _find(table, data, _in_eights(data), starts, ends, False)


def _empty_table(words: int, letters: int) -> SpellingTable:
    slots = np.full(1 << words.bit_length(), NOT_LISTED, np.int32)
    heads, bounds = np.empty(words, np.uint64), np.zeros(words + 1, np.int64)
    return SpellingTable(slots, heads, bounds, np.empty(letters + 1, np.uint8))


def _in_eights(data: Bytes) -> Integers:
    """The same bytes as 64-bit numbers, with room to read eight from any place."""
    return np.pad(data, (0, 16 - len(data) % 8)).view("<u8")


@kernel
def _split(data: Bytes, gaps: Integers) -> tuple[Integers, Integers, Integers]:
    starts, ends = np.empty(len(gaps) + 1, np.int64), np.empty(len(gaps) + 1, np.int64)
    lines = np.zeros(len(gaps) + 2, np.int64)
    start = field = line = 0
    for gap in gaps:  # with no branch to mispredict: an empty field is simply overwritten
        starts[field], ends[field] = start, gap
        field += gap > start
        lines[line + 1] = field
        line += data[gap] == NEWLINE
        start = gap + 1
    return starts[:field], ends[:field], lines[: line + 1].copy()


@kernel
def _find(
    table: SpellingTable, data: Bytes, eights: Integers, starts: Integers, ends: Integers, add: bool
) -> Integers:
    """With `add`, the table starts empty and takes in each new spelling."""
    slots, heads, bounds, letters = table
    ids, size = np.empty(len(starts), np.int32), 0
    for field in range(len(starts)):
        start, length = starts[field], ends[field] - starts[field]
        first, shift = np.uint64(start >> 3), np.uint64(8 * (start & 7))
        following = eights[first + np.uint64(1)] << np.uint64(1) << (np.uint64(63) - shift)
        head = (eights[first] >> shift | following) & BYTE_MASKS[min(length, 8)]
        digest = head * HASH_FACTOR
        for at in range(8, length):
            digest = (digest ^ (digest >> np.uint64(29)) ^ data[start + at]) * HASH_FACTOR
        slot = np.int64((digest >> np.uint64(32)) * np.uint64(len(slots)) >> np.uint64(32))
        while slots[slot] != NOT_LISTED:
            found = slots[slot]
            same = heads[found] == head  # no field holds a zero byte, so a short one ends in `head`
            if same and length >= 8:
                same = bounds[found + 1] - bounds[found] == length + 1
                for at in range(8, length if same else 0):
                    same &= letters[bounds[found] + at] == data[start + at]
            if same:
                break
            slot = (slot + 1) & (len(slots) - 1)
        if add and slots[slot] == NOT_LISTED:
            for at in range(length):
                letters[bounds[size] + at] = data[start + at]
            letters[bounds[size] + length] = NEWLINE
            heads[size], bounds[size + 1], slots[slot] = head, bounds[size] + length + 1, size
            size += 1
        ids[field] = slots[slot]
    return ids
