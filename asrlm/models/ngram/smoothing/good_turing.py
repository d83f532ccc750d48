"""Good-Turing (Good, 1953), in the simple form of Gale and Sampson (1995).

    r* = (r + 1) N_{r+1} / N_r          P(w | h) = c*(hw) / sum over all v of c*(hv)

N_r is noisy or zero for large r, so from some r on it is read off a line fitted in log-log space.
N_0 counts the unseen n-grams of seen histories.
"""

from dataclasses import dataclass

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.notes import note
from asrlm.models.ngram.smoothing.base import (
    CountsOfCounts,
    Estimate,
    Estimator,
    Histories,
    LowerOrders,
    Statistics,
    name_orders,
    require,
)

ZIPF_SLOPE = -2.0  # of log N_r against log r, when word frequencies follow Zipf's law


@dataclass(frozen=True)
class GoodTuring:
    lower_orders = LowerOrders.UNIFORM

    confidence: float = 1.96  # raw r* is kept while it is this many deviations from the line's

    def __post_init__(self) -> None:
        require(self.confidence >= 0, "confidence must be 0 or more.")

    def fit(self, statistics: Statistics) -> Estimator:
        size = statistics.predictable
        tables, adjusted, unseen = {}, {}, {}
        for order in range(1, statistics.order + 1):
            table = statistics.counts_of_counts(order)
            if len(table.counts):
                never_seen = statistics.seen_histories(order) * size - int(table.frequencies.sum())
                tables[order], adjusted[order] = table, adjusted_counts(table, self.confidence)
                unseen[order] = unseen_count(table, never_seen)
        if sparse := [n for n, table in tables.items() if len(table.counts) < 2 or not table.of(1)]:
            note(
                f"Good-Turing: too little text at {name_orders(sparse)}; as a fallback N_1 is at "
                f"least 1, and the slope is {ZIPF_SLOPE:g} where no line can be fitted"
            )

        def estimate(histories: Histories) -> Estimate:
            n = histories.order
            counts = adjusted[n][np.searchsorted(tables[n].counts, histories.counts)]
            totals = histories.sum(counts) + (size - histories.distinct) * unseen[n]
            return Estimate(counts / histories.spread(totals), unseen[n] * size / totals)

        return estimate


def turing_counts(table: CountsOfCounts) -> Floats:
    """r* from the raw N_r, for each r of the table; 0 where no n-gram occurs r + 1 times."""
    return (table.counts + 1) * _next_frequencies(table) / table.frequencies


def unseen_count(table: CountsOfCounts, never_seen: int) -> float:
    """0* = N_1 / N_0."""
    return max(table.of(1), 1) / max(never_seen, 1)


def spread_frequencies(table: CountsOfCounts) -> Floats:
    """Each N_r averaged with the zeros around it, half way to the next r on either side."""
    r = np.append(0, table.counts)
    below, above = r[:-1], np.append(r[2:], 2 * r[-1] - r[-2])
    spread: Floats = 2 * table.frequencies / (above - below)
    return spread


def fit_line(table: CountsOfCounts) -> tuple[float, float]:
    """The slope and intercept of log N_r on log r, each N_r first spread over the gap around r."""
    r = table.counts
    if len(r) < 2:
        return ZIPF_SLOPE, float(np.log(table.frequencies[0]) - ZIPF_SLOPE * np.log(r[0]))
    slope, intercept = np.polyfit(np.log(r), np.log(spread_frequencies(table)), 1)
    return float(slope), float(intercept)


def adjusted_counts(table: CountsOfCounts, confidence: float) -> Floats:
    """Turing's r* for as long as it differs significantly from the line's, and then the line's."""
    r, frequencies, following = table.counts, table.frequencies, _next_frequencies(table)
    raw, fitted = turing_counts(table), (r + 1) * ((r + 1) / r) ** fit_line(table)[0]
    deviation = (r + 1) / frequencies * np.sqrt(following * (1 + following / frequencies))
    differs = (following > 0) & (np.abs(raw - fitted) > confidence * deviation)
    return np.where(np.logical_and.accumulate(differs), raw, fitted)


def _next_frequencies(table: CountsOfCounts) -> Floats:
    """N_{r+1}, for each r of the table."""
    return np.append(table.frequencies[1:] * (np.diff(table.counts) == 1), 0.0)
