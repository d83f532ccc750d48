"""Splits UTF-8 bytes into fields and numbers the distinct ones, with no string per field."""

from typing import NamedTuple

import numpy as np

from asrlm.core.arrays import Bytes, Integers
from asrlm.core.kernels import kernel

NEWLINE, SPACE = ord("\n"), ord(" ")
FNV_OFFSET, FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


class Fields(NamedTuple):
    """Field i is `data[starts[i]:ends[i]]`; line j has the fields `lines[j]:lines[j + 1]`."""

    data: Bytes
    starts: Integers
    ends: Integers
    lines: Integers


def split_fields(text: bytes) -> Fields:
    """Split whole lines, each ending in a newline, at spaces and ASCII control characters."""
    data = np.frombuffer(text, np.uint8)
    in_field = np.zeros(len(data) + 1, np.bool_)
    np.greater(data, SPACE, out=in_field[1:])
    edges = np.flatnonzero(in_field[1:] != in_field[:-1])
    starts, ends = edges[0::2].copy(), edges[1::2].copy()
    return Fields(data, starts, ends, _line_offsets(starts, np.flatnonzero(data == NEWLINE)))


def number_fields(data: Bytes, starts: Integers, ends: Integers) -> tuple[Integers, list[str]]:
    """An id for each field, and the distinct fields in order of first appearance."""
    ids, spellings = _number_fields(data, starts, ends)
    return ids, spellings.tobytes().decode().split("\n")[:-1]


@kernel
def _line_offsets(starts: Integers, newlines: Integers) -> Integers:
    offsets = np.zeros(len(newlines) + 1, np.int64)
    field = 0
    for line in range(len(newlines)):
        while field < len(starts) and starts[field] < newlines[line]:
            field += 1
        offsets[line + 1] = field
    return offsets


@kernel
def _number_fields(data: Bytes, starts: Integers, ends: Integers) -> tuple[Integers, Bytes]:
    """An open-addressing hash table over the spellings seen so far, each ended by a newline."""
    slot_count = 2
    while slot_count <= len(starts):
        slot_count *= 2
    slots = np.full(slot_count, -1, np.int32)
    ids = np.empty(len(starts), np.int32)
    spellings = np.empty(len(data) + 1, np.uint8)
    bounds = np.empty(len(starts) + 1, np.int64)
    bounds[0] = distinct = 0

    for field in range(len(starts)):
        start, length = starts[field], ends[field] - starts[field]
        digest = FNV_OFFSET
        for at in range(length):
            digest = np.uint32((digest ^ data[np.uint64(start + at)]) * FNV_PRIME)
        slot = np.int64(digest) & (slot_count - 1)
        while slots[slot] >= 0:
            known = bounds[slots[slot]]
            if bounds[slots[slot] + 1] - known == length + 1:
                difference = np.uint8(0)
                for at in range(length):
                    difference |= spellings[np.uint64(known + at)] ^ data[np.uint64(start + at)]
                if difference == 0:
                    break
            slot = (slot + 1) & (slot_count - 1)
        if slots[slot] < 0:
            for at in range(length):
                spellings[bounds[distinct] + at] = data[start + at]
            spellings[bounds[distinct] + length] = NEWLINE
            bounds[distinct + 1] = bounds[distinct] + length + 1
            slots[slot] = distinct
            distinct += 1
        ids[field] = slots[slot]
    return ids, spellings[: bounds[distinct]]
