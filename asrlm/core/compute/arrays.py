"""Names for the flat arrays that hold all data, and the ragged-array operations on them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]


def log_of(probabilities: ArrayLike) -> Floats:
    """The natural log, with no warning that zero gives minus infinity."""
    with np.errstate(divide="ignore"):
        logs: Floats = np.log(probabilities)
    return logs


def offsets_of(lengths: ArrayLike) -> Integers:
    """Row i of a ragged array is `values[offsets[i]:offsets[i + 1]]`."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def owners(offsets: Integers) -> Integers:
    """The row that each value of a ragged array belongs to."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def ranges(starts: Integers, lengths: Integers) -> Integers:
    """The indices of several ranges, end to end."""
    offsets = offsets_of(lengths)
    indices: Integers = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    return indices


def row_sums(values: NDArray[Any], offsets: Integers) -> Floats:
    """The sum of each row of a ragged array; an empty row sums to 0."""
    filled = offsets[:-1] < offsets[1:]
    sums = np.zeros(len(filled))
    sums[filled] = np.add.reduceat(values, offsets[:-1][filled], dtype=np.float64)
    return sums


def row_blocks(offsets: Integers, size: int) -> list[tuple[int, int]]:
    """Cut a ragged array into runs of whole rows: at most `size` rows and about as many values."""
    cuts, rows = [0], len(offsets) - 1
    while (first := cuts[-1]) < rows:
        window = offsets[first : first + size + 1]
        fitting = int(np.searchsorted(window, min(int(window[0]) + size, window[-1]), "right")) - 1
        cuts.append(first + max(fitting, 1))
    return list(pairwise(cuts))


def slices(start: int, stop: int, size: int) -> Iterator[slice]:
    return (slice(first, min(first + size, stop)) for first in range(start, stop, size))
