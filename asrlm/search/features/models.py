"""A language model's term is ln P(W)."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.models.interfaces import (
    BackoffModel,
    ContextReader,
    LanguageModel,
    Scorer,
    score_sentences,
    start_states,
)
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.models.ngram.pieces import PieceModel
from asrlm.search.features.base import Feature
from asrlm.search.features.pieces import PieceFeature
from asrlm.search.features.reading import Reading
from asrlm.search.fusion.fuser import Fuser
from asrlm.search.fusion.readers import Automaton, WordReader
from asrlm.search.fusion.server import ServedModel
from asrlm.search.space import SearchSpace
from asrlm.search.terms import Policy, Term, model_term

FIRST_WEIGHT = 0.5


def features(space: SearchSpace, models: Sequence[Scorer]) -> Iterator[Feature]:
    # Of several models any may be subtracted, as an internal LM is.
    policy = Policy.NOT_NEGATIVE if len(models) == 1 else Policy.FREE
    fused = fused_models(models)
    for index, model in enumerate(models):
        term = Term(model_term(index), policy, start=FIRST_WEIGHT)
        if isinstance(model, PieceModel):
            yield PieceFeature(term, model, space.options)
        else:
            yield ModelFeature(term, model, space, fused.get(term.name))


def fused_models(models: Sequence[Scorer]) -> dict[str, LanguageModel[Any]]:
    """Those that run inside a beam search, by term, the largest first.

    A network or a mixture is slow there, and lacks its context, so it enters only if no other can.
    """
    able = {model_term(i): m for i, m in enumerate(models) if isinstance(m, LanguageModel)}
    quick = [name for name, model in able.items() if not isinstance(model, ContextReader)]
    chosen = quick if quick or any(isinstance(model, PieceModel) for model in models) else able
    return {name: able[name] for name in sorted(chosen, key=lambda name: _rank(able[name]))}


def _rank(model: LanguageModel[Any]) -> tuple[int, int]:
    ngrams = len(model.tables.trie.words) if isinstance(model, BackoffModel) else 0
    return -len(model.vocabulary), -ngrams


class ModelFeature(Feature):
    """A model's context is what the first pass made of the recording so far."""

    def __init__(
        self, term: Term, model: Scorer, space: SearchSpace, fused: LanguageModel[Any] | None
    ) -> None:
        self.term, self._model, self._space, self._fused = term, model, space, fused
        self._is_ngram = isinstance(model, BackoffModel)
        self._reading = Reading.of(model, space.options)
        self.is_exact_in_beams = not self._reading.counts_characters

    def score(self, texts: Corpus, utterances: Sequence[str]) -> Floats:
        self._reading.check(texts := self._reading.texts(texts))
        if self._is_ngram:
            return score_sentences(self._model, texts)
        rows = np.array(list(map(self._space.first_pass().rows.__getitem__, utterances)), int)
        return score_sentences(self._model, texts, self._contexts.take(rows))

    def automaton(self, utterance: str) -> Automaton | None:
        return self._automaton

    def read(self, words: Sequence[str]) -> Corpus:
        self._reading.check_unit(read := self._reading.words(words))
        return read

    def word_reader(self, utterance: str) -> WordReader | None:
        if not isinstance(self._model, LanguageModel):
            return None
        start = self._starts[self._space.first_pass().rows[utterance]]
        return WordReader(start, self._model.advance, self._model.finish)

    def fuse(self, fuser: Fuser, weight: float, utterance: str) -> bool:
        if self._automaton:
            fuser.add_automaton(self.term.name, self._automaton, weight)
        elif self._served:
            fuser.add_served(self.term.name, self._served, weight)
        else:
            return False
        fuser.models.append(self.term.name)
        return True

    @cached_property
    def _served(self) -> ServedModel | None:
        return None if self._fused is None else ServedModel(self._fused)

    @cached_property
    def _automaton(self) -> Automaton | None:
        return Automaton.of(self._model) if isinstance(self._model, BackoffModel) else None

    @cached_property
    def _contexts(self) -> Contexts:
        heard = self._space.first_pass()
        return Contexts.earlier_utterances(replace(heard, texts=self._reading.texts(heard.texts)))

    @cached_property
    def _starts(self) -> dict[int, Hashable]:
        assert isinstance(self._model, LanguageModel)
        starts = start_states(self._model, self._contexts)
        return {row: state for rows, state in starts for row in rows.tolist()}
