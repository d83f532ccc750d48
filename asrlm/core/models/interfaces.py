"""What the rest of the product asks of a model. All logs are natural."""

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar, runtime_checkable

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats, Integers
from asrlm.core.errors import AsrlmError
from asrlm.core.models.ngram_tables import NgramTables
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import UNKNOWN_ID, Vocabulary
from asrlm.text.case import composed

State = TypeVar("State", bound=Hashable)


@runtime_checkable
class Scorer(Protocol):
    """Enough to rescore n-best lists, and all that a user's own model needs."""

    def score(
        self, sentences: Sequence[str], contexts: Sequence[str] | None = None
    ) -> Sequence[float] | Floats:
        """ln P of each sentence, its end included.

        `contexts[i]` was spoken before sentence i, and has one sentence on each line.
        """


@runtime_checkable
class LanguageModel(Scorer, Protocol[State]):
    """A model that also goes word by word, as searches, mixtures and sampling need."""

    @property
    def vocabulary(self) -> Vocabulary: ...

    def start(self, context: str | None = None) -> State:
        """The state before a sentence's first word. Equal states have equal futures."""

    def advance(self, state: State, word: str) -> tuple[float, State]:
        """ln P(word | state), and the state after the word. For `</s>`, what `finish` gives."""

    def finish(self, state: State) -> float:
        """ln P(</s> | state)."""

    def distribution(self, state: State) -> Floats:
        """ln P(word | state) for each word of the vocabulary; minus infinity for `<s>`."""


class TokenScores(NamedTuple):
    """One value for each word of each sentence, followed by one for its `</s>`."""

    log_probabilities: Floats
    unknown: Flags
    orders: Integers  # the length of the n-gram that matched; 0 where that means nothing

    @staticmethod
    def of(model: Scorer, sentences: Corpus, logs: Floats) -> "TokenScores":
        """For a model that matches no n-grams."""
        return TokenScores(logs, unknown_tokens(model, sentences), np.zeros(len(logs), np.int8))


@runtime_checkable
class TokenScorer(Protocol):
    """Optional: a faster way to the scores that `advance` and `finish` give."""

    def score_tokens(self, sentences: Corpus, contexts: Contexts | None = None) -> TokenScores: ...


@runtime_checkable
class ContextReader(Protocol[State]):
    """Optional: for a `LanguageModel` that remembers earlier sentences, so that each is read once
    and not again for every later one."""

    def after_sentence(self, state: State, words: Sequence[str]) -> State:
        """Given `start(context)`, the start state for that context and one more sentence."""


@runtime_checkable
class BackoffModel(Protocol):
    """Optional: a back-off n-gram, which compiled searches walk with `advance_state`."""

    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def tables(self) -> NgramTables: ...

    if TYPE_CHECKING:  # or, in Python 3.11, `isinstance` would compute them

        @property
        def links(self) -> Integers:
            """The trie's `suffix_links`."""


@runtime_checkable
class PieceScorer(Protocol):
    """Optional: for a model that cuts text into pieces, and scores those with another."""

    unit: str
    ngram: LanguageModel[Any]

    def cut(self, sentences: Corpus) -> Corpus: ...


@runtime_checkable
class ClosedVocabulary(Protocol):
    """Optional: for a model that may lack `<unk>`, and so would forbid every unknown word."""

    def opened(self) -> Scorer:
        """The model to decode with: one that gives unknown words some probability."""


def for_decoding(model: Scorer) -> Scorer:
    return model.opened() if isinstance(model, ClosedVocabulary) else model


def start_states(
    model: LanguageModel[State], contexts: Contexts
) -> Iterator[tuple[Integers, State]]:
    """For each distinct context, the indices that have it and the model's state after it."""
    if not isinstance(model, ContextReader):
        for _, _, indices in contexts.groups():
            yield indices, model.start(contexts[int(indices[0])])
        return
    state, read = model.start(), range(0)
    for start, stop, indices in contexts.groups():
        if start != read.start:
            state, read = model.start(), range(start, start)
        for sentence in range(read.stop, stop):
            state = model.after_sentence(state, contexts.history.sentence(sentence))
        read = range(start, stop)
        yield indices, state


def score_sentences(model: Scorer, sentences: Corpus, contexts: Contexts | None = None) -> Floats:
    """Call any scorer, and check that what comes back can be trusted."""
    if not "".join(sentences.words).isascii():
        sentences = sentences.respell(composed)
    scores = np.asarray(model.score(sentences, contexts), dtype=np.float64)
    if scores.shape != (len(sentences),) or not (scores < np.inf).all():
        cause = f"{type(model).__name__}.score did not give one log probability for each sentence"
        remedy = "Return as many numbers as sentences, none of them NaN or plus infinity."
        raise AsrlmError(cause, remedy=remedy)
    return scores


def unknown_words(model: Scorer, sentences: Corpus) -> Flags:
    """Which tokens are out of the model's vocabulary: none, if it has no vocabulary."""
    vocabulary = getattr(model, "vocabulary", None)
    if not isinstance(vocabulary, Vocabulary):
        return np.zeros(len(sentences.ids), np.bool_)
    unknown: Flags = vocabulary.encode(sentences.words) == UNKNOWN_ID
    return unknown[sentences.ids]


def unknown_tokens(model: Scorer, sentences: Corpus) -> Flags:
    """The same, with a place for each `</s>`."""
    return np.insert(unknown_words(model, sentences), sentences.offsets[1:], False)
