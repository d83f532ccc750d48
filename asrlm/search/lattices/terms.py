"""On a lattice, each term of the total is a column of the links."""

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.hypotheses.nbest import OLD_LM
from asrlm.search.combiner import totals_of
from asrlm.search.terms import WORDS, Term, Terms

USUAL_LM_WEIGHT = 10.0  # of HMM recognisers


def own_totals(lattice: Lattice, lm_weight: float = 1.0) -> Floats:
    """Under the recogniser's own weights, and `lm_weight` if it states none for its LM."""
    weights = dict(Terms.of(list(lattice.columns), [Term(WORDS)]).weights_of(lattice.own_weights))
    if OLD_LM not in lattice.own_weights.column_weights:
        weights[OLD_LM] = lm_weight
    return totals_of({**lattice.columns, WORDS: lattice.has_word.astype(np.float32)}, weights)
