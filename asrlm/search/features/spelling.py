"""How an unknown word is spelled.

A model gives all unknown words one probability, but a beam search can make up any string, so

    P(word | history) = P(<unk> | history) P(letters | <unk>)

The second factor is an n-gram over the bytes of the model's own words, each counted once. It
favours a new name or inflection over two words run together, and is the term `spelling`.
"""

from collections.abc import Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, row_sums
from asrlm.core.options.scoring import ScoringOptions
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import MARKERS, UNKNOWN_ID, Vocabulary
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.training import Trainer, TrainingData
from asrlm.search.features.base import Feature
from asrlm.search.features.models import FIRST_WEIGHT
from asrlm.search.features.reading import Reading
from asrlm.search.fusion.fuser import Fuser
from asrlm.search.fusion.records import Ngram
from asrlm.search.fusion.spelling_tree import NEWLINE, keys_of
from asrlm.search.terms import Policy, Term

SPELLING = "spelling"
ENOUGH_WORDS = 1000  # in a vocabulary, to learn from it how words are spelled
ORDER = 7  # past it, the unknown words of LibriSpeech grow no likelier
SMOOTHING = "modified-kneser-ney:d1=0.8:d2=1.4:d3=2"  # few letters give no estimates of these
BYTE_NAMES = [str(byte) for byte in range(256)]

_models: WeakKeyDictionary[Vocabulary, NgramModel] = WeakKeyDictionary()


def factor_of(model: str, name: str, vocabulary: Vocabulary) -> Term:
    """The term of a factor of a model's P(word), which shares its weight in tuning."""
    start = FIRST_WEIGHT if len(vocabulary) >= ENOUGH_WORDS else None
    return Term(name, Policy.TIED, default=None, start=start, tied_to=(model,))


class Spelling(Feature):
    def __init__(self, model: str, vocabulary: Vocabulary, options: ScoringOptions) -> None:
        self.term = factor_of(model, SPELLING, vocabulary)
        self._model, self._vocabulary = model, vocabulary
        self._reading = Reading(vocabulary, options)

    def score(self, texts: Corpus, utterances: Sequence[str]) -> Floats:
        return self._score(self._reading.texts(texts))

    def word_scores(self, words: Sequence[str], utterance: str) -> Floats:
        return self._score(self._reading.words(words))

    def fuse(self, fuser: Fuser, weight: float, utterance: str) -> bool:
        if weight:
            letters, ids = self._letters
            fuser.adjust(self._model, letters=letters, letter_ids=ids, spelling_weight=weight)
        return True

    def _score(self, read: Corpus) -> Floats:
        scores = letter_model(self._vocabulary).score(_spelled(read.words, self._vocabulary))
        scores[self._vocabulary.encode(read.words) != UNKNOWN_ID] = 0
        return row_sums(scores[read.ids], read.offsets)

    @cached_property
    def _letters(self) -> tuple[Ngram, Integers]:
        model = letter_model(self._vocabulary)
        return Ngram.of(model.tables, model.links), model.vocabulary.encode(BYTE_NAMES)


def letter_model(vocabulary: Vocabulary) -> NgramModel:
    if vocabulary not in _models:
        words = _spelled(vocabulary[len(MARKERS) :], vocabulary)
        _models[vocabulary] = Trainer(TrainingData(train=words), ORDER).train(SMOOTHING, ORDER)
    return _models[vocabulary]


def _spelled(words: Sequence[str], vocabulary: Vocabulary) -> Corpus:
    """A sentence for each word, and a token for each byte."""
    keys = keys_of(words, vocabulary)
    ends = np.flatnonzero(keys == NEWLINE)
    offsets = np.append(0, ends - np.arange(len(ends)))
    return Corpus(BYTE_NAMES, keys[keys != NEWLINE].astype(np.int32), offsets)
