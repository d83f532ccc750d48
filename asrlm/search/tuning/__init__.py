"""Tunes the weights of any terms on a dev set's lists, each by its own policy."""

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.notes import note
from asrlm.core.weights import Weights
from asrlm.search.terms import Policy, Terms
from asrlm.search.totals import best_of_each, totals_of
from asrlm.search.tuning.likelihood import likeliest_weights

FEW_UTTERANCES = 100
SIGNIFICANT_DIGITS = 4


def tune_weights(terms: Terms, lists: NBestLists, errors: Integers) -> Weights:
    """The lists have a column for each term, and `errors` has each hypothesis's count.

    Terms that must gain stay 0 unless they save a standard error each (Breiman et al., 1984).
    """
    if len(lists) < FEW_UTTERANCES:
        note(f"a set of fewer than {FEW_UTTERANCES} utterances is too small to tune on reliably")

    def errors_of(weights: Weights) -> Integers:
        totals = totals_of(lists.columns, terms.weights_of(weights))
        return errors[best_of_each(totals, lists.offsets)]

    full = _fit(terms, lists, errors)
    doubtful = [name for name in terms.having(Policy.IF_IT_GAINS) if lists.columns[name].any()]
    if not doubtful:
        return full
    plain = _fit(terms.with_policy(Policy.FIXED, *doubtful), lists, errors)
    saved = errors_of(plain) - errors_of(full)
    return full if saved.sum() > len(doubtful) * np.sqrt(saved @ saved) else plain


def _fit(terms: Terms, lists: NBestLists, errors: Integers) -> Weights:
    """The fixed terms add up to one score, and a tied term adds to each that it is tied to."""
    columns, tied = dict(lists.columns), terms.having(Policy.TIED)
    for name in reversed(tied):  # one may be tied to an earlier one
        for leader in terms[name].tied_to:
            columns[leader] = columns[leader] + columns[name]
    weights = {name: terms[name].default or 0.0 for name in terms.having(Policy.FIXED)}
    free = {terms[name]: columns[name] for name in terms if name not in (*weights, *tied)}

    scale, found = likeliest_weights(totals_of(columns, weights), free, lists.offsets, errors)

    weights |= {term.name: rounded(weight) for term, weight in zip(free, found, strict=True)}
    for name in tied:
        weights[name] = sum((weights[leader] for leader in terms[name].tied_to), 0.0)
    return terms.as_weights(weights, rounded(scale))


def rounded(value: float) -> float:
    return float(f"{value:.{SIGNIFICANT_DIGITS}g}") + 0.0
