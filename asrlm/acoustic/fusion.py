"""A language model inside the search, a word at a time.

A word's score falls due at its end. So that a half-spelled word does not look cheaper than a whole
one, it carries a look-ahead: the score of the likeliest word that it could still become.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from asrlm.acoustic.spelling import OUTSIDE, ROOT, WORD
from asrlm.core.arrays import Floats, Integers
from asrlm.core.kernels import step_kernel
from asrlm.core.ngram_tables import NgramTables, advance_state
from asrlm.core.vocabulary import END_ID, UNKNOWN_ID

# A model that has no tables is asked through a callback: ask(question, state, word or node).
Ask = Callable[[int, int, int], None] | None
ADVANCE, LOOK_AHEAD = range(2)


class Fusion(NamedTuple):
    """What kernels take."""

    tree: Integers
    best: Floats  # the look-ahead of each node, in any state; empty if it must be asked for
    tables: NgramTables
    links: Integers
    start: int
    answer: Floats  # the two numbers that `ask` leaves
    weight: float = 0.0
    word_bonus: float = 0.0
    oov_penalty: float = 0.0


@step_kernel
def word_score(fusion: Fusion, ask: Ask, state: int, node: int) -> tuple[float, int]:
    """What the word that ends at this node adds to the total, and the state after it."""
    word = fusion.tree[node, WORD]
    score, state = _advance(fusion, ask, state, word)
    return score + fusion.word_bonus + (fusion.oov_penalty if word == UNKNOWN_ID else 0.0), state


@step_kernel
def end_score(fusion: Fusion, ask: Ask, state: int) -> float:
    return _advance(fusion, ask, state, END_ID)[0]


@step_kernel
def look_ahead(fusion: Fusion, ask: Ask, state: int, node: int) -> float:
    if node == ROOT:
        return 0.0
    if ask is not None and not len(fusion.best):
        ask(LOOK_AHEAD, state, node)
        known, unknown = fusion.answer[0], fusion.answer[1]
    else:
        known, unknown = fusion.best[node], fusion.best[OUTSIDE]
    score = _weigh(unknown, fusion.weight) + fusion.oov_penalty
    if node != OUTSIDE:
        score = max(score, _weigh(known, fusion.weight))
    return score + fusion.word_bonus


@step_kernel
def _advance(fusion: Fusion, ask: Ask, state: int, word: int) -> tuple[float, int]:
    if ask is None:
        score, state = advance_state(fusion.tables, fusion.links, state, word)
    else:
        ask(ADVANCE, state, word)
        score, state = fusion.answer[0], int(fusion.answer[1])
    return _weigh(score, fusion.weight), state


@step_kernel
def _weigh(score: float, weight: float) -> float:
    """The combiner's rule: a zero counts as 0 at weight 0, and at any other it is impossible."""
    if score == -np.inf:
        return score if weight else 0.0
    return weight * score
