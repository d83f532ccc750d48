"""Tunes the bonus and the terms of respelling for lists that are right and for ones that are not.

On a dev set whose lists hold the rare words that were spoken, any other rare word is an error, so
tuning would learn to overwrite it. So the set is also searched with those phrases left out.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Integers, offsets_of
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.search.respelling.respeller import Respeller
from asrlm.search.respelling.terms import DEFAULTS, LETTER_EDITS
from asrlm.search.space import Rescorer
from asrlm.search.terms import HOT_WORDS, Term, Terms, TermWeights
from asrlm.search.totals import best_of_each, totals_of
from asrlm.search.tuning import rounded
from asrlm.search.tuning.likelihood import likeliest_weights

COUNTS = 1, 3  # of the two sides in respelling, which has no sound to check a phrase against


class Side(NamedTuple):
    """The dev set with the right lists, or with the wrong ones."""

    search: Rescorer
    lists: NBestLists  # its candidates
    respeller: Respeller | None


def tune_biasing(
    weights: Weights, terms: Terms, held: TermWeights, sides: Sequence[Side], ref: Transcripts
) -> Weights:
    """`weights` with the bonus and the terms of respelling, each tuned unless it is held."""
    by_name = dict(terms.weights_of(weights))
    if HOT_WORDS not in held:
        judged = [(*search.rivals(lists, ref), 1) for search, lists, _ in sides]
        by_name[HOT_WORDS] = max(0.0, _tuned([HOT_WORDS], by_name, judged)[HOT_WORDS])

    judged = []
    for (search, lists, respeller), count in zip(sides, COUNTS, strict=True):
        winners = best_of_each(totals_of(lists.columns, by_name), lists.offsets)
        if respeller and (sites := respeller.sites(lists.transcripts(winners))):
            judged.append((sites.lists, sites.errors(ref, search.scoring), count))
    own = [name for name in DEFAULTS if name in terms and name not in held]
    if judged:  # the scale of the totals is tuned too, so one weight must stay
        by_name |= _tuned([name for name in own if name != LETTER_EDITS], by_name, judged)
    found = {name: rounded(by_name[name]) for name in (HOT_WORDS, *own)}
    return replace(weights, column_weights={**weights.column_weights, **without(found, held)})


def without(weights: TermWeights, names: Collection[str]) -> TermWeights:
    return {name: weight for name, weight in weights.items() if name not in names}


def _tuned(
    names: Sequence[str], weights: TermWeights, judged: Sequence[tuple[NBestLists, Integers, int]]
) -> dict[str, float]:
    """The tuner finds what to add to each weight, so on a small dev set they stay as they were."""
    parts = [(lists, errors) for lists, errors, count in judged for _ in range(count)]
    totals = np.concatenate([totals_of(lists.columns, weights) for lists, _ in parts])
    free = {Term(name): np.concatenate([p.columns[name] for p, _ in parts]) for name in names}
    offsets = offsets_of(np.concatenate([np.diff(lists.offsets) for lists, _ in parts]))
    _, changes = likeliest_weights(totals, free, offsets, np.concatenate([e for _, e in parts]))
    return {name: weights[name] + add for name, add in zip(names, changes, strict=True)}
