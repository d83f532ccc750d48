"""What a mixture is made of: distributions over its one vocabulary, which may abstain."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, log_of, owners
from asrlm.core.errors import AsrlmError
from asrlm.core.models.interfaces import ContextReader, LanguageModel, Scorer
from asrlm.core.notes import note
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END_ID, MARKERS, UNKNOWN_ID, Vocabulary
from asrlm.metrics.perplexity import score_tokens
from asrlm.models.grammar.cleaning import as_pcfg, usable
from asrlm.models.grammar.model import GrammarModel

ABSTAINS = math.nan  # in place of ln P, from a part that has no distribution to offer here
Answer = TypeVar("Answer")

_answers: ContextVar[dict[Hashable, Any] | None] = ContextVar("answers", default=None)


class Part(Protocol):
    """Like a `LanguageModel`, but words are ids of the mixture's vocabulary, `</s>` included."""

    def start(self, context: str | None) -> Hashable: ...

    def after_sentence(self, state: Any, words: Sequence[str]) -> Hashable: ...

    def advance(self, state: Any, word: int) -> tuple[float, Hashable]: ...

    def distribution(self, state: Any) -> Floats: ...

    def token_scores(self, sentences: Corpus, contexts: Contexts) -> Floats: ...


def mixable(model: Scorer, name: str) -> LanguageModel[Any]:
    if isinstance(model, GrammarModel) and not model.grammar.is_probabilistic:
        note(f"{name} has no probabilities, so in a mixture its alternatives are equally likely")
        return GrammarModel(as_pcfg(usable(model.grammar)))
    if not isinstance(model, LanguageModel):
        cause = f"{name} scores whole sentences, so it cannot be mixed word by word"
        remedy = "Give it a weight of its own: repeat --lm, or use `combine` in a recipe."
        raise AsrlmError(cause, remedy=remedy)
    return model


def word_shares(own: Vocabulary, shared: Vocabulary) -> tuple[Integers, Floats]:
    """For each shared word, the model's id for it, and ln of its share of that id's probability.

    The words that a model lacks split its `<unk>` evenly, so it still sums to 1.
    """
    ids = own.encode(shared)
    ids[: len(MARKERS)] = range(len(MARKERS))
    return ids, -np.log(np.bincount(ids))[ids]


class ModelPart:
    """A grammar abstains for the rest of a sentence once it has rejected a word.

    A character model needs no shares: it spells the words that it lacks.
    """

    def __init__(self, model: LanguageModel[Any], vocabulary: Vocabulary) -> None:
        self._model, self._vocabulary = model, vocabulary
        self._ids, self._shares = word_shares(model.vocabulary, vocabulary)
        self._spelt: list[int] = []
        if getattr(model, "spells_words", False):
            self._spelt = np.flatnonzero(self._ids == UNKNOWN_ID)[1:].tolist()
            self._shares[self._ids == UNKNOWN_ID] = 0
        self._rejects = isinstance(model, GrammarModel)

    def start(self, context: str | None) -> Hashable:
        state: Hashable = once(self._model.start, context)
        return state

    def after_sentence(self, state: Any, words: Sequence[str]) -> Any:
        if not isinstance(self._model, ContextReader):
            return state
        return once(self._model.after_sentence, state, tuple(words))

    def advance(self, state: Any, word: int) -> tuple[float, Hashable]:
        if self._has_rejected(state):
            return ABSTAINS, None
        if word == END_ID:
            return once(self._model.finish, state), None
        score, state = once(self._model.advance, state, self._vocabulary[word])
        return score + self._shares[word], None if self._rejects and score == -math.inf else state

    def distribution(self, state: Any) -> Floats:
        if self._has_rejected(state):
            return np.full(len(self._ids), ABSTAINS)
        scores: Floats = once(self._model.distribution, state)[self._ids] + self._shares
        if self._spelt:
            scores[self._spelt] = [self.advance(state, word)[0] for word in self._spelt]
            left = np.exp(scores[UNKNOWN_ID]) - np.exp(scores[self._spelt]).sum()
            scores[UNKNOWN_ID] = log_of(max(left, 0))
        return scores

    def token_scores(self, sentences: Corpus, contexts: Contexts) -> Floats:
        words = self._vocabulary.encode(sentences.words)[sentences.ids]
        spelt = sentences.respell(lambda word: self._vocabulary[self._vocabulary.word_id(word)])
        key = id(self._model), tuple(spelt.words), spelt.ids.tobytes()
        scores = once(score_tokens, self._model, spelt, contexts, key=key).log_probabilities
        scores = scores + self._shares[np.insert(words, sentences.offsets[1:], END_ID)]
        if self._rejects:
            zero, offsets = scores == -np.inf, sentences.token_offsets
            zeros_before = np.cumsum(zero) - zero
            scores[zeros_before > zeros_before[offsets[:-1]][owners(offsets)]] = ABSTAINS
        return scores

    def _has_rejected(self, state: Any) -> bool:
        return self._rejects and state is None


def sharing_answers(answers: Iterable[Answer]) -> list[Answer]:
    """Compute these. What `once` finds is kept until the outermost such call ends."""
    if _answers.get() is not None:
        return list(answers)
    token = _answers.set({})
    try:
        return list(answers)
    finally:
        _answers.reset(token)


def once(method: Callable[..., Answer], *arguments: Any, key: Hashable = None) -> Answer:
    """`method(*arguments)`. The `key` stands for arguments that cannot be hashed."""
    if (answers := _answers.get()) is None:
        return method(*arguments)
    question = (method, key or arguments)
    if question not in answers:
        answers[question] = method(*arguments)
    answer: Answer = answers[question]
    return answer


@dataclass(frozen=True, eq=False)
class State:
    """The states of a mixture's parts. Equal ones are one object, so that hashing and comparing
    do not follow every route either."""

    parts: tuple[Hashable, ...]


_states: WeakValueDictionary[tuple[Hashable, ...], State] = WeakValueDictionary()


def state_of(parts: Iterable[Hashable]) -> State:
    key = tuple(parts)
    return _states.get(key) or _states.setdefault(key, State(key))
