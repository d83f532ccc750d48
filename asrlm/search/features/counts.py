"""The number of words, for the word bonus, and of unknown ones, for the OOV penalty."""

from collections.abc import Sequence

import numpy as np

from asrlm.core.compute.arrays import Floats, row_sums
from asrlm.core.models.interfaces import Scorer
from asrlm.core.options.scoring import ScoringOptions
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import UNKNOWN_ID
from asrlm.search.features.base import Feature
from asrlm.search.features.reading import Reading
from asrlm.search.fusion.fuser import Fuser
from asrlm.search.space import SearchSpace
from asrlm.search.terms import OOVS, WORDS, Term
from asrlm.text.error_units import has_unspaced, mixed_units


def features(space: SearchSpace, models: Sequence[Scorer]) -> list[Feature]:
    return [Words(models, space.options), Oovs(models, space.options)]


class Words(Feature):
    """Those that the first model of words reads, since the bonus offsets what it charges for each.
    With no such model, a character is a word in scripts that have no spaces."""

    term = Term(WORDS)

    def __init__(self, models: Sequence[Scorer], options: ScoringOptions) -> None:
        readings = (Reading.of(model, options) for model in models)
        self._reading = next((r for r in readings if r.vocabulary), Reading(None, options))

    def score(self, texts: Corpus, utterances: Sequence[str]) -> Floats:
        return self._count(self._reading.texts(texts))

    def word_scores(self, words: Sequence[str], utterance: str) -> Floats:
        return self._count(self._reading.words(words))

    def fuse(self, fuser: Fuser, weight: float, utterance: str) -> bool:
        fuser.word_bonus = weight
        return True

    def _count(self, read: Corpus) -> Floats:
        if self._reading.vocabulary is None and has_unspaced("".join(read.words)):
            read = read.expand(mixed_units)
        return read.lengths.astype(float)


class Oovs(Feature):
    """Each model counts its own."""

    term = Term(OOVS)

    def __init__(self, models: Sequence[Scorer], options: ScoringOptions) -> None:
        readings = (Reading.of(model, options) for model in models)
        self._readings = [reading for reading in readings if reading.vocabulary]

    def score(self, texts: Corpus, utterances: Sequence[str]) -> Floats:
        return sum((_unknown(r, r.texts(texts)) for r in self._readings), np.zeros(len(texts)))

    def word_scores(self, words: Sequence[str], utterance: str) -> Floats:
        return sum((_unknown(r, r.words(words)) for r in self._readings), np.zeros(len(words)))

    def fuse(self, fuser: Fuser, weight: float, utterance: str) -> bool:
        """A model outside the search has its unknown words counted when it rescores."""
        for model in fuser.models:
            fuser.adjust(model, oov_penalty=weight)
        return True


def _unknown(reading: Reading, read: Corpus) -> Floats:
    assert reading.vocabulary is not None
    is_unknown = reading.vocabulary.encode(read.words) == UNKNOWN_ID
    return row_sums(is_unknown.astype(float)[read.ids], read.offsets)
