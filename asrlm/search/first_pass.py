"""What the recogniser chose, and by which weights, as far as its output says."""

from dataclasses import replace

from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.lattice import PRONUNCIATION
from asrlm.core.hypotheses.nbest import ACOUSTIC, OLD_LM
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.search.lists.order import REMEDY
from asrlm.search.space import FIRST_PASS, Choices, Rescorer, SearchSpace


def check_first_pass(space: SearchSpace, references: Transcripts | None) -> None:
    if fault := space.order_fault(references):
        raise AsrlmError(fault, path=space.first_pass().path, remedy=REMEDY)


def baseline(space: SearchSpace, references: Transcripts) -> tuple[str, Transcripts]:
    """The first pass and its name. An unknown one is the best that the old LM can do on these
    references, as Kaldi's scoring reports it, so that no gain is overstated."""
    if space.knows_first_pass:
        return space.first_pass_name, space.first_pass()
    alone = space.with_models([])
    name = f"{FIRST_PASS} (old LM tuned on this set)"
    return name, alone.choose(alone.tune(references)).transcripts


def completed(space: SearchSpace, given: Weights | None) -> Weights:
    """Weights that name no model and no old LM leave the LM scores as the first pass had them."""
    if given and (given.lm_weights or OLD_LM in given.column_weights):
        return given
    if (own := space.own_weights) is None:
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
    is_plain = given in (None, Weights()) and not mbr and not rescorer.acts_by_default
    if is_plain:
        check_first_pass(space, None)
    if is_plain and space.own_weights is None and space.knows_first_pass:
        return Choices(space.first_pass(), space.first_pass_scores()), Weights()
    weights = completed(space, given)
    return rescorer.choose(weights, mbr=mbr), weights
