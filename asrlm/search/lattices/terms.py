"""On a lattice, each term of the total is a column: those of the input, then `lm1`, `lm2`, ... for
the models, then the words and the OOVs."""

from collections.abc import Mapping, Sequence

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.hypotheses.nbest import OLD_LM
from asrlm.core.weights import Weights
from asrlm.search.combiner import combine, with_graph_weight

WORDS, OOVS = "words", "oovs"
USUAL_LM_WEIGHT = 10.0  # of HMM recognisers

TermWeights = Mapping[str, float]


def model_columns(models: int) -> list[str]:
    return [f"lm{number}" for number in range(1, models + 1)]


def term_weights(weights: Weights, columns: Sequence[str]) -> TermWeights:
    names = [*columns, *model_columns(len(weights.lm_weights)), WORDS, OOVS]
    vector = with_graph_weight(weights, columns).vector(columns)
    return dict(zip(names, vector.tolist(), strict=True))


def link_totals(lattice: Lattice, weights: TermWeights) -> Floats:
    """Over the columns that the lattice has so far."""
    vector = np.array([weights.get(name, 0.0) for name in lattice.columns])
    return combine(list(lattice.columns.values()), vector)


def with_word_counts(lattice: Lattice) -> Lattice:
    return lattice.with_columns({WORDS: lattice.has_word.astype(np.float32)})


def own_totals(lattice: Lattice, lm_weight: float = 1.0) -> Floats:
    """Under the recogniser's own weights, and `lm_weight` if it states none for its LM."""
    weights = dict(term_weights(lattice.own_weights, list(lattice.columns)))
    if OLD_LM not in lattice.own_weights.column_weights:
        weights[OLD_LM] = lm_weight
    return link_totals(with_word_counts(lattice), weights)
