"""One back-off model in place of a mixture of them, for a decoder that reads only ARPA files.

It lists every n-gram that any model lists, with exactly the mixture's probability. Other n-grams
back off, which is close to the mixture but not equal: a sum of back-offs is no back-off.
"""

from collections.abc import Sequence

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Integers, log_of, offsets_of
from asrlm.core.errors import AsrlmError
from asrlm.core.models.ngram_tables import NgramData, advance_states
from asrlm.core.models.trie import ABSENT, Trie
from asrlm.core.progress import progress
from asrlm.core.sentences.vocabulary import MARKERS, Vocabulary
from asrlm.models.mixture.parts import word_shares
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.normalising import context_places, normalised_tables


def merge_ngrams(models: Sequence[NgramModel], weights: Sequence[float]) -> NgramModel:
    vocabulary = Vocabulary.union([model.vocabulary for model in models])
    with progress("Merging", len(models) + 2) as advance:
        trie = _union(models, vocabulary)
        advance(1)
        probabilities = np.zeros(len(trie.words))
        for model, weight in zip(models, weights, strict=True):
            ids, shares = word_shares(model.vocabulary, vocabulary)
            states: Integers = np.full(len(vocabulary), ABSENT, np.int32)
            for order in range(1, trie.order + 1):
                level = trie.level(order)
                if order > 1:
                    states = states[context_places(trie, order)]
                words = trie.words[level]
                scores, states = advance_states(model.tables, model.links, states, ids[words])
                probabilities[level] += weight * np.exp(scores + shares[words])
            advance(1)
        tables = normalised_tables(trie, log_of(probabilities))
    lists_unknown = any(model.data.lists_unknown for model in models)
    return NgramModel(NgramData(vocabulary, tables, lists_unknown))


def _union(models: Sequence[NgramModel], vocabulary: Vocabulary) -> Trie:
    """Order by order, sort the keys (place of the context in its order, word) of all the models."""
    size = len(vocabulary)
    word_ids = [vocabulary.encode(model.vocabulary).astype(np.int64) for model in models]
    for ids in word_ids:
        ids[: len(MARKERS)] = range(len(MARKERS))
    places = dict(enumerate(word_ids))  # of each model's n-grams in the union's current order
    words: list[Integers] = [np.arange(size)]
    branches: list[Integers] = [np.empty(0, np.int64)]
    for order in range(2, max(model.order for model in models) + 1):
        keys = {}
        for k, model in enumerate(models):
            if (trie := model.tables.trie).order >= order:
                contexts = places[k][context_places(trie, order)]
                keys[k] = contexts * size + word_ids[k][trie.words[trie.level(order)]]
        distinct, inverse = np.unique(np.concatenate(list(keys.values())), return_inverse=True)
        cuts = offsets_of(list(map(len, keys.values())))[1:-1]
        places = dict(zip(keys, np.split(inverse, cuts), strict=True))
        branches.append(np.bincount(distinct // size, minlength=len(words[-1])))
        words.append(distinct % size)
    level_starts = offsets_of(list(map(len, words)))
    if level_starts[-1] > limits.NGRAMS:
        cause = f"the models have more than {limits.NGRAMS:,} n-grams between them"
        raise AsrlmError(cause, remedy="Prune them first.")
    children = size + offsets_of(np.concatenate(branches))
    return Trie(level_starts, np.concatenate(words, dtype=np.int32), children.astype(np.int32))
