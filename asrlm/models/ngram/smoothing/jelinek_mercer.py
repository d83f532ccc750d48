"""Jelinek-Mercer smoothing, or deleted interpolation (Jelinek and Mercer, 1980).

    P(w | h) = lambda(h) c(hw) / c(h) + (1 - lambda(h)) P(w | h')

Histories of one order share a lambda when their counts have the same floor(log2 c(h)). The lambdas
are those that make held-out text likeliest, found by expectation maximisation.
"""

from dataclasses import dataclass

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.notes import note
from asrlm.models.ngram.smoothing.base import (
    Estimate,
    Estimator,
    HeldOutCounts,
    Histories,
    LowerOrders,
    Statistics,
    interpolate,
    require,
)

BUCKETS = 32
INITIAL_WEIGHT = 0.5
TOLERANCE = 1e-3  # EM stops when no lambda moves further


@dataclass(frozen=True)
class JelinekMercer:
    lower_orders = LowerOrders.COUNTS

    weight: float | None = None  # one fixed lambda, in place of EM
    iterations: int = 50

    def __post_init__(self) -> None:
        require(self.weight is None or 0 <= self.weight < 1, "weight must be from 0 to below 1.")
        require(self.iterations >= 1, "iterations must be at least 1.")

    def fit(self, statistics: Statistics) -> Estimator:
        if self.weight is None:
            weights = fit_weights(
                statistics.held_out_counts(), statistics.predictable, self.iterations
            )
        else:
            weights = np.full((statistics.order, BUCKETS), self.weight)

        def estimate(histories: Histories) -> Estimate:
            lambdas = weights[histories.order - 1, bucket(histories.totals)]
            own = histories.counts * histories.spread(lambdas / histories.totals)
            return interpolate(histories, own, 1 - lambdas)

        return estimate


def bucket(history_counts: Floats | Integers) -> Integers:
    """floor(log2 c(h)), and -1 for an unseen history."""
    exponents: Integers = np.frexp(history_counts)[1]
    return exponents - 1


def fit_weights(held_out: HeldOutCounts, predictable: int, iterations: int) -> Floats:
    """lambda, for each order and bucket."""
    orders, tokens = held_out.counts.shape
    weights = np.full((orders, BUCKETS), INITIAL_WEIGHT)
    if not tokens:
        note(f"Jelinek-Mercer: no text to hold out; the fallback weight is {INITIAL_WEIGHT}")
        return weights
    seen = held_out.history_counts > 0
    buckets = np.maximum(bucket(held_out.history_counts), 0)
    likelihoods = held_out.counts / np.maximum(held_out.history_counts, 1)

    for _ in range(iterations):
        lambdas = np.take_along_axis(weights, buckets, axis=1) * seen
        mixed = [np.full(tokens, 1 / predictable)]
        for n in range(orders):
            mixed.append(lambdas[n] * likelihoods[n] + (1 - lambdas[n]) * mixed[n])

        # A token walks down from the top order until one of them chooses to produce it.
        previous, reached = weights.copy(), np.ones(tokens)
        for n in reversed(range(orders)):
            chosen = reached * lambdas[n] * likelihoods[n] / mixed[n + 1]
            visits = np.bincount(buckets[n], reached * seen[n], BUCKETS)
            choices = np.bincount(buckets[n], chosen, BUCKETS)
            # One more visit, split evenly, keeps lambda off 0 and 1. A bucket that no token
            # visits takes the lambda of its neighbours.
            if len(visited := np.flatnonzero(visits)):
                estimates = (choices[visited] + 0.5) / (visits[visited] + 1)
                weights[n] = np.interp(np.arange(BUCKETS), visited, estimates)
            reached -= chosen
        if np.abs(weights - previous).max() < TOLERANCE:
            break
    return weights
