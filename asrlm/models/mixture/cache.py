"""A cache (Kuhn and De Mori, 1990): what was said lately is likely to be said again.

    P(w | v) = weight of the recent places where w followed v / weight of those where anything did

That is the bigram cache; the unigram cache ignores v. A place's weight halves every `half_life`
tokens (Clarkson and Robinson, 1997). With no such place, a cache abstains.
"""

from collections.abc import Sequence
from dataclasses import InitVar, dataclass

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Floats, Integers, log_of
from asrlm.core.compute.kernels import kernel
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END_ID, Vocabulary
from asrlm.models.mixture.parts import ABSTAINS

HALF_LIVES = 8  # in a cache of the default decay


@dataclass(frozen=True)
class CacheSettings:
    size: int  # how many tokens it holds: words and sentence ends
    half_life: float
    path: InitVar[StrPath | None] = None  # the file to blame for a bad value

    def __post_init__(self, path: StrPath | None) -> None:
        if not 1 <= self.size <= limits.CACHE_WORDS:
            remedy = f"It can hold from 1 to {limits.CACHE_WORDS:,} words."
            raise AsrlmError(f"the cache size is {self.size:,}", path=path, remedy=remedy)
        if not self.half_life > 0:
            raise AsrlmError(
                f"the half-life is {self.half_life}", path=path, remedy="It must be above 0."
            )

    @staticmethod
    def of_size(size: int) -> "CacheSettings":
        return CacheSettings(size, size / HALF_LIVES)


class Cache:
    """A `Part` whose state is the ids of the latest tokens, as bytes."""

    def __init__(self, vocabulary: Vocabulary, settings: CacheSettings, *, bigram: bool) -> None:
        self._vocabulary, self._size, self._bigram = vocabulary, settings.size, bigram
        self._decay = 0.5 ** (np.arange(settings.size) / settings.half_life)

    def start(self, context: str | None) -> bytes:
        return self._tokens(Corpus.of((context or "").splitlines()))[-self._size :].tobytes()

    def after_sentence(self, state: bytes, words: Sequence[str]) -> bytes:
        return self._remember(state, [*self._vocabulary.encode(words), END_ID])

    def advance(self, state: bytes, word: int) -> tuple[float, bytes]:
        probability = _recall(np.frombuffer(state, np.int32), word, self._decay, self._bigram)
        return float(log_of(probability)), self._remember(state, [word])

    def distribution(self, state: bytes) -> Floats:
        recent = np.frombuffer(state, np.int32)[::-1]
        weights = self._decay[: len(recent)]
        if self._bigram:
            recent, weights = recent[:-1], weights[:-1] * (recent[1:] == recent[:1])
        if not weights.sum():
            return np.full(len(self._vocabulary), ABSTAINS)
        return log_of(np.bincount(recent, weights, len(self._vocabulary)) / weights.sum())

    def token_scores(self, sentences: Corpus, contexts: Contexts) -> Floats:
        bounds = contexts.history.token_offsets
        stops = bounds[contexts.stops]
        starts = np.maximum(bounds[contexts.starts], stops - self._size)
        history, tokens = self._tokens(contexts.history), self._tokens(sentences)
        return log_of(
            _recall_all(
                history, starts, stops, tokens, sentences.token_offsets, self._decay, self._bigram
            )
        )

    def _remember(self, state: bytes, words: Sequence[int]) -> bytes:
        return (state + np.array(words, np.int32).tobytes())[-4 * self._size :]

    def _tokens(self, text: Corpus) -> Integers:
        return np.insert(self._vocabulary.encode(text.words)[text.ids], text.offsets[1:], END_ID)


@kernel
def _recall(recent: Integers, word: int, decay: Floats, bigram: bool) -> float:
    matching = total = 0.0
    for place in range(int(bigram), len(recent)):
        if not bigram or recent[place - 1] == recent[-1]:
            weight = decay[len(recent) - 1 - place]
            total += weight
            matching += weight * (recent[place] == word)
    return matching / total if total else ABSTAINS


@kernel
def _recall_all(
    history: Integers,
    starts: Integers,
    stops: Integers,
    tokens: Integers,
    offsets: Integers,
    decay: Floats,
    bigram: bool,
) -> Floats:
    """Sentence i, `tokens[offsets[i]:offsets[i + 1]]`, follows `history[starts[i]:stops[i]]`."""
    probabilities = np.empty(len(tokens))
    for i in range(len(starts)):
        text = np.concatenate((history[starts[i] : stops[i]], tokens[offsets[i] : offsets[i + 1]]))
        for token in range(offsets[i], offsets[i + 1]):
            now = len(text) - (offsets[i + 1] - token)
            recent = text[max(now - len(decay), 0) : now]
            probabilities[token] = _recall(recent, tokens[token], decay, bigram)
    return probabilities
