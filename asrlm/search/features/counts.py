"""The number of words, for the word bonus, and of unknown ones, for the OOV penalty."""

from collections.abc import Sequence

import numpy as np

from asrlm.core.compute.arrays import Floats, row_sums
from asrlm.core.models.interfaces import Scorer, unknown_words
from asrlm.core.sentences.corpus import Corpus
from asrlm.search.features.base import Feature
from asrlm.search.fusion.fuser import Fuser
from asrlm.search.space import SearchSpace
from asrlm.search.terms import OOVS, WORDS, Term


def features(space: SearchSpace, models: Sequence[Scorer]) -> list[Feature]:
    return [Words(), Oovs(models)]


class Words(Feature):
    term = Term(WORDS)

    def score(self, texts: Corpus, utterances: Sequence[str]) -> Floats:
        return texts.lengths.astype(float)

    def word_scores(self, words: Sequence[str], utterance: str) -> Floats:
        return np.ones(len(words))

    def fuse(self, fuser: Fuser, weight: float, utterance: str) -> bool:
        fuser.word_bonus = weight
        return True


class Oovs(Feature):
    """Each model counts its own."""

    term = Term(OOVS)

    def __init__(self, models: Sequence[Scorer]) -> None:
        self._models = models

    def score(self, texts: Corpus, utterances: Sequence[str]) -> Floats:
        return row_sums(self.word_scores(texts.words, "")[texts.ids], texts.offsets)

    def word_scores(self, words: Sequence[str], utterance: str) -> Floats:
        each_word = Corpus(words, np.arange(len(words)), np.array([0, len(words)]))
        counts = np.zeros(len(words))
        for model in self._models:
            counts += unknown_words(model, each_word)
        return counts

    def fuse(self, fuser: Fuser, weight: float, utterance: str) -> bool:
        """A model outside the search has its unknown words counted when it rescores."""
        for model in fuser.models:
            fuser.adjust(model, oov_penalty=weight)
        return True
