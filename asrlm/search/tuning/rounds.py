"""Tunes any space that must be searched again for each set of weights (Och, 2003).

In turn, the best texts under the present weights join a pool, and the weights are tuned on it.
"""

from collections.abc import Callable, Iterable
from itertools import chain

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, offsets_of
from asrlm.core.hypotheses.nbest import ACOUSTIC, NBestLists
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.metrics.settings import ScoringSettings
from asrlm.search.lists.scored import hypothesis_errors
from asrlm.search.terms import Terms
from asrlm.search.totals import totals_of
from asrlm.search.tuning import tune_weights

SETTLED = 1.02  # the growth of the pool below which rounds stop


class Pool:
    """Each utterance's candidates so far, with their terms. The first to come is its rank 1."""

    def __init__(self, terms: Terms, references: Transcripts, scoring: ScoringSettings) -> None:
        self.terms, self._references, self._scoring = terms, references, scoring
        self._lists: dict[str, dict[str, Floats]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._lists.values()))

    def add(self, found: Iterable[NBestLists], weights: Weights) -> None:
        """Pruning only loses paths, so of a text's two totals the higher is the truer. Between
        two impossible ones, the acoustic score tells."""
        by_name = self.terms.weights_of(weights)
        for lists in found:
            keys = list(zip(lists.utterance_of_each(), lists.texts, strict=True))
            new = np.column_stack([lists.columns[name] for name in self.terms])
            pooled = (self._lists.setdefault(utterance, {}) for utterance, _ in keys)
            old = np.array([p.get(k[1], row) for p, k, row in zip(pooled, keys, new, strict=True)])
            before, now = (totals_of(self._columns(rows), by_name) for rows in (old, new))
            sounds_likelier = self._columns(new)[ACOUSTIC] >= self._columns(old)[ACOUSTIC]
            for row in np.flatnonzero(np.where(now == before, sounds_likelier, now > before)):
                self._lists[keys[row][0]][keys[row][1]] = new[row]

    def lists(self) -> tuple[NBestLists, Integers]:
        """And the errors of each hypothesis."""
        pooled = self._lists.values()
        columns = self._columns(np.array([row for texts in pooled for row in texts.values()]))
        offsets = offsets_of(list(map(len, pooled)))
        lists = NBestLists(list(self._lists), offsets, Corpus.of(chain(*pooled)), columns)
        return lists, self.errors_in(lists)

    def errors_in(self, lists: NBestLists) -> Integers:
        return hypothesis_errors(lists, self._references, self._scoring)

    def _columns(self, rows: Floats) -> dict[str, Floats]:
        return dict(zip(self.terms, rows.T.copy(), strict=True))


def tune_in_rounds(
    search: Callable[[Weights], Iterable[NBestLists]], pool: Pool, weights: Weights, rounds: int
) -> Weights:
    for _ in range(rounds):
        before = len(pool)
        pool.add(search(weights), weights)
        weights = tune_weights(pool.terms, *pool.lists())
        if len(pool) < SETTLED * before:
            break
    return weights
