"""How an unknown word is spelled.

A model gives all unknown words one probability, but the search can make up any string, so

    P(word | history) = P(<unk> | history) P(letters | <unk>)

The second factor is an n-gram over the bytes of the model's own words, each counted once. It
favours a new name or inflection over two words run together, and is the score column `spelling`.
"""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from asrlm.core.compute.arrays import Floats, row_sums
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import MARKERS, UNKNOWN_ID, Vocabulary
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.training import Trainer, TrainingData
from asrlm.search.fusion.spelling_tree import NEWLINE, keys_of

SPELLING = "spelling"
ORDER = 7  # past it, the unknown words of LibriSpeech grow no likelier
SMOOTHING = "modified-kneser-ney:d1=0.8:d2=1.4:d3=2"  # few letters give no estimates of these
BYTE_NAMES = [str(byte) for byte in range(256)]

_models: WeakKeyDictionary[Vocabulary, NgramModel] = WeakKeyDictionary()


def letter_model(vocabulary: Vocabulary) -> NgramModel:
    if vocabulary not in _models:
        words = _spelled(vocabulary[len(MARKERS) :], vocabulary)
        _models[vocabulary] = Trainer(TrainingData(train=words), ORDER).train(SMOOTHING, ORDER)
    return _models[vocabulary]


def spelling_scores(texts: Corpus, vocabulary: Vocabulary) -> Floats:
    """For each text, the summed ln P(letters | <unk>) of its unknown words."""
    scores = letter_model(vocabulary).score(_spelled(texts.words, vocabulary))
    scores[vocabulary.encode(texts.words) != UNKNOWN_ID] = 0
    return row_sums(scores[texts.ids], texts.offsets)


def _spelled(words: Sequence[str], vocabulary: Vocabulary) -> Corpus:
    """A sentence for each word, and a token for each byte."""
    keys = keys_of(words, vocabulary)
    ends = np.flatnonzero(keys == NEWLINE)
    offsets = np.append(0, ends - np.arange(len(ends)))
    return Corpus(BYTE_NAMES, keys[keys != NEWLINE].astype(np.int32), offsets)
