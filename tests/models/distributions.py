"""Checks that hold for every normalised `LanguageModel`."""

import random
from itertools import product

import numpy as np
import pytest


def random_text(words, sentences, seed):
    chance = random.Random(seed)
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    return [
        " ".join(chance.choices(words, weights, k=chance.randint(1, 7))) for _ in range(sentences)
    ]


def state_after(model, words, context=None):
    state = model.start(context)
    for word in words:
        state = model.advance(state, word)[1]
    return state


def histories(words, longest):
    return [history for length in range(longest + 1) for history in product(words, repeat=length)]


def assert_normalised(model, words, longest=2, context=None):
    """After each history the distribution sums to 1, and is what `advance` and `finish` give."""
    for history in histories(words, longest):
        state = state_after(model, history, context)
        probabilities = np.exp(model.distribution(state))
        assert probabilities.sum() == pytest.approx(1, abs=1e-5), history
        steps = [model.advance(state, word)[0] for word in model.vocabulary]
        assert steps[1:3] == [-np.inf, model.finish(state)]
        assert probabilities == pytest.approx(np.exp(steps), rel=1e-5), history


def walk(model, sentence, context=None):
    """ln P of a sentence, word by word."""
    total, state = 0.0, model.start(context)
    for word in sentence.split():
        score, state = model.advance(state, word)
        total += score
    return total + model.finish(state)


def listed_ngrams(model):
    trie = model.tables.trie
    return {
        tuple(model.vocabulary[word] for word in row)
        for order in range(1, model.order + 1)
        for row in trie.spell(trie.level(order), order).tolist()
    }


def probability(model, ngram):
    """P(last word | the others) under an n-gram model, with no sentence start assumed."""
    state = -1
    for word in ngram[:-1]:
        state = model.start() if word == "<s>" else model.advance(state, word)[1]
    return np.exp(
        model.finish(state) if ngram[-1] == "</s>" else model.advance(state, ngram[-1])[0]
    )
