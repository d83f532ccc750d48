"""Maximum likelihood: no smoothing at all.

    P(w | h) = c(hw) / c(h)

An unseen n-gram has probability zero, and so has every word after an unseen history.
"""

from dataclasses import dataclass

import numpy as np

from asrlm.models.ngram.smoothing.base import (
    Estimate,
    Estimator,
    Histories,
    LowerOrders,
    Statistics,
)


@dataclass(frozen=True)
class MaximumLikelihood:
    lower_orders = LowerOrders.ZERO

    def fit(self, statistics: Statistics) -> Estimator:
        return maximum_likelihood


def maximum_likelihood(histories: Histories) -> Estimate:
    totals = histories.totals
    return Estimate(histories.counts / histories.spread(totals), np.zeros_like(totals))
