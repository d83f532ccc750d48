"""Finds weights that minimise the expected number of errors on a dev set.

The error count itself is a staircase, and its lowest step overfits. Its expectation under
softmax(sharpness * total) is smooth, and a gradient method finds the bottom.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from asrlm.core.arrays import Flags, Floats, Integers, owners, row_sums
from asrlm.core.errors import AsrlmError
from asrlm.core.lattice import GRAPH
from asrlm.core.nbest import ACOUSTIC, OLD_LM
from asrlm.core.notes import note
from asrlm.core.weights import Weights
from asrlm.rescoring.combiner import best_of_each, combine, softmax

# Decoders' scores differ a hundredfold in size, so everything here is measured in spreads: a term's
# typical standard deviation within a list. At a weight of one spread it counts like the acoustics.
SHARPNESS = 5.0
BOUND = 30.0
STARTS = (0.3, 3.0)
RIDGE = 0.01  # errors per squared spread: keeps a weight small when more of it gains nothing
FEW_UTTERANCES = 100
SIGNIFICANT_DIGITS = 4


def tune_weights(
    terms: Floats,
    columns: Sequence[str],
    offsets: Integers,
    errors: Integers,
    held: Mapping[str, float] | None = None,
    sharpness: float = SHARPNESS,
) -> Weights:
    """`terms` are those of `measure_terms`, and `errors` has each hypothesis's count. The
    columns in `held` keep the weights given there."""
    from scipy.optimize import minimize

    held = held or {}
    if ACOUSTIC in held:
        remedy = "It stays at 1, and the other weights are relative to it."
        raise AsrlmError("the acoustic weight is not tuned", remedy=remedy)
    if GRAPH in columns and GRAPH not in held:
        terms, columns = _with_graph_in_first_lm(terms, list(columns))
    if len(offsets) - 1 < FEW_UTTERANCES:
        note(
            f"a set of {len(offsets) - 1} utterance(s) is too small to tune on reliably; "
            f"use {FEW_UTTERANCES} or more"
        )
    index, acoustic = np.arange(len(terms)), list(columns).index(ACOUSTIC)
    models = (0.0,) * (len(terms) - len(columns) - 2)
    fixed = Weights(lm_weights=models, column_weights=held).vector(columns)
    is_free = ~np.isin(index, [acoustic, *map(list(columns).index, held)])
    is_model = (index >= len(columns)) & (index < len(terms) - 2)
    spreads = np.array([spread(term, offsets) for term in terms])
    acoustic_spread = spreads[acoustic] or 1.0
    # A model that only accepts or rejects, as a grammar may, has no spread but needs a weight.
    only_vetoes = (spreads == 0) & np.isneginf(terms).any(axis=1)
    units = np.where(only_vetoes, 1.0, acoustic_spread / np.where(spreads > 0, spreads, np.inf))
    objective = _ExpectedErrors(terms, offsets, errors, sharpness / acoustic_spread)
    # The first model speaks for the language. A later one may be subtracted, as an internal LM is.
    lowest = np.where((is_model & (index == len(columns))) | only_vetoes, 0.0, -BOUND)

    def weights_at(point: Floats) -> Floats:
        return np.where(is_free, point * units, fixed)

    def loss(point: Floats) -> tuple[float, Floats]:
        value, gradient = objective(weights_at(point))
        return value + RIDGE * float(point @ point), gradient * units + 2 * RIDGE * point

    # An old LM may cancel a new one and leave no slope to follow, so the models also start alone.
    is_column = is_free & (index < len(columns))
    starters = [is_model | is_column, is_model] if is_column.any() else [is_model]

    def optimum(free: Flags) -> Floats:
        # A term with zeros keeps its veto only while its weight is not exactly 0.
        floor = np.where((lowest == 0) & objective.has_zeros, 1e-3, lowest)
        bounds = list(zip(floor * free, BOUND * free, strict=True))
        results = (
            minimize(loss, start * (starter & free), jac=True, method="L-BFGS-B", bounds=bounds)
            for start, starter in product(STARTS, starters)
        )
        return np.asarray(min(results, key=lambda result: float(result.fun)).x)

    def merit(point: Floats) -> tuple[int, float]:
        # Counted errors come first: a veto that empties a list flatters the expectation.
        winners = best_of_each(combine(terms, weights_at(point)), offsets)
        return int(errors[winners].sum()), loss(point)[0]

    best = weights_at(min(map(optimum, _free_terms(terms, is_free)), key=merit))
    rounded = np.array([float(f"{weight:.{SIGNIFICANT_DIGITS}g}") + 0.0 for weight in best])
    return Weights.from_vector(np.where(is_free, rounded, fixed), columns)


def _with_graph_in_first_lm(terms: Floats, columns: list[str]) -> tuple[Floats, list[str]]:
    """What is left of Kaldi's graph score shares the first LM's weight."""
    graph, has_model, terms = columns.index(GRAPH), len(terms) > len(columns) + 2, terms.copy()
    if has_model or OLD_LM in columns:
        terms[len(columns) if has_model else columns.index(OLD_LM)] += terms[graph]
    return np.delete(terms, graph, axis=0), [name for name in columns if name != GRAPH]


def spread(term: Floats, offsets: Integers) -> float:
    """The median standard deviation within a list, over the lists in which the term varies."""
    finite = np.isfinite(term)
    values, sizes = np.where(finite, term, 0), np.maximum(row_sums(finite, offsets), 1)
    means = row_sums(values, offsets) / sizes
    squares = ((values - means[owners(offsets)]) * finite) ** 2
    deviations = np.sqrt(row_sums(squares, offsets) / sizes)
    varying = deviations[deviations > 1e-9 * np.abs(means)]
    return float(np.median(varying)) if len(varying) else 0.0


def _free_terms(terms: Floats, everything: Flags) -> Iterator[Flags]:
    """Which weights may move. A term with zeros is tried both in use and switched off, since the
    objective jumps between the two."""
    with_zeros = np.flatnonzero(everything & np.isneginf(terms).any(axis=1))
    yield everything
    for off in [*with_zeros, *([with_zeros] if len(with_zeros) > 1 else [])]:
        yield everything & ~np.isin(np.arange(len(terms)), off)


class _ExpectedErrors:
    def __init__(
        self, terms: Floats, offsets: Integers, errors: Integers, sharpness: float
    ) -> None:
        self._terms, self._offsets, self._errors, self._sharpness = (
            terms,
            offsets,
            errors,
            sharpness,
        )
        self._lists, self._finite_terms = owners(offsets), np.nan_to_num(terms, neginf=0)
        self.has_zeros = np.isneginf(terms).any(axis=1)

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        """The value, and its gradient: the covariance of each term with the errors."""
        posteriors = softmax(self._sharpness * combine(self._terms, weights), self._offsets)
        expected = row_sums(posteriors * self._errors, self._offsets)
        slopes = self._sharpness * posteriors * (self._errors - expected[self._lists])
        return float(expected.sum()), (self._finite_terms * slopes).sum(axis=1)
