"""Katz back-off (Katz, 1987): discount small counts as Good-Turing would, and give what is freed
to the unseen words, in proportion to the order below.

    P(w | h) = d_r r / c(h)             if r = c(hw) > 0, with d_r = 1 above k
             = alpha(h) P(w | h')       otherwise

    d_r = (r*/r - m) / (1 - m)          m = (k + 1) N_{k+1} / N_1
    alpha(h) = (1 - sum of P(w | h)) / (1 - sum of P(w | h')), both over the w seen after h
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
    require,
)
from asrlm.models.ngram.smoothing.good_turing import turing_counts

FALLBACK_DISCOUNT = 0.5


@dataclass(frozen=True)
class Katz:
    lower_orders = LowerOrders.COUNTS

    k: int = 5

    def __post_init__(self) -> None:
        require(1 <= self.k <= 1000, "k, the largest discounted count, must be from 1 to 1000.")

    def fit(self, statistics: Statistics) -> Estimator:
        orders = range(1, statistics.order + 1)
        ratios = {
            order: self._ratios(statistics.counts_of_counts(order), order) for order in orders
        }
        return lambda histories: back_off(
            histories, ratios[histories.order], statistics.predictable
        )

    def _ratios(self, table: CountsOfCounts, order: int) -> Floats:
        """d_1 to d_k, for the largest k that puts them all in (0, 1]."""
        for k in range(self.k, 1, -1):
            ratios = discount_ratios(table, k)
            if ratios is not None and ((ratios > 0) & (ratios <= 1)).all():
                if k < self.k:
                    note(f"Katz: at order {order} the discounts are valid only up to count {k}")
                return ratios
        note(
            f"Katz: no valid Good-Turing discounts at order {order}; as a fallback, "
            f"counts up to {self.k} lose {FALLBACK_DISCOUNT}"
        )
        return 1 - FALLBACK_DISCOUNT / np.arange(1, self.k + 1)


def discount_ratios(table: CountsOfCounts, k: int) -> Floats | None:
    """d_1 to d_k, or None where the formula is undefined."""
    if len(table.counts) <= k or table.counts[k] != k + 1:
        return None
    m = (k + 1) * table.of(k + 1) / table.of(1)
    return None if m >= 1 else (turing_counts(table)[:k] / table.counts[:k] - m) / (1 - m)


def back_off(histories: Histories, ratios: Floats, predictable: int) -> Estimate:
    counts = histories.counts
    kept = counts * np.append(ratios, 1.0)[np.minimum(counts, len(ratios) + 1).astype(int) - 1]
    freed = histories.sum(counts - kept)
    # With only large counts nothing is freed, so one more occurrence is set aside, as in SRILM.
    freed[freed == 0] = 1.0
    # And after a history that has seen every word there is no one to give it to.
    freed[histories.distinct == predictable] = 0.0
    totals = histories.sum(kept) + freed
    unseen_below = np.maximum(1 - histories.sum(histories.lower), 1e-9)
    return Estimate(kept / histories.spread(totals), freed / totals / unseen_below)
