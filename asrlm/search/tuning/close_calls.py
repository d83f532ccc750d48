"""The size of each term, measured where it matters: in the close calls of a dev set.

A hypothesis is misranked if it has fewer errors than rank 1, or has more and yet a better score.
A list's close call is the misranked hypothesis whose score is nearest to that of rank 1. A wrong
hypothesis that lies behind rank 1 is never one, so no number of those changes a size.
"""

from collections.abc import Sequence

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats, Integers, owners

FAR = 20.0  # a gap of this many typical gaps is no close call
ROUNDING = 1e-12  # of a sum taken in another order, which makes no gap


def close_calls(scores: Floats, offsets: Integers, errors: Integers) -> Flags:
    leads, extra_errors = from_rank_1(scores, offsets), from_rank_1(errors, offsets)
    return _nearest(leads, offsets, (extra_errors < 0) | ((extra_errors > 0) & (leads > 0)))


def term_sizes(
    terms: Floats, are_recognisers: Sequence[bool], offsets: Integers, calls: Flags
) -> Floats:
    """Each term's median difference between rank 1 and the close calls. The first is the score,
    and `are_recognisers` says of the others whether they come from the recogniser too.

    Where the calls do not tell, the score's size is its gap to the runner-up, that of another of
    the recogniser's is the score's, and that of a model or a count is 1.
    """
    leads = np.array([from_rank_1(term, offsets) for term in terms])
    leads[~np.isfinite(leads)] = 0
    runners_up = _nearest(leads[0], offsets, leads[0] != 0)
    score = _median(leads[0, calls], _median(leads[0, runners_up], 1.0))
    # In lists that an LM helped to rank, the score has chance near-ties on both sides of rank 1.
    score = max(score, float(np.median(np.maximum.reduceat(leads[0], offsets[:-1]))) / FAR)
    defaults = [score if is_recognisers else 1.0 for is_recognisers in are_recognisers]
    return np.array([score, *map(_median, leads[1:, calls], defaults)])


def typical_gaps(scores: Floats, term: Floats, offsets: Integers) -> tuple[float, float]:
    """How far the scores, and another term, lie apart between rank 1 and its best-scored rival.
    It needs no references. A gap is 0 if the lists show none."""
    leads = np.array([from_rank_1(values, offsets) for values in (scores, term)])
    leads[~np.isfinite(leads)] = 0
    of_rivals = np.where(leads[0] != 0, leads[0], -np.inf)
    is_best = of_rivals == np.maximum.reduceat(of_rivals, offsets[:-1])[owners(offsets)]
    rivals = _nearest(of_rivals, offsets, is_best)
    return _median(leads[0, rivals], 0.0), _median(leads[1, rivals], 0.0)


def from_rank_1(values: Floats | Integers, offsets: Integers) -> Floats:
    """Each value less that of its list's rank 1. Between two impossible ones it is NaN."""
    firsts = values[offsets[owners(offsets)]]
    with np.errstate(invalid="ignore"):
        return np.where(np.abs(values - firsts) < ROUNDING * np.abs(firsts), 0.0, values - firsts)


def _nearest(leads: Floats, offsets: Integers, among: Flags) -> Flags:
    gaps = np.where(among & np.isfinite(leads), np.abs(leads), np.inf)
    least = np.minimum.reduceat(gaps, offsets[:-1])[owners(offsets)]
    nearest: Flags = (gaps == least) & (gaps < np.inf)
    if not (apart := gaps[nearest & (gaps > 0)]).size:
        return nearest
    # The typical gap is the median of those that are not far. It is sought from below, so that
    # far ones do not move it even when they are the majority.
    typical = np.quantile(apart, 0.25, method="higher")
    while (median := np.median(apart[apart <= FAR * typical])) != typical:
        typical = median
    close: Flags = nearest & (gaps <= FAR * typical)
    return close


def _median(leads: Floats, default: float) -> float:
    return float(np.median(np.abs(leads[leads != 0]))) if leads.any() else default
