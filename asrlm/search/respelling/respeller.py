"""Respells the best text of each utterance with the edits that raise its total."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats, offsets_of
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.progress import progress
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.search.features import features_of
from asrlm.search.features.counts import Oovs
from asrlm.search.lists.scored import measured
from asrlm.search.respelling.edits import Edit, applied, only_case, proposals
from asrlm.search.respelling.sites import Sites
from asrlm.search.respelling.terms import respelling_terms
from asrlm.search.space import SearchSpace
from asrlm.search.terms import TermWeights
from asrlm.search.totals import totals_of, weigh
from asrlm.search.tuning.close_calls import from_rank_1


class Proposals(NamedTuple):
    edits: list[Edit]
    gains: Floats  # a row for each edit, and a column for each term


class Respelled(NamedTuple):
    text: str
    gains: dict[str, float]  # of each term
    gain: float  # of the total


class Respeller:
    def __init__(self, space: SearchSpace, models: Sequence[Scorer]) -> None:
        assert space.hot_words is not None
        self._hot_words, self._features = space.hot_words, features_of(space, models)
        self._oovs = Oovs(models[:1], space.options) if models else None
        self.terms = respelling_terms(self._hot_words, has_model=bool(models))
        self._names = [term.name for term in (*(f.term for f in self._features), *self.terms)]
        self._measured: dict[tuple[str, str], Proposals | None] = {}  # by utterance and text

    def sites(self, heard: Transcripts) -> Sites | None:
        """With a column for each term of the text and of respelling."""
        edits = {}
        with progress("Respelling", len(heard)) as advance:
            for utterance, text in heard.items():
                phrases = self._hot_words.of(utterance)
                edits[utterance] = proposals(text.split(), phrases, endings=bool(self._oovs))
                advance(1)
        if not any(edits.values()):
            return None
        sites = Sites.of(heard, edits, only_case(heard.texts.words) or str)
        sites = replace(sites, lists=measured(sites.lists, self._features))
        columns = {**sites.lists.columns, **sites.columns(self._oovs)}
        return replace(sites, lists=replace(sites.lists, columns=columns))

    def respelled(self, heard: Transcripts, weights: TermWeights) -> dict[str, Respelled]:
        """Edits are chosen one by one, and the features then score each new text whole."""
        by_term = np.array([weights[name] for name in self._names])
        case, texts, sums = only_case(heard.texts.words) or str, {}, []
        for utterance, (edits, gains) in self._proposed(heard).items():
            if rows := _best(edits, weigh(gains.T, by_term).sum(axis=0)):
                texts[utterance] = applied(heard[utterance].split(), (edits[r] for r in rows), case)
                sums.append(gains[rows].sum(axis=0))
        if not texts:
            return {}
        both = Corpus.of(text for u, new in texts.items() for text in (heard[u], new))
        pairs = NBestLists(list(texts), offsets_of([2] * len(texts)), both, {})
        columns = dict(zip(self._names, np.array(sums).T, strict=True))
        for name, scores in measured(pairs, self._features).columns.items():
            columns[name] = scores[1::2] - np.nan_to_num(scores[::2], neginf=0)
        totals = totals_of(columns, weights).tolist()
        return {
            utterance: Respelled(text, {name: columns[name][row] for name in columns}, totals[row])
            for row, (utterance, text) in enumerate(texts.items())
            if totals[row] > 0
        }

    def _proposed(self, heard: Transcripts) -> dict[str, Proposals]:
        """Other weights mostly choose the same texts, so each is measured once."""
        new = [u for u, text in heard.items() if (u, text) not in self._measured]
        unmeasured = Transcripts(new, heard.select(new))
        self._measured |= dict.fromkeys(unmeasured.items())
        if sites := self.sites(unmeasured):
            lists, start = sites.lists, 0
            gains = np.array([from_rank_1(lists.columns[n], lists.offsets) for n in self._names])
            gains = np.delete(gains, lists.offsets[:-1], axis=1).T
            gains[~(gains < np.inf)] = 0  # the text as it stands is impossible
            for utterance, own in groupby(sites.sites, lambda site: site.utterance):
                edits = [edit for site in own for edit in site.edits]
                rows = slice(start, start := start + len(edits))
                self._measured[utterance, heard[utterance]] = Proposals(edits, gains[rows])
        return {u: found for u, text in heard.items() if (found := self._measured[u, text])}


def _best(edits: Sequence[Edit], gains: Floats) -> list[int]:
    """The edits that gain. Of those that overlap, the best stands."""
    rows: list[int] = []
    taken: set[int] = set()
    for row in sorted(np.flatnonzero(gains > 0).tolist(), key=lambda row: -gains[row]):
        if taken.isdisjoint(places := range(edits[row].start, edits[row].stop)):
            taken.update(places)
            rows.append(row)
    return rows
