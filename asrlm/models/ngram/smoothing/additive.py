"""Additive smoothing (Laplace; Lidstone, 1920): pretend that every n-gram occurred k times more.

P(w | h) = (c(hw) + k) / (c(h) + k V)
"""

from dataclasses import dataclass

from asrlm.models.ngram.smoothing.base import (
    Estimate,
    Estimator,
    Histories,
    LowerOrders,
    Statistics,
    require,
)


@dataclass(frozen=True)
class Additive:
    lower_orders = LowerOrders.UNIFORM

    k: float = 1.0

    def __post_init__(self) -> None:
        require(1e-30 < self.k < 1e30, "k must be above 0.")

    def fit(self, statistics: Statistics) -> Estimator:
        return lambda histories: add_k(histories, self.k, statistics.predictable)


def add_k(histories: Histories, k: float, predictable: int) -> Estimate:
    totals = histories.totals + k * predictable
    return Estimate((histories.counts + k) / histories.spread(totals), k * predictable / totals)
