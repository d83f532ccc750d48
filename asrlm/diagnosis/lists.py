"""Do the hypotheses leave a language model anything to do, and do their scores point up?"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from asrlm.core.arrays import Floats, Integers
from asrlm.core.nbest import ACOUSTIC, OLD_LM, NBestLists
from asrlm.core.transcripts import Transcripts
from asrlm.core.vocabulary import fold
from asrlm.diagnosis.evidence import Evidence, Fact, Finding
from asrlm.metrics.wer import percent
from asrlm.rescoring.combiner import best_of_each
from asrlm.rescoring.lists import hypothesis_errors

OLD_LM_WEIGHTS = (0, 1, 3, 10, 30)  # the first pass ranked by one of these, or near enough
LAST_SHARE = 0.7
ALIKE_SHARE = 0.5
LITTLE_ROOM = 0.05  # of the first pass's errors
MORE_HYPOTHESES = "Decode again with a wider beam, and keep more distinct hypotheses or lattices."


def check_signs(evidence: Evidence) -> Iterator[Finding]:
    lists, references = evidence.lists, evidence.references
    if lists is None:
        return
    if sign := _rank_1_is_lowest(lists) or (references and _lowest_is_best(lists, references)):
        yield Finding(
            "costs",
            f"The scores look like costs: {sign}. Here higher is better, so rescoring prefers "
            "what the recogniser liked least.",
            "Negate the scores. In a CSV file, naming the column `cost` does that.",
            1.0,
        )


def _rank_1_is_lowest(lists: NBestLists) -> str | None:
    acoustic, old_lm = (
        np.nan_to_num(lists.columns.get(name, 0.0), neginf=-1e30) for name in (ACOUSTIC, OLD_LM)
    )
    totals = [acoustic + weight * old_lm for weight in OLD_LM_WEIGHTS]
    as_scores = max(_share_led_by_rank_1(total, lists.offsets) for total in totals)
    as_costs = max(_share_led_by_rank_1(-total, lists.offsets) for total in totals)
    if as_costs > max(as_scores, LAST_SHARE):
        return f"in {as_costs:.0%} of the lists the first hypothesis has the lowest score"
    return None


def _share_led_by_rank_1(totals: Floats, offsets: Integers) -> float:
    """Among the lists whose totals differ at all."""
    highest, lowest = (end.reduceat(totals, offsets[:-1]) for end in (np.maximum, np.minimum))
    leads = (totals[offsets[:-1]] == highest)[highest > lowest]
    return float(leads.mean()) if len(leads) else 0.0


def _lowest_is_best(lists: NBestLists, references: Transcripts) -> str | None:
    """Catches lists that were sorted by their costs as if by scores."""
    if OLD_LM in lists.columns:  # then the acoustic score alone need not rank well
        return None
    errors, scores = hypothesis_errors(lists, references), lists.columns[ACOUSTIC]
    of_highest, of_lowest = (errors[best_of_each(s * scores, lists.offsets)] for s in (1, -1))
    excess = of_highest - of_lowest
    if excess.sum() > 3 * np.sqrt((excess**2).sum()):  # three standard errors
        return (
            f"the highest-scored hypotheses have {of_highest.sum():,} errors, and the "
            f"lowest-scored only {of_lowest.sum():,}"
        )
    return None


def check_variety(evidence: Evidence) -> Iterator[Finding | Fact]:
    if (lists := evidence.lists) is None:
        return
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
    yield Fact(
        "first_pass_wer", first_pass.wer, f"the first pass has WER {percent(first_pass.wer)}"
    )
    yield Fact("oracle_wer", oracle.wer, f"the best possible choice has WER {percent(oracle.wer)}")
    if first_pass.errors - oracle.errors <= LITTLE_ROOM * first_pass.errors:
        yield Finding(
            "room",
            f"There is no room below the first pass: it has {first_pass.errors:,} errors, and the "
            f"best choice for every utterance has {oracle.errors:,}. A model can only do harm.",
            MORE_HYPOTHESES,
            0.5,
        )
