"""Bayes' rule, argmax P(X | W) P(W), in logs and with the weights that practice adds:

    total(W) = acoustic(W) + sum_k weight_k ln P_k(W) + word_bonus |W| + oov_penalty OOVs(W)

Other terms, such as an old LM among the input's columns, join the sum with weights of their own.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, owners, row_sums
from asrlm.core.hypotheses.nbest import OLD_LM
from asrlm.core.weights import Weights

LIKELY_BEAM = 15.0  # in log posterior: millions of times less likely than the best


def weigh(terms: Floats, weights: Floats) -> Floats:
    """Each term's share of the total.

    At weight 0 a probability of zero counts as 0. At any other weight, even a negative one, it
    makes the hypothesis impossible.
    """
    zero, column = terms == -np.inf, weights[:, None]
    return np.where(zero & (column != 0), -np.inf, np.where(zero, 0, terms) * column)


def combine(terms: Floats | Sequence[Floats], weights: Floats) -> Floats:
    """The sum of what `weigh` gives, a term at a time, since lattices have millions of links."""
    totals = np.zeros(len(terms[0]))
    for term, weight in zip(terms, weights, strict=True):
        if weight > 0 or (weight < 0 and term.min(initial=0) > -np.inf):
            totals += term * weight
        elif weight < 0:
            totals += weigh(term[None], weight[None])[0]
    return totals


def totals_of(columns: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    """The same by name. A column that has no weight adds nothing."""
    return combine(list(columns.values()), np.array([weights.get(name, 0.0) for name in columns]))


def best_of_each(totals: Floats, offsets: Integers) -> Integers:
    """The winner of each list. The first wins a tie, so if all are impossible, rank 1 stands."""
    winners = np.flatnonzero(totals == np.maximum.reduceat(totals, offsets[:-1])[owners(offsets)])
    return winners[np.searchsorted(winners, offsets[:-1])]


def softmax(totals: Floats, offsets: Integers) -> Floats:
    """Posteriors within each list. If all are impossible, rank 1 has it all."""
    lists, best = owners(offsets), best_of_each(totals, offsets)
    odds = np.exp(totals - np.nan_to_num(totals[best], neginf=0)[lists])
    odds[best] = 1
    return odds / row_sums(odds, offsets)[lists]


def posterior_scale(weights: Weights) -> float:
    """The scale that tuning found. With none, the totals are divided by the LM weight, as is usual:
    one above 1 makes up for acoustic scores that are too sure of themselves."""
    if weights.posterior_scale is not None:
        return weights.posterior_scale
    return 1 / max(1.0, sum(weights.lm_weights) + weights.column_weights.get(OLD_LM, 0.0))
