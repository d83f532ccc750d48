"""A radix sort, which is several times faster than NumPy's for keys of few bits."""

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.compute.kernels import kernel

DIGIT_BITS = 12  # a digit's counters should fit in the nearest cache


def stable_order(keys: Integers) -> Integers:
    """A stable `argsort` of fewer than 2^31 keys, none of them negative."""
    bits = max(int(keys.max(initial=0)).bit_length(), 1)
    digits = -(-bits // DIGIT_BITS)
    return _by_digits(keys.astype(np.uint64), digits, np.uint64(-(-bits // digits)))


@kernel
def _by_digits(keys: Integers, digits: int, width: np.uint64) -> Integers:
    """A counting sort for each digit, from the lowest. It overwrites the keys."""
    order = np.arange(len(keys)).astype(np.int32)
    new_keys, new_order = np.empty_like(keys), np.empty_like(order)
    mask = (np.uint64(1) << width) - np.uint64(1)
    for _ in range(digits):
        places = np.zeros((1 << width) + 1, np.uint32)
        for key in keys:
            places[(key & mask) + np.uint64(1)] += 1
        for digit in range(1, len(places)):  # with np.cumsum, loading this would import SciPy
            places[digit] += places[digit - 1]
        for row, key in enumerate(keys):
            place = places[key & mask]
            new_keys[place], new_order[place] = key >> width, order[row]
            places[key & mask] += 1
        keys, new_keys, order, new_order = new_keys, keys, new_order, order
    return order
