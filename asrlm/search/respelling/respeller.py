"""Mends the best text of each utterance with the edits that raise its total."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats, offsets_of
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.progress import progress
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.search.combiner import totals_of
from asrlm.search.features import features_of
from asrlm.search.features.counts import Oovs
from asrlm.search.lists.scored import measured
from asrlm.search.respelling.edits import Edit, applied, only_case, proposals
from asrlm.search.respelling.sites import Sites
from asrlm.search.respelling.terms import respelling_columns, respelling_terms
from asrlm.search.space import SearchSpace
from asrlm.search.terms import TermWeights


class Mended(NamedTuple):
    text: str
    gains: dict[str, float]  # of each term
    gain: float  # of the total


class Respeller:
    def __init__(self, space: SearchSpace, models: Sequence[Scorer]) -> None:
        assert space.hot_words is not None
        self._hot_words, self._features = space.hot_words, features_of(space, models)
        self._oovs = Oovs(models[:1], space.options) if models else None
        self._edits: dict[tuple[str, str], list[Edit]] = {}
        self.terms = respelling_terms(self._hot_words, models)

    def sites(self, heard: Transcripts) -> Sites | None:
        """With a column for each term of the text and of respelling."""
        edits = {}
        with progress("Respelling", len(heard)) as advance:
            for utterance, text in heard.items():
                if (key := (utterance, text)) not in self._edits:
                    self._edits[key] = proposals(text.split(), self._hot_words.of(utterance))
                edits[utterance] = self._edits[key]
                advance(1)
        if not any(edits.values()):
            return None
        sites = Sites.of(heard, edits, only_case(heard.texts.words) or str)
        sites = replace(sites, lists=measured(sites.lists, self._features))
        columns = {**sites.lists.columns, **respelling_columns(sites, self._oovs)}
        return replace(sites, lists=replace(sites.lists, columns=columns))

    def mended(self, heard: Transcripts, weights: TermWeights) -> dict[str, Mended]:
        """Edits are chosen one by one, and the features then score each new text whole."""
        sites = self.sites(heard)
        if not (sites and (chosen := sites.best(totals_of(sites.lists.columns, weights)))):
            return {}
        case = only_case(heard.texts.words) or str
        texts = {u: applied(heard[u].split(), edits.values(), case) for u, edits in chosen.items()}
        both = Corpus.of(text for u, new in texts.items() for text in (heard[u], new))
        pairs = NBestLists(list(texts), offsets_of([2] * len(texts)), both, {})
        gains: dict[str, Floats] = {}
        for name, scores in measured(pairs, self._features).columns.items():
            old, new = scores[::2], scores[1::2]
            gains[name] = new - np.where(old > -np.inf, old, 0)
        for term in self.terms:
            column = sites.lists.columns[term.name]
            gains[term.name] = np.array([column[list(rows)].sum() for rows in chosen.values()])
        return {
            utterance: Mended(text, {name: float(gains[name][row]) for name in gains}, gain)
            for row, ((utterance, text), gain) in enumerate(
                zip(texts.items(), totals_of(gains, weights).tolist(), strict=True)
            )
            if gain > 0
        }
