"""Serves any `LanguageModel` to the compiled search, which knows its states by number."""

import ctypes
from collections.abc import Hashable
from functools import lru_cache
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.models.interfaces import BackoffModel, LanguageModel
from asrlm.core.sentences.vocabulary import END_ID, UNKNOWN
from asrlm.search.fusion.spelling_tree import OUTSIDE, best_below
from asrlm.search.fusion.walks import ADVANCE

SMALL_VOCABULARY = 5000  # up to here, the look-ahead is worked out for each state
_Callback = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)


def scores_without_context(model: LanguageModel[Any]) -> Floats:
    """Each word's ln P, whatever came before.

    A model that lists no unigrams is asked after an unknown word, where it has little to go by. A
    word that is impossible there may be possible elsewhere, so none is ruled out.
    """
    if isinstance(model, BackoffModel):
        given = model.tables.log_probabilities[: len(model.vocabulary)]
    else:
        given = model.distribution(model.advance(model.start(), UNKNOWN)[1])
    scores = np.asarray(given, np.float64)
    floored: Floats = np.maximum(scores, scores.min(where=scores > -np.inf, initial=0))
    return floored


def shared_look_ahead(model: LanguageModel[Any], tree: Integers) -> Floats:
    """One look-ahead for all states, or none if the vocabulary is small."""
    if len(model.vocabulary) <= SMALL_VOCABULARY:
        return np.empty(0)
    return best_below(tree, scores_without_context(model))


class ModelServer:
    """For one utterance. The start is state 0."""

    def __init__(self, model: LanguageModel[Any], tree: Integers) -> None:
        self._model, self._tree = model, tree
        self._states: list[Hashable] = [model.start()]
        self._numbers = {self._states[0]: 0}
        self._advance = lru_cache(1 << 16)(self._work_out_advance)
        self._look_ahead = lru_cache(1 << 9)(self._work_out_look_ahead)
        self._failure: BaseException | None = None
        self.answer = np.zeros(2)
        self.ask = _Callback(self._reply)

    def check(self) -> None:
        """An exception cannot cross compiled code, so it ends the search and waits here."""
        if self._failure is not None:
            raise self._failure

    def _reply(self, question: int, state: int, subject: int) -> None:
        try:
            if self._failure is not None:
                self.answer[:] = -np.inf, 0
            elif question == ADVANCE:
                self.answer[0], self.answer[1] = self._advance(state, subject)
            else:
                best = self._look_ahead(state)
                self.answer[0], self.answer[1] = best[subject], best[OUTSIDE]
        except BaseException as failure:
            self._failure = failure
            self.answer[:] = -np.inf, 0

    def _work_out_advance(self, state: int, word: int) -> tuple[float, int]:
        if word == END_ID:
            return self._model.finish(self._states[state]), state
        score, following = self._model.advance(self._states[state], self._model.vocabulary[word])
        number = self._numbers.setdefault(following, len(self._states))
        if number == len(self._states):
            self._states.append(following)
        return score, number

    def _work_out_look_ahead(self, state: int) -> Floats:
        scores = self._model.distribution(self._states[state])
        return best_below(self._tree, np.asarray(scores, np.float64))
