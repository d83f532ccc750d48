"""Do the hypotheses leave a language model anything to do, and do their scores point up?"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from asrlm.diagnosis.evidence import Evidence, Fact, Finding
from asrlm.metrics.wer import percent
from asrlm.search.lists.order import REMEDY
from asrlm.text.case import fold

ALIKE_SHARE = 0.5
LITTLE_ROOM = 0.05  # of the first pass's errors
MORE_HYPOTHESES = "Decode again with a wider beam, and keep more distinct hypotheses or lattices."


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
