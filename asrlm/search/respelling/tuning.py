"""Tunes the bonus and the terms of respelling for lists that are right and for ones that are not.

On a dev set whose lists hold the rare words that were spoken, any other rare word is an error, so
tuning would learn to overwrite it. So the set is also searched with those phrases left out.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Integers, offsets_of
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.metrics.settings import ScoringSettings
from asrlm.search.combiner import best_of_each, totals_of
from asrlm.search.lists.scored import hypothesis_errors
from asrlm.search.respelling.respeller import Respeller
from asrlm.search.respelling.terms import DEFAULTS, LETTER_EDITS
from asrlm.search.terms import HOT_WORDS, Term, Terms, TermWeights
from asrlm.search.tuning import rounded
from asrlm.search.tuning.close_calls import from_rank_1
from asrlm.search.tuning.likelihood import likeliest_weights

COUNTS = 1, 3  # of the two sides: in use, most utterances have none of the listed phrases


class Side(NamedTuple):
    lists: NBestLists
    respeller: Respeller | None


def corrected(
    weights: Weights,
    terms: Terms,
    held: TermWeights,
    sides: Sequence[Side],
    ref: Transcripts,
    scoring: ScoringSettings,
) -> Weights:
    """`weights` are tuned on the first side, with no respelling."""

    def having(columns: TermWeights) -> Weights:
        return replace(weights, column_weights={**weights.column_weights, **columns, **held})

    if from_rank_1(sides[0].lists.columns[HOT_WORDS], sides[0].lists.offsets).any():
        judged = [
            (lists, hypothesis_errors(lists, ref, scoring), n) for (lists, _), n in _counted(sides)
        ]
        [bonus] = _tuned([HOT_WORDS], terms.weights_of(weights), judged).values()
        weights = having({HOT_WORDS: max(bonus, 0.0) if weights.column_weights[HOT_WORDS] else 0.0})
    else:  # nothing shows what it should be
        unnamed = replace(weights, column_weights=without(weights.column_weights, [HOT_WORDS]))
        weights = having({HOT_WORDS: rounded(terms.weights_of(unnamed)[HOT_WORDS])})

    by_name, judged = terms.weights_of(weights), []
    for (lists, respeller), count in _counted(sides):
        winners = best_of_each(totals_of(lists.columns, by_name), lists.offsets)
        if respeller and (sites := respeller.sites(lists.transcripts(winners))):
            judged.append((sites.lists, sites.errors(ref, scoring), count))
    own = {name: rounded(by_name[name]) for name in DEFAULTS if name in terms}
    # The scale of the totals is tuned too, so one weight must stay.
    free = [name for name in own if name not in (LETTER_EDITS, *held)]
    return having(own | (_tuned(free, by_name, judged) if judged else {}))


def without(weights: TermWeights, names: Sequence[str]) -> TermWeights:
    return {name: weight for name, weight in weights.items() if name not in names}


def _counted(sides: Sequence[Side]) -> list[tuple[Side, int]]:
    return list(zip(sides, COUNTS, strict=True))


def _tuned(
    names: Sequence[str], weights: TermWeights, judged: Sequence[tuple[NBestLists, Integers, int]]
) -> dict[str, float]:
    """The tuner finds what to add to each weight, so on a small dev set they stay as they were."""
    parts = [(lists, errors) for lists, errors, count in judged for _ in range(count)]
    totals = np.concatenate([totals_of(lists.columns, weights) for lists, _ in parts])
    free = {Term(name): np.concatenate([p.columns[name] for p, _ in parts]) for name in names}
    offsets = offsets_of(np.concatenate([np.diff(lists.offsets) for lists, _ in parts]))
    _, changes = likeliest_weights(totals, free, offsets, np.concatenate([e for _, e in parts]))
    return {name: rounded(weights[name] + add) for name, add in zip(names, changes, strict=True)}
