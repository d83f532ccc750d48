"""Spearman's rank correlation. SciPy has it, but takes longer to import than a report to write."""

from collections.abc import Sequence

import numpy as np

from asrlm.core.compute.arrays import Floats


def rank_correlation(first: Sequence[float], second: Sequence[float]) -> float | None:
    """The correlation of the ranks. None for under three pairs, or if a side is all one value."""
    if len(first) < 3 or len(set(first)) == 1 or len(set(second)) == 1:
        return None
    return float(np.corrcoef(_ranks(first), _ranks(second))[0, 1])


def _ranks(values: Sequence[float]) -> Floats:
    """Equal values share the mean of their ranks."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(sizes) - (sizes - 1) / 2)[groups]
    return ranks
