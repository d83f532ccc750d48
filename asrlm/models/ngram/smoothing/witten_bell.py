"""Witten-Bell smoothing (Witten and Bell, 1991): a history that was followed by many different
words is likely to be followed by a new one.

    P(w | h) = (c(hw) + T P(w | h')) / (c(h) + T)          T = scale * N1+(h.)
"""

from dataclasses import dataclass

from asrlm.models.ngram.smoothing.base import (
    Estimate,
    Estimator,
    Histories,
    LowerOrders,
    Statistics,
    interpolate,
    require,
)


@dataclass(frozen=True)
class WittenBell:
    lower_orders = LowerOrders.COUNTS

    scale: float = 1.0

    def __post_init__(self) -> None:
        require(1e-30 < self.scale < 1e30, "scale must be above 0.")

    def fit(self, statistics: Statistics) -> Estimator:
        return self.estimate

    def estimate(self, histories: Histories) -> Estimate:
        novelty = self.scale * histories.distinct.astype(float)
        totals = histories.totals + novelty
        return interpolate(histories, histories.counts / histories.spread(totals), novelty / totals)
