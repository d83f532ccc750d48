"""Tunes the search's weights on the texts that it has found.

A good network leaves a dev set with few close calls, and every free weight overfits those. So only
the models' weights are always free.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, owners
from asrlm.core.hypotheses.nbest import ACOUSTIC, Hypothesis, NBestLists
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.search.combiner import best_of_each
from asrlm.search.ctc.departures import DEPARTURES
from asrlm.search.ctc.recording_cache import CACHE
from asrlm.search.features.spelling import SPELLING
from asrlm.search.lists.space import ScoredLists, hypothesis_errors
from asrlm.search.tuning import COUNTS, tune_weights

FACTORS = (SPELLING, CACHE)  # the score columns that multiply the first model's P(word)
COLUMNS = (*FACTORS, DEPARTURES)  # all that the search can weigh


def pooled(searches: Sequence[NBestLists]) -> NBestLists:
    """Each text once. Pruning only loses paths, so its highest score is the truest."""
    best: dict[str, dict[str, dict[str, float]]] = {}  # by utterance, and then by text
    for lists in searches:
        utterances = [lists.utterances[owner] for owner in owners(lists.offsets).tolist()]
        rows = np.column_stack(list(lists.columns.values())).tolist()
        for utterance, text, row in zip(utterances, lists.texts, rows, strict=True):
            scores = dict(zip(lists.columns, row, strict=True))
            found = best.setdefault(utterance, {})
            if text not in found or scores[ACOUSTIC] > found[text][ACOUSTIC]:
                found[text] = scores
    return NBestLists.of(Hypothesis(u, *one) for u, found in best.items() for one in found.items())


def tune_search(scored: ScoredLists, references: Transcripts, held: Mapping[str, float]) -> Weights:
    """The factors share the first model's weight. The word bonus and the OOV penalty stay 0 unless
    they save more than a standard error each (after Breiman et al., 1984)."""
    columns, offsets, terms = list(scored.lists.columns), scored.lists.offsets, scored.terms.copy()
    errors = hypothesis_errors(scored.lists, references)
    tied = [name for name in FACTORS if name in columns and name not in held]
    for name in tied:
        terms[len(columns)] += terms[columns.index(name)]

    def fit(terms: Floats) -> tuple[Weights, Integers]:
        fixed = {**held, **dict.fromkeys(tied, 0)}
        weights = tune_weights(terms, columns, offsets, errors, fixed, first_lm_leads=True)
        shared = dict.fromkeys(tied, sum(weights.lm_weights[:1]))
        weights = replace(weights, column_weights={**weights.column_weights, **shared})
        return weights, errors[best_of_each(scored.totals(weights), offsets)]

    full, full_errors = fit(terms)
    extra_weights = terms[-2:].any(axis=1).sum()  # the counts of words and of OOVs
    terms[-2:] = 0
    plain, plain_errors = fit(terms)
    saved = plain_errors - full_errors
    return full if saved.sum() > extra_weights * np.sqrt(saved @ saved) else plain


def acoustic_scale(lists: NBestLists, references: Transcripts) -> float | None:
    """The scale of the posteriors where only the acoustic score counts."""
    terms = np.pad([lists.columns[ACOUSTIC]], [(0, COUNTS), (0, 0)])
    errors = hypothesis_errors(lists, references)
    return tune_weights(terms, [ACOUSTIC], lists.offsets, errors).posterior_scale
