"""The words of one utterance are likely to recur in the others of its recording.

If the first pass made n known words of those others, and c(w) of them are w, the model's unigram
P(w) adapts to

    Q(w) = (c(w) + m P(w)) / (n + m),    m = PRIOR_WORDS + n

and the model is rescaled by Q(w) / P(w) (Kneser, Peters and Klakow, 1997), with no normalising.
The log of that ratio is the term `cache`. Unknown words are not counted: most are
misspelled, and the cache would spread the mistake.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, row_sums
from asrlm.core.models.interfaces import LanguageModel
from asrlm.core.notes import note
from asrlm.core.sentences.contexts import recordings_of
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import UNKNOWN_ID
from asrlm.search.beams import BeamSpace
from asrlm.search.features.base import Feature, by_utterance
from asrlm.search.features.spelling import factor_of
from asrlm.search.fusion.fuser import Fuser
from asrlm.search.fusion.server import scores_without_context

CACHE = "cache"
PRIOR_WORDS = 1000  # m also grows with n, so that the model always keeps half of the mass


class RecordingCache(Feature):
    def __init__(self, term: str, model: LanguageModel[Any], space: BeamSpace) -> None:
        self._model_term, self._model, self._space = term, model, space
        self._recordings = recordings_of(space.utterances)[0].tolist()
        self._is_useful = len(set(self._recordings)) < len(self._recordings)
        self.term = factor_of(term, CACHE, model.vocabulary)
        if not self._is_useful:
            self.term = replace(self.term, start=None)

    def score(self, texts: Corpus, utterances: Sequence[str]) -> Floats:
        ids = self._model.vocabulary.encode(texts.words)
        scores = []
        for utterance, part in by_utterance(texts, utterances):
            words, ratios, of_others = self._ratios(utterance)
            rows = words.searchsorted(wanted := ids[part.ids])
            is_heard = words.searchsorted(wanted, "right") > rows
            scores.append(found := np.full(len(wanted), of_others))
            found[is_heard] = ratios[rows[is_heard]]
        return row_sums(np.concatenate(scores), texts.offsets)

    def fuse(self, fuser: Fuser, weight: float, utterance: str) -> bool:
        if weight:
            words, ratios, of_others = self._ratios(utterance)
            bonuses = np.full(len(self._unigrams), weight * of_others)
            bonuses[words] = weight * ratios
            fuser.adjust(self._model_term, bonuses=bonuses)
        return True

    def _ratios(self, utterance: str) -> tuple[Integers, Floats, float]:
        """Its recording's words in order, ln Q(w) / P(w) of each, and that of any other word."""
        row = self._space.first_pass().rows[utterance]
        words, counts = self._counts[self._recordings[row]]
        own = words.searchsorted(self._known_words[row])
        counts = counts - np.bincount(own, minlength=len(words))
        heard = counts.sum()
        prior = PRIOR_WORDS + heard
        of_others = np.log(prior / (heard + prior))
        return words, of_others + np.log1p(counts / (prior * self._unigrams[words])), of_others

    @cached_property
    def _unigrams(self) -> Floats:
        return np.exp(scores_without_context(self._model))

    @cached_property
    def _known_words(self) -> list[Integers]:
        texts = self._space.first_pass().texts
        ids = self._model.vocabulary.encode(texts.words)[texts.ids]
        return [words[words != UNKNOWN_ID] for words in np.split(ids, texts.offsets[1:-1])]

    @cached_property
    def _counts(self) -> dict[int, tuple[Integers, Integers]]:
        if not self._is_useful:
            note("no two ids name one recording, as talk-1 and talk-2 do, so `cache` is always 0")
        members: dict[int, list[Integers]] = {}
        for recording, words in zip(self._recordings, self._known_words, strict=True):
            members.setdefault(recording, []).append(words)
        return {
            recording: np.unique(np.concatenate(words), return_counts=True)
            for recording, words in members.items()
        }
