"""The weights, and the scale of the posteriors, that best explain a dev set.

The error count is a staircase in the weights, and its lowest step overfits. So tuning maximises the
likelihood of the references, times a prior that keeps weights small when the data are few:

    P(W | X) = softmax(scale * total(W))
    likelihood = product over utterances of sum_W P(W | X) * ERROR_ODDS ** errors(W)

A hypothesis with no posterior adds nothing to that sum, whatever its errors. Each term is measured
in its own size (`close_calls.py`), so the size of a decoder's scores does not matter either.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats, Integers, owners, row_sums
from asrlm.search.terms import Policy, Term
from asrlm.search.totals import best_of_each, combine, softmax
from asrlm.search.tuning.close_calls import close_calls, from_rank_1, term_sizes

ERROR_ODDS = 0.1  # each error makes a hypothesis this much less likely to be what was said
MOST_ERRORS = 20  # more or fewer than rank 1 has, so that no one list outweighs the rest
SCORE_SHAPE, SCORE_RATE = 0.03, 1 / 3  # these five are explained in `_prior`
ODDS_WIDTH, WEIGHT_WIDTH, TAILS = 0.5, 15.0, 3
LEAST_VETO = 1e-3  # a term with zeros rules hypotheses out only while its weight is not 0


class Signs(NamedTuple):
    not_negative: Flags
    likely_positive: Flags


def likeliest_weights(
    score: Floats, free: dict[Term, Floats], offsets: Integers, errors: Integers
) -> tuple[float, Sequence[float]]:
    """The scale of the posteriors, and the weights of the free terms. The score's stays 1."""
    terms, calls = np.array([score, *free.values()]), close_calls(score, offsets, errors)
    sizes = term_sizes(terms, [term.is_recognisers for term in free], offsets, calls)
    likelihood = _Likelihood(terms / sizes[:, None], offsets, errors)
    signs = Signs(
        np.array([False, *(term.policy is Policy.NOT_NEGATIVE for term in free)]),
        np.array([False, *(term.is_recognisers or bool(term.start) for term in free)]),
    )

    def merit(fit: tuple[float, Floats]) -> tuple[int, float]:
        # Counted errors come first: a veto that empties a list flatters the likelihood.
        loss, coefficients = fit
        winners = best_of_each(combine(terms, coefficients / sizes), offsets)
        return int(errors[winners].sum()), loss

    # With no close call, the score alone picks the best of every list.
    subsets = _subsets(likelihood.has_zeros) if calls.any() else [np.arange(len(terms)) == 0]
    _, coefficients = min((_fit(likelihood, used, signs) for used in subsets), key=merit)
    scale = coefficients[0] / sizes[0]
    return scale, (coefficients / sizes / scale)[1:].tolist()


def _subsets(has_zeros: Flags) -> Iterator[Flags]:
    """The terms to try together: all, all but those with zeros, and the score alone. Any weight but
    0 makes a zero a veto, so no gradient leads from one of these to another."""
    rows = np.arange(len(has_zeros))
    vetoing = rows[has_zeros & (rows > 0)]
    for off in dict.fromkeys([(), *((row,) for row in vetoing), tuple(vetoing), tuple(rows[1:])]):
        yield ~np.isin(rows, off)


def _fit(likelihood: "_Likelihood", used: Flags, signs: Signs) -> tuple[float, Floats]:
    """The least loss, and its coefficients. The search is in the log of the score's coefficient,
    which must stay above 0."""
    from scipy.optimize import minimize

    vetoes = likelihood.vetoes(used)

    def coefficients_at(point: Floats) -> Floats:
        return np.append(np.exp(point[0]), point[1:])

    def loss(point: Floats) -> tuple[float, Floats]:
        coefficients = coefficients_at(point)
        value, gradient = likelihood.loss(coefficients, vetoes)
        penalty, slopes = _prior(coefficients)
        return value + penalty, (gradient + slopes) * np.append(coefficients[0], used[1:])

    limits = np.where(used, np.inf, 0.0)
    limits[0] = 20  # of the log, against overflow
    bounds = list(zip(np.where(signs.not_negative, 0, -limits), limits, strict=True))
    start = ODDS_WIDTH * (used & likelihood.varies & signs.likely_positive)
    # Tight enough that the digits kept do not depend on the way to the optimum.
    precision: Any = {"ftol": 1e-15, "gtol": 1e-8}
    result = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=precision)
    coefficients = coefficients_at(result.x)
    coefficients[used & likelihood.has_zeros & (coefficients == 0)] = LEAST_VETO * coefficients[0]
    return float(result.fun), coefficients


def _prior(coefficients: Floats) -> tuple[float, Floats]:
    """Minus the log prior, and its gradient.

    A coefficient is the log odds that one size of its term adds. The score's has a vague gamma
    prior. Each other term probably adds little, and probably does not drown out the score: its
    coefficient and its weight each have a Student prior, whose tails yield to clear evidence.
    """
    score, others = coefficients[0], coefficients[1:]
    weights = others / score
    odds_penalty, by_odds = _student(others, ODDS_WIDTH)
    weight_penalty, by_weight = _student(weights, WEIGHT_WIDTH)
    penalty = SCORE_RATE * score - SCORE_SHAPE * np.log(score) + odds_penalty + weight_penalty
    by_score = SCORE_RATE - (SCORE_SHAPE + by_weight @ weights) / score
    return float(penalty), np.append(by_score, by_odds + by_weight / score)


def _student(values: Floats, width: float) -> tuple[float, Floats]:
    excess = 1 + (values / width) ** 2 / TAILS
    return TAILS / 2 * float(np.log(excess).sum()), values / width**2 / excess


class _Likelihood:
    def __init__(self, terms: Floats, offsets: Integers, errors: Integers) -> None:
        self._offsets, self._lists, self._zeros = offsets, owners(offsets), np.isneginf(terms)
        self._terms = np.array([from_rank_1(t, offsets) for t in np.where(self._zeros, 0, terms)])
        self._gains = ERROR_ODDS ** from_rank_1(errors, offsets).clip(-MOST_ERRORS, MOST_ERRORS)
        self.has_zeros, self.varies = (np.array(a.any(axis=1)) for a in (self._zeros, self._terms))

    def vetoes(self, used: Flags) -> Floats:
        return np.where(self._zeros[used].any(axis=0), -np.inf, 0.0)

    def loss(self, coefficients: Floats, vetoes: Floats) -> tuple[float, Floats]:
        """Minus the log likelihood. Its gradient is each term's expectation before the references
        are seen, less that after."""
        before = softmax(combine(self._terms, coefficients) + vetoes, self._offsets)
        by_list = row_sums(before * self._gains, self._offsets)
        after = before * self._gains / by_list[self._lists]
        return -float(np.log(by_list).sum()), (self._terms * (before - after)).sum(axis=1)
