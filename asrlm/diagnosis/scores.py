"""Do the hypotheses leave a model anything to do, and do the weights suit their scores?"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from asrlm.core.hypotheses.nbest import ACOUSTIC
from asrlm.core.weights import Weights
from asrlm.diagnosis.evidence import Evidence, Fact, Finding
from asrlm.metrics.wer import percent
from asrlm.report.rescoring import weights_text
from asrlm.search.lists.order import REMEDY
from asrlm.search.space import SHORT_LIST
from asrlm.search.tuning.close_calls import typical_gaps
from asrlm.text.case import fold

ALIKE_SHARE = 0.5
LITTLE_ROOM = 0.05  # of the first pass's errors
MORE_HYPOTHESES = "Decode again with a wider beam, and keep more distinct hypotheses or lattices."
# A model's pull is its weighted gap between a list's top hypotheses, over the recogniser's gap.
WEAKEST_PULL, STRONGEST_PULL = 0.02, 8.0
TUNE = "Find the weights with `asrlm tune` on a dev set."


def check_signs(evidence: Evidence) -> Iterator[Finding]:
    if fault := evidence.space.order_fault(evidence.references):
        yield Finding("costs", f"The lists are upside down: {fault}.", REMEDY, 1.0)


def check_variety(evidence: Evidence) -> Iterator[Finding | Fact]:
    lists = evidence.space.shortlists(None)
    texts, bounds = list(lists.texts.respell(fold)), lists.offsets.tolist()
    distinct = np.array([len(set(texts[start:stop])) for start, stop in pairwise(bounds)])
    mean, alike = float(distinct.mean()), float(np.mean(distinct == 1))
    yield Fact("distinct_hypotheses", mean, f"a list has {mean:.1f} distinct hypotheses on average")
    if alike > ALIKE_SHARE:
        cause = f"The lists have no variety: {alike:.0%} of them hold only one distinct text."
        yield Finding("variety", cause, MORE_HYPOTHESES, 0.97 * alike)


def check_room(evidence: Evidence) -> Iterator[Finding | Fact]:
    if evidence.references is None:
        return
    first_pass = evidence.errors_of(evidence.first_pass)
    oracle = evidence.errors_of(evidence.space.oracle(evidence.references))
    text = f"the {evidence.first_pass_name} has WER {percent(first_pass.wer)}"
    yield Fact("first_pass_wer", first_pass.wer, text)
    yield Fact("oracle_wer", oracle.wer, f"the best possible choice has WER {percent(oracle.wer)}")
    if first_pass.errors - oracle.errors <= LITTLE_ROOM * first_pass.errors:
        yield Finding(
            "room",
            f"There is no room below the first pass: it has {first_pass.errors:,} errors, and the "
            f"best choice for every utterance has {oracle.errors:,}. A model can only do harm.",
            MORE_HYPOTHESES,
            0.5,
        )


def check_weights(evidence: Evidence) -> Iterator[Finding | Fact]:
    if (weights := evidence.weights) is None:
        return
    findings = list(_out_of_scale(evidence, weights))
    if evidence.references is None:
        yield from findings
        return
    first_pass = evidence.errors_of(evidence.first_pass)
    given = evidence.errors_under(weights)
    yield Fact("wer", given.wer, f"these weights give WER {percent(given.wer)}")
    if not findings and given.errors <= first_pass.errors:
        return
    better = evidence.rescorer.tune(evidence.references)
    tuned = evidence.errors_under(better)
    if given.errors <= tuned.errors:  # however odd they look, they work
        return
    if findings:
        yield from findings
    else:
        yield Finding(
            "weights",
            f"The weights do harm: they take the WER from {percent(first_pass.wer)} to "
            f"{percent(given.wer)}. Fitted to these very references, `{weights_text(better)}` "
            f"gives {percent(tuned.wer)}.",
            f"{TUNE} Weights fitted to a test set flatter it, so do not report that figure.",
            0.52,
        )


def _out_of_scale(evidence: Evidence, weights: Weights) -> Iterator[Finding]:
    scored = evidence.rescorer.candidates(weights, SHORT_LIST)
    columns, offsets = scored.lists.columns, scored.lists.offsets
    # Near the top of a list a weighted old LM all but cancels the acoustics, so each counts alone.
    models = zip(evidence.models, weights.lm_weights, scored.terms.models, strict=True)
    for named, weight, term in models:
        recogniser, own = typical_gaps(columns[ACOUSTIC], columns[term], offsets)
        if not (recogniser and own):
            continue
        pull = abs(weight) * own / recogniser
        is_alone = len(evidence.models) == 1
        if pull > STRONGEST_PULL:
            effect = "drowns out the recogniser"
        elif is_alone and weight < 0:
            effect = "is negative, and so prefers unlikely sentences"
        elif is_alone and pull < WEAKEST_PULL:
            effect = "is too small to change anything"
        else:
            continue
        yield Finding(
            "lm_weight",
            f"The LM weight is out of scale: {weight:g} for {named.name} {effect}. Within a list, "
            f"acoustic scores vary by about {recogniser:.3g} and the model's by {own:.3g}, so the "
            f"two count alike at a weight of {recogniser / own:.2g}.",
            TUNE,
            0.9,
        )
