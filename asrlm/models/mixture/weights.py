"""A mixture's weights, by expectation maximisation.

Each token is credited to the parts in proportion to weight_k P_k(w | h). A part's new weight is
its credit, divided by the chances that it had; if no part ever abstains, by the number of tokens.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError
from asrlm.core.notes import note

ITERATIONS = 1000
TOLERANCE = 1e-6  # EM stops when no weight moves further


def fit_weights(scores: Floats) -> Floats:
    """`scores` has a row for each part and a column for each token: ln P, or NaN if it abstains."""
    possible = (np.exp(scores) > 0).any(axis=0)
    if not possible.any():
        remedy = "Give text in the models' language and spelling."
        raise AsrlmError("the models give every word of the text probability zero", remedy=remedy)
    if not possible.all():
        note(f"tuning skips {(~possible).sum():,} tokens to which every model gives probability 0")
    weights: Floats = np.zeros(len(scores))
    for improved in islice(improving_weights(scores[:, possible]), ITERATIONS):
        moved, weights = np.abs(improved - weights).max(), improved
        if moved < TOLERANCE:
            break
    return weights


def improving_weights(scores: Floats) -> Iterator[Floats]:
    voting = (~np.isnan(scores)).astype(float)
    probabilities = np.nan_to_num(np.exp(scores))
    weights = np.full(len(scores), 1 / len(scores))
    while True:
        credit = weights * (probabilities @ (1 / (weights @ probabilities)))
        chances = voting @ (1 / (weights @ voting))
        weights = np.divide(credit, chances, out=np.zeros_like(credit), where=chances > 0)
        weights /= weights.sum()
        yield weights
