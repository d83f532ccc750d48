"""Serves features written in Python to a compiled search, which knows their states by number."""

import ctypes
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.models.interfaces import BackoffModel, LanguageModel
from asrlm.core.sentences.vocabulary import UNKNOWN
from asrlm.search.fusion.readers import Reader
from asrlm.search.fusion.records import ADVANCE, FINISH, NO_WALK
from asrlm.search.fusion.spelling_tree import OUTSIDE, best_below, spelling_tree

SMALL_VOCABULARY = 5000  # up to here, the look-ahead is worked out for each state
_Callback = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 4)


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


class ServedModel:
    """Reads word ids, and looks ahead from a node of the spelling tree."""

    def __init__(self, model: LanguageModel[Any]) -> None:
        self._model, self.start, self.finish = model, model.start(), model.finish
        self.tree, self.comparable = spelling_tree(model.vocabulary), model.vocabulary.comparable
        self._best_after = lru_cache(1 << 9)(self._work_out_best)
        self.best: Floats = np.empty(0)
        if len(model.vocabulary) > SMALL_VOCABULARY:
            self.best = best_below(self.tree, scores_without_context(model))

    def advance(self, state: Hashable, word: int) -> tuple[float, Hashable]:
        return self._model.advance(state, self._model.vocabulary[word])

    def look_ahead(self, state: Hashable, node: int) -> tuple[float, float]:
        best = self._best_after(state)
        return best[node], best[OUTSIDE]

    def _work_out_best(self, state: Hashable) -> Floats:
        return best_below(self.tree, np.asarray(self._model.distribution(state), np.float64))


class ServedReader:
    """Reads bytes."""

    tree, best = NO_WALK.tree[:0], NO_WALK.best[:0]

    def __init__(self, reader: Reader) -> None:
        self._reader, self.start, self.comparable = reader, reader.start, reader.comparable
        self.advance, self.finish = reader.advance, reader.finish

    def look_ahead(self, state: Hashable, node: int) -> tuple[float, float]:
        return (self._reader.look_ahead(state),) * 2


class Server:
    """For one utterance. Each walk starts in its state 0."""

    def __init__(self, served: Mapping[int, ServedModel | ServedReader]) -> None:
        self._served = served
        self._states = {walk: [each.start] for walk, each in served.items()}
        self._numbers = {(walk, each.start): 0 for walk, each in served.items()}
        self._failure: BaseException | None = None
        self.answer = np.zeros(2)
        self.ask = _Callback(self._reply) if served else None

    def check(self) -> None:
        """An exception cannot cross compiled code, so it ends the search and waits here."""
        if self._failure is not None:
            raise self._failure

    @cached_property
    def _answers(self) -> Callable[[int, int, int, int], tuple[float, float]]:
        return lru_cache(1 << 16)(self._work_out)

    def _reply(self, question: int, walk: int, state: int, subject: int) -> None:
        try:
            if self._failure is None:
                self.answer[0], self.answer[1] = self._answers(question, walk, state, subject)
                return
        except BaseException as failure:
            self._failure = failure
        self.answer[:] = -np.inf, 0

    def _work_out(self, question: int, walk: int, state: int, subject: int) -> tuple[float, float]:
        served, states = self._served[walk], self._states[walk]
        if question == FINISH:
            return served.finish(states[state]), state
        if question != ADVANCE:
            return served.look_ahead(states[state], subject)
        score, following = served.advance(states[state], subject)
        number = self._numbers.setdefault((walk, following), len(states))
        if number == len(states):
            states.append(following)
        return score, number
