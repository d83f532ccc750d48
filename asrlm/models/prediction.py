"""The Shannon game (Shannon, 1951): guess the next word, and see how many guesses it takes."""

import math
from typing import Any, NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.models.interfaces import LanguageModel
from asrlm.core.sentences.vocabulary import END_ID

SAMPLED_WORDS = 100
CUT = "..."  # ends a sample that reached that length, or a point where nothing can follow


class Step(NamedTuple):
    log_probability: float
    rank: int | None  # 1 + the number of likelier words; None if the word is impossible


def follow(model: LanguageModel[Any], words: list[str]) -> tuple[list[Step], Any]:
    """How the model fared with each word, and its state after the last."""
    steps, state = [], model.start()
    for word in words:
        scores = model.distribution(state)
        log_probability, state = model.advance(state, word)
        rank = 1 + int(np.count_nonzero(scores > scores[model.vocabulary.id(word)]))
        steps.append(Step(float(log_probability), rank if log_probability > -math.inf else None))
    return steps, state


def likeliest(scores: Floats, count: int) -> list[int]:
    """The ids of the best few possible words."""
    best = np.argsort(-scores, kind="stable")[:count]
    ids: list[int] = best[scores[best] > -np.inf].tolist()
    return ids


def sample(model: LanguageModel[Any], state: Any, random: np.random.Generator) -> list[str]:
    """The rest of a sentence, each word drawn with its probability."""
    words: list[str] = []
    while len(words) < SAMPLED_WORDS:
        odds = np.exp(model.distribution(state), dtype=np.float64)
        if not odds.any():
            break
        drawn = int(random.choice(len(odds), p=odds / odds.sum()))
        if drawn == END_ID:
            return words
        words.append(model.vocabulary[drawn])
        _, state = model.advance(state, words[-1])
    return [*words, CUT]
