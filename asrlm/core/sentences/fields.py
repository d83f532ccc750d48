"""Splits UTF-8 bytes into fields and numbers the distinct ones, with no string per field."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Bytes, Integers
from asrlm.core.compute.kernels import kernel, step_kernel

NEWLINE, SPACE = ord("\n"), ord(" ")
NOT_LISTED = -1
HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio
HEAD = 16  # bytes
HEAD_MASKS = np.tril(np.full((HEAD + 1, HEAD), 0xFF, np.uint8), -1).view("<u8")  # by length
BATCH = 256


class Fields(NamedTuple):
    """Field i is `data[starts[i]:ends[i]]`; line j has the fields `lines[j]:lines[j + 1]`."""

    data: Bytes
    starts: Integers
    ends: Integers
    lines: Integers


class SpellingTable(NamedTuple):
    """An open-addressing hash table. Spelling i is `letters[bounds[i]:bounds[i + 1]]`, less the
    newline that ends it, and `heads[i]` holds its first HEAD bytes: for most words, all."""

    slots: Integers
    heads: Integers
    bounds: Integers
    letters: Bytes


def split_fields(text: bytes) -> Fields:
    """Split whole lines, each ending in a newline, at spaces and ASCII control characters."""
    data = np.frombuffer(text, np.uint8)
    starts, ends, lines = _split(data, int(np.count_nonzero(data <= SPACE)))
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
    """The last row of `heads` stays spare, for an empty slot's NOT_LISTED to point at."""
    slots = np.full(1 << (words + words // 4).bit_length(), NOT_LISTED, np.int32)
    heads, bounds = np.zeros((words + 1, 2), np.uint64), np.zeros(words + 1, np.int64)
    return SpellingTable(slots, heads, bounds, np.empty(letters + 1, np.uint8))


def _in_eights(data: Bytes) -> Integers:
    """For each place, and a head's length past the last, the next eight bytes as one number.
    They overlap and so are not aligned, which every processor that Numba supports allows."""
    padded = np.concatenate((data, np.zeros(HEAD + 8, np.uint8)))
    return np.ndarray(len(data) + HEAD, "<u8", padded, strides=(1,))


@kernel
def _split(data: Bytes, count: int) -> tuple[Integers, Integers, Integers]:
    """At the `count` gaps. No loop has a branch to mispredict: what is not kept is overwritten."""
    starts, ends = np.empty(count + 1, np.int64), np.empty(count + 1, np.int64)
    lines, found = np.zeros(count + 2, np.int64), np.uint64(0)
    for at in range(np.uint64(len(data))):
        ends[found] = at
        found += np.uint64(data[at] <= SPACE)
    start = field = line = 0
    for gap in ends[:count]:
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
    """With `add`, the table starts empty and takes in each new spelling.

    Most fields are short and lie in their first slot. A loop with no branch finds those, so that
    its waits for memory overlap.
    """
    slots, heads, bounds, letters = table
    ids, size = np.empty(len(starts), np.int32), 0
    for first in range(0, len(starts), BATCH):
        batch = range(np.uint64(first), np.uint64(min(first + BATCH, len(starts))))
        for field in batch:
            low, high = _head(eights, starts[field], ends[field])
            found = slots[_slot(_digest(low, high), len(slots))]
            same = (heads[found, 0] == low) & (heads[found, 1] == high)
            ids[field] = found if same & (ends[field] - starts[field] < HEAD) else NOT_LISTED
        for field in batch:
            if ids[field] != NOT_LISTED:
                continue
            start, end = starts[field], ends[field]
            low, high = _head(eights, start, end)
            slot = _probe(table, data, start, end, low, high)
            if add and slots[slot] == NOT_LISTED:
                for at in range(end - start):
                    letters[bounds[size] + at] = data[start + at]
                bounds[size + 1] = bounds[size] + end - start + 1
                letters[bounds[size + 1] - 1] = NEWLINE
                heads[size, 0], heads[size, 1], slots[slot] = low, high, size
                size += 1
            ids[field] = slots[slot]
    return ids


@step_kernel
def _probe(
    table: SpellingTable, data: Bytes, start: int, end: int, low: np.uint64, high: np.uint64
) -> np.int64:
    """The slot that holds a field, or the empty one where it belongs."""
    slots, heads, bounds, letters = table
    digest = _digest(low, high)
    for at in range(start + HEAD, end):
        digest = _digest(digest, np.uint64(data[at]))
    slot = np.int64(_slot(digest, len(slots)))
    while slots[slot] != NOT_LISTED:
        found = slots[slot]
        # No field holds a zero byte, so a short one ends within its head.
        same = (heads[found, 0] == low) & (heads[found, 1] == high)
        if same and end - start >= HEAD:
            same = bounds[found + 1] - bounds[found] == end - start + 1
            for at in range(HEAD, end - start if same else 0):
                same &= letters[bounds[found] + at] == data[start + at]
        if same:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@step_kernel
def _head(eights: Integers, start: int, end: int) -> tuple[np.uint64, np.uint64]:
    """A field's first HEAD bytes as two numbers, filled up with zeros."""
    low, high = eights[np.uint64(start)], eights[np.uint64(start + 8)]
    length = np.uint64(min(end - start, HEAD))
    return low & HEAD_MASKS[length, 0], high & HEAD_MASKS[length, 1]


@step_kernel
def _digest(old: np.uint64, new: np.uint64) -> np.uint64:
    mixed = old * HASH_FACTOR
    return (mixed ^ mixed >> np.uint64(29) ^ new) * HASH_FACTOR


@step_kernel
def _slot(digest: np.uint64, slots: int) -> np.uint64:
    return (digest >> np.uint64(32)) * np.uint64(slots) >> np.uint64(32)
