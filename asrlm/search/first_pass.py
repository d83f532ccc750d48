"""What the recogniser chose, and by which weights, as far as its output says."""

from dataclasses import replace

import numpy as np

from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.lattice import PRONUNCIATION
from asrlm.core.hypotheses.nbest import ACOUSTIC, OLD_LM
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.search.lists.order import REMEDY, order_fault
from asrlm.search.lists.recombination import Recombiner
from asrlm.search.lists.space import ListSpace
from asrlm.search.space import FIRST_PASS, Choices, Rescorer, SearchSpace, first_pass_name


def knows_first_pass(space: SearchSpace) -> bool:
    """Not so for lattices whose best paths depend on an LM weight that they do not state."""
    return bool(getattr(space, "knows_first_pass", True))


def own_weights(space: SearchSpace) -> Weights | None:
    """Those that the first pass chose by; None if the input does not state them."""
    return getattr(space, "own_weights", Weights())


def check_first_pass(space: SearchSpace, references: Transcripts | None) -> None:
    if isinstance(space, ListSpace) and (fault := order_fault(space.lists, references)):
        raise AsrlmError(fault, path=space.lists.path, remedy=REMEDY)


def baseline(space: SearchSpace, references: Transcripts) -> tuple[str, Transcripts]:
    """The first pass and its name. An unknown one is the best that the old LM can do on these
    references, as Kaldi's scoring reports it, so that no gain is overstated."""
    if knows_first_pass(space):
        return first_pass_name(space), space.first_pass()
    alone = space.with_models([])
    name = f"{FIRST_PASS} (old LM tuned on this set)"
    return name, alone.choose(alone.tune(references)).transcripts


def completed(space: SearchSpace, given: Weights | None) -> Weights:
    """Weights that name no model and no old LM leave the LM scores as the first pass had them."""
    if given and (given.lm_weights or OLD_LM in given.column_weights):
        return given
    if (own := own_weights(space)) is None:
        if given and _lm_columns(given):
            return given
        raise AsrlmError(
            "the input has LM scores, but does not say how the recogniser weighed them",
            path=space.first_pass().path,
            remedy=f"Give each score's weight, as in --column-weight {OLD_LM}=10 for Kaldi's LMWT "
            "10, or find the weights with `asrlm tune`.",
        )
    if given is None or _lm_columns(own) <= _lm_columns(given):
        return given or own
    return replace(given, column_weights={**own.column_weights, **given.column_weights})


def _lm_columns(weights: Weights) -> set[str]:
    return weights.column_weights.keys() - {ACOUSTIC, PRONUNCIATION}


def choose(
    space: SearchSpace, rescorer: Rescorer, given: Weights | None, *, mbr: bool
) -> tuple[Choices, Weights]:
    """The winners, and the weights that they won by. With no weights given or stated, the first
    pass stands; its scores are the acoustic ones, where those are known."""
    is_plain = given in (None, Weights()) and not mbr and not isinstance(rescorer, Recombiner)
    if is_plain:
        check_first_pass(space, None)
    if is_plain and own_weights(space) is None and knows_first_pass(space):
        first_pass = space.first_pass()
        scores = np.full(len(first_pass), np.nan)
        if isinstance(space, ListSpace):
            scores = space.lists.columns[ACOUSTIC][space.lists.offsets[:-1]]
        return Choices(first_pass, scores), Weights()
    weights = completed(space, given)
    return rescorer.choose(weights, mbr=mbr), weights
