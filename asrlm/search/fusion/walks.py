"""A language model inside the search, a word at a time.

A word's score falls due at its end. So that a half-spelled word does not look cheaper than a whole
one, it carries a look-ahead: the score of the likeliest word that it could still become.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.compute.kernels import step_kernel
from asrlm.core.models.ngram_tables import NgramTables, advance_state
from asrlm.core.sentences.vocabulary import END_ID, UNKNOWN_ID
from asrlm.search.fusion.spelling_tree import OUTSIDE, ROOT, WORD, follow

# A model that has no tables is asked through a callback: ask(question, state, word or node).
Ask = Callable[[int, int, int], None] | None
ADVANCE, LOOK_AHEAD = range(2)


class Ngram(NamedTuple):
    tables: NgramTables
    links: Integers
    start: int


class Fusion(NamedTuple):
    """What kernels take."""

    tree: Integers
    best: Floats  # the look-ahead of each node, in any state; empty if it must be asked for
    words: Ngram
    answer: Floats  # the two numbers that `ask` leaves
    letters: Ngram  # for the spelling of unknown words
    letter_ids: Integers  # by byte
    cache_scores: Floats  # by word id, for one utterance; read only if it has a weight
    weight: float = 0.0
    word_bonus: float = 0.0
    oov_penalty: float = 0.0
    spelling_weight: float = 0.0
    cache_weight: float = 0.0
    departure_weight: float = 0.0


@step_kernel
def add_letter(hypothesis: Any, key: int, fusion: Fusion) -> None:
    hypothesis["node"] = follow(fusion.tree, hypothesis["node"], key)
    if fusion.spelling_weight:
        _spell(hypothesis, np.int64(fusion.letter_ids[key]), fusion.letters)


@step_kernel
def add_word(hypothesis: Any, fusion: Fusion, ask: Ask) -> None:
    """Score the word that has been spelled, and get ready for the next."""
    word = np.int64(fusion.tree[hypothesis["node"], WORD])
    _advance(hypothesis, word, fusion, ask)
    hypothesis["language"] += fusion.word_bonus
    if fusion.cache_weight:
        hypothesis["language"] += fusion.cache_weight * fusion.cache_scores[word]
    if word == UNKNOWN_ID:
        if fusion.spelling_weight:
            _spell(hypothesis, np.int64(END_ID), fusion.letters)
        hypothesis["language"] += _unknown_terms(hypothesis, fusion)
    hypothesis["node"], hypothesis["spelling"] = ROOT, 0.0
    hypothesis["letters"] = fusion.letters.start


@step_kernel
def add_end(hypothesis: Any, fusion: Fusion, ask: Ask) -> None:
    _advance(hypothesis, np.int64(END_ID), fusion, ask)


@step_kernel
def look_ahead(hypothesis: Any, fusion: Fusion, ask: Ask) -> float:
    node = hypothesis["node"]
    if node == ROOT:
        return 0.0
    if ask is not None and not len(fusion.best):
        ask(LOOK_AHEAD, hypothesis["state"], node)
        known, unknown = fusion.answer[0], fusion.answer[1]
    else:
        known, unknown = fusion.best[node], fusion.best[OUTSIDE]
    score = _weigh(unknown, fusion.weight) + _unknown_terms(hypothesis, fusion)
    if node != OUTSIDE:
        score = max(score, _weigh(known, fusion.weight))
    return score + fusion.word_bonus


@step_kernel
def _advance(hypothesis: Any, word: Any, fusion: Fusion, ask: Ask) -> None:
    state: Any = np.int64(hypothesis["state"])
    if ask is None:
        score, state = advance_state(fusion.words.tables, fusion.words.links, state, word)
    else:
        ask(ADVANCE, state, word)
        score, state = fusion.answer[0], int(fusion.answer[1])
    hypothesis["language"] += _weigh(score, fusion.weight)
    hypothesis["state"] = state


@step_kernel
def _spell(hypothesis: Any, letter: Any, letters: Ngram) -> None:
    state: Any = np.int64(hypothesis["letters"])
    score, hypothesis["letters"] = advance_state(letters.tables, letters.links, state, letter)
    hypothesis["spelling"] += score


@step_kernel
def _unknown_terms(hypothesis: Any, fusion: Fusion) -> float:
    score: float = fusion.oov_penalty + fusion.spelling_weight * hypothesis["spelling"]
    return score


@step_kernel
def _weigh(score: float, weight: float) -> float:
    """The combiner's rule: a zero counts as 0 at weight 0, and at any other it is impossible."""
    if score == -np.inf:
        return score if weight else 0.0
    return weight * score
