"""Absolute discounting (Ney, Essen and Kneser, 1994): take the same amount off every count.

P(w | h) = (c(hw) - D) / c(h) + D N1+(h.) / c(h) * P(w | h')          D = N_1 / (N_1 + 2 N_2)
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
    interpolate,
    name_orders,
    require,
)

FALLBACK_DISCOUNT = 0.5


@dataclass(frozen=True)
class AbsoluteDiscounting:
    lower_orders = LowerOrders.COUNTS

    discount: float | None = None  # one fixed D, in place of an estimate for each order

    def __post_init__(self) -> None:
        require(self.discount is None or 0 < self.discount <= 1, "discount must be in (0, 1].")

    def fit(self, statistics: Statistics) -> Estimator:
        discounts = {
            order: self.discount or estimate_discount(statistics.counts_of_counts(order))
            for order in range(1, statistics.order + 1)
        }
        if sparse := [order for order, discount in discounts.items() if discount is None]:
            note(
                f"too little text to estimate a discount at {name_orders(sparse)}; "
                f"the fallback discount is {FALLBACK_DISCOUNT}"
            )
        return lambda histories: subtract(
            histories,
            np.full_like(histories.counts, discounts[histories.order] or FALLBACK_DISCOUNT),
        )


def estimate_discount(table: CountsOfCounts) -> float | None:
    once, twice = table.of(1), table.of(2)
    return once / (once + 2 * twice) if once and twice else None


def subtract(histories: Histories, discounts: Floats) -> Estimate:
    """Take its discount off each count, and share what is freed by the order below."""
    totals = histories.totals
    own = (histories.counts - discounts) / histories.spread(totals)
    return interpolate(histories, own, histories.sum(discounts) / totals)
