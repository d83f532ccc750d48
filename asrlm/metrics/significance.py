"""How sure a WER is, whether two systems differ, and whether two measures rank them alike.

A speaker's errors go together, so the independent units are speakers where they are known, and
else utterances. Units are sorted by their counts, so that no order or name changes a figure.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.sentences.corpus import WordIds
from asrlm.metrics.wer import AlignedTranscripts

RESAMPLES = 10_000
LEVEL = 0.05
FEWEST_UNITS = 5  # with fewer, no difference reaches LEVEL
_BITS = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(float)  # of each byte

Interval = tuple[float, float]  # 95%
TOO_FEW = (
    f"With fewer than {FEWEST_UNITS} speakers or utterances, p cannot reach 0.05, "
    "so a change has no interval."
)


class Difference(NamedTuple):
    """One system's WER minus another's. The interval leaves out 0 just when p <= 0.05."""

    change: float
    interval: Interval | None
    p_value: float


class ErrorCounts:
    """Several systems' errors on one test set, by unit."""

    def __init__(
        self, words: Integers, errors: Sequence[Integers], speakers: Sequence[str] | None, seed: int
    ) -> None:
        """`words` and each system's `errors` have a count for each utterance. With alternations
        the reference words differ between systems, and `words` has a row for each."""
        self.unit, self._seed = "speakers" if speakers else "utterances", seed
        units = WordIds().of(speakers) if speakers else np.arange(len(errors[0]))
        self._counts = [
            np.column_stack([np.bincount(units, column) for column in pair])
            for pair in zip(errors, np.broadcast_to(words, np.shape(errors)), strict=True)
        ]

    @staticmethod
    def of(
        systems: Sequence[AlignedTranscripts], speakers: Sequence[str] | None, seed: int
    ) -> "ErrorCounts":
        words = np.array([aligned.references.lengths for aligned in systems])
        errors = [aligned.alignments.errors for aligned in systems]
        return ErrorCounts(words, errors, speakers, seed)

    def interval(self, system: int) -> Interval | None:
        """Student's t with the jackknife's standard error, on the log scale: rates are skewed."""
        from scipy.special import stdtrit

        counts = self._counts[system]
        total = counts.sum(axis=0)
        if len(counts) < 2:
            return None
        if not total[0]:  # the Poisson mean that gives no error in 2.5% of trials
            return 0.0, -math.log(LEVEL / 2) / max(float(total[1]), 1)
        # Unequal sizes leave fewer effective units (Kish, 1965); the half allows for skew.
        effective = total[1] ** 2 / max(counts[:, 1] @ counts[:, 1], 1)
        freedom = max(min(effective - 1, len(counts) / 2), 1)
        rate = float(_rate(total))
        margin = float(stdtrit(freedom, 1 - LEVEL / 2)) * _jackknife(_rate(total - counts))
        shrink = math.exp(-margin / rate)
        return rate * shrink, min(rate / shrink if shrink else math.inf, max(rate + margin, 1.0))

    def difference(self, system: int, baseline: int) -> Difference:
        """A sign-flip test, and the changes that it does not reject (Hartigan, 1969).

        Flipping some units gives as large a change as the real one just when 0 lies between
        the change on those units and the change on the others.
        """
        counts = _sorted_pairs(self._counts[system], self._counts[baseline])
        total, flipped = counts.sum(axis=0), _subset_sums(counts, self._seed)
        change = float(_change(total))
        lows, highs = np.sort(np.sort([_change(flipped), _change(total - flipped)], axis=0))
        trials = len(flipped) + 1  # flipping none is one
        p_value = (1 + int(min(np.sum(lows <= 0), np.sum(highs >= 0)))) / trials
        if len(counts) < FEWEST_UNITS:
            return Difference(change, None, p_value)
        if rank := int(LEVEL * trials):
            return Difference(change, (float(lows[rank - 1]), float(highs[-rank])), p_value)
        widest = Difference(change, (float(lows[0]), float(highs[-1])), p_value)
        return _settled_by_t(widest, _change(total - counts), trials)


def _settled_by_t(found: Difference, without_each: Floats, trials: int) -> Difference:
    """Five units all agree by chance with p = 1/16, just short of LEVEL. A t-test then decides."""
    from scipy.special import stdtr, stdtrit

    change, interval, p_value = found
    error, freedom = _jackknife(without_each), len(without_each) - 1
    margin = float(stdtrit(freedom, 1 - LEVEL / 2)) * error
    if p_value == 1 / trials:
        by_t = 2 * float(stdtr(freedom, -abs(change) / error)) if error else 0.0
        p_value = min(max(by_t, p_value / 2), p_value)
    ends = (*(interval or ()), change - margin, change + margin)
    return Difference(change, (min(ends), max(ends)), p_value)


def _rate(counts: Floats) -> Floats:
    return counts[..., 0] / np.maximum(counts[..., 1], 1)


def _change(pairs: Floats) -> Floats:
    return _rate(pairs[..., :2]) - _rate(pairs[..., 2:])


def _jackknife(without_each: Floats) -> float:
    """The standard error of a figure, from its values with each unit left out."""
    return math.sqrt((len(without_each) - 1) * np.sort(without_each).var())


def _sorted_pairs(ours: Integers, theirs: Integers) -> Floats:
    """Both systems' counts side by side, in one order whichever of them is the baseline."""
    both = np.hstack([ours, theirs]), np.hstack([theirs, ours])
    orders = {pairs[order].tobytes(): order for pairs in both for order in [np.lexsort(pairs.T)]}
    return both[0][orders[min(orders)]].astype(float)


def _subset_sums(counts: Floats, seed: int) -> Floats:
    """The sums of one part, for every way to split the units in two, or else for a sample."""
    is_exact, random = len(counts) <= math.log2(2 * RESAMPLES), np.random.default_rng(seed)
    splits = np.arange(1, 2 ** (len(counts) - 1)) if is_exact else np.arange(RESAMPLES)
    sums = np.zeros((len(splits), counts.shape[1]))
    for start in range(0, len(counts), 8):  # a byte picks among eight units
        units = counts[start : start + 8]
        picks = splits >> start & 255 if is_exact else random.integers(256, size=RESAMPLES)
        sums += (_BITS[:, : len(units)] @ units).take(picks, axis=0)
    return sums


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) correction, for making all of these comparisons at once."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(float(p_value), 1.0) for p_value in corrected]


def rank_correlation(first: Sequence[float], second: Sequence[float]) -> float | None:
    """Spearman's. None for under three pairs, or if a side is all one value. SciPy has it, but
    takes longer to import than a report to write."""
    if len(first) < 3 or len(set(first)) == 1 or len(set(second)) == 1:
        return None
    return float(np.corrcoef(_ranks(first), _ranks(second))[0, 1])


def _ranks(values: Sequence[float]) -> Floats:
    """Equal values share the mean of their ranks."""
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(sizes) - (sizes - 1) / 2)[groups]
    return ranks


def corrected_for(comparisons: int) -> str:
    """The end of a sentence; nothing for a single comparison."""
    return f" corrected for {comparisons:,} comparisons by Holm's method" * (comparisons > 1)
