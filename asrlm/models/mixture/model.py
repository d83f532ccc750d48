"""Linear interpolation: P(w | h) = sum_k weight_k P_k(w | h) / sum_k weight_k.

Both sums skip the parts that abstain after h, so the mixture always sums to 1.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Floats, log_of, row_sums
from asrlm.core.errors import AsrlmError
from asrlm.core.models.interfaces import LanguageModel, TokenScores, for_decoding
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END_ID, Vocabulary
from asrlm.metrics.distributions import gives_probabilities, is_users_own, predicts_end
from asrlm.models.mixture.cache import Cache, CacheSettings
from asrlm.models.mixture.parts import ModelPart, Part, State, once, sharing_answers, state_of
from asrlm.models.mixture.weights import fit_weights

CACHE_NAMES = ("unigram cache", "bigram cache")


class Mixture:
    """A `LanguageModel` over the words of all its models, with a state for each part.

    `weights` are those of the models and then, with a cache, those of `CACHE_NAMES`.
    Until it has weights, it mixes equally.
    """

    def __init__(
        self,
        models: Sequence[LanguageModel[Any]],
        cache: CacheSettings | None = None,
        weights: Sequence[float] | None = None,
    ) -> None:
        self.models, self.cache, self.has_weights = models, cache, weights is not None
        self.sentence_end = any(map(predicts_end, models)) or cache is not None
        if self.sentence_end and not all(map(predicts_end, models)):
            cause = "a model without sentence ends cannot be mixed with a model or cache with them"
            raise AsrlmError(cause, remedy="Train it without --no-sentence-end.")
        self.gives_probabilities = all(map(gives_probabilities, models))
        self.has_users_part = any(map(is_users_own, models))
        self.vocabulary = Vocabulary.union([model.vocabulary for model in models])
        self._parts: list[Part] = [ModelPart(model, self.vocabulary) for model in models]
        if cache is not None:
            self._parts += [Cache(self.vocabulary, cache, bigram=flag) for flag in (False, True)]
        given = np.ones(len(self._parts)) if weights is None else np.array(weights, float)
        self.weights: list[float] = (given / given.sum()).tolist()

    def __repr__(self) -> str:
        return f"Mixture(weights {', '.join(f'{weight:.3g}' for weight in self.weights)})"

    def tuned(self, text: Corpus) -> "Mixture":
        """The same parts, with the weights that make this running text likeliest."""
        scores = self._part_scores(text, Contexts.text_so_far(text))
        return Mixture(self.models, self.cache, fit_weights(scores).tolist())

    def opened(self) -> "Mixture":
        models: list[Any] = sharing_answers(
            once(for_decoding, model, key=id(model)) for model in self.models
        )
        return self if models == list(self.models) else Mixture(models, self.cache, self.weights)

    def score(self, sentences: Sequence[str], contexts: Sequence[str] | None = None) -> Floats:
        corpus = Corpus.of(sentences)
        scores = self.score_tokens(corpus, Contexts.of(contexts, len(corpus)))
        return row_sums(scores.log_probabilities, corpus.token_offsets)

    def score_tokens(self, sentences: Corpus, contexts: Contexts | None = None) -> TokenScores:
        scores = self._mix(self._part_scores(sentences, Contexts.of(contexts, len(sentences))))
        return TokenScores.of(self, sentences, scores)

    def start(self, context: str | None = None) -> State:
        return state_of(sharing_answers(part.start(context) for part in self._parts))

    def after_sentence(self, state: State, words: Sequence[str]) -> State:
        pairs = zip(self._parts, state.parts, strict=True)
        return state_of(sharing_answers(part.after_sentence(own, words) for part, own in pairs))

    def advance(self, state: State, word: str) -> tuple[float, State]:
        return self._step(state, self.vocabulary.id(word))

    def finish(self, state: State) -> float:
        return self._step(state, END_ID)[0]

    def distribution(self, state: State) -> Floats:
        pairs = zip(self._parts, state.parts, strict=True)
        return self._mix(np.array(sharing_answers(part.distribution(own) for part, own in pairs)))

    def _step(self, state: State, word: int) -> tuple[float, State]:
        pairs = zip(self._parts, state.parts, strict=True)
        steps = sharing_answers(part.advance(own, word) for part, own in pairs)
        scores, states = zip(*steps, strict=True)
        return float(self._mix(np.array(scores))), state_of(states)

    def _part_scores(self, sentences: Corpus, contexts: Contexts) -> Floats:
        scores = (part.token_scores(sentences, contexts) for part in self._parts)
        return np.array(sharing_answers(scores))

    def _mix(self, scores: Floats) -> Floats:
        """`scores` has a row for each part."""
        voting = ~np.isnan(scores)
        total = self.weights @ np.where(voting, np.exp(scores), 0)
        return log_of(total / np.maximum(self.weights @ voting, np.finfo(float).tiny))
