"""Perplexity: exp(-ln P / tokens), where each word and each `</s>` is a token.

A sentence's context is the text so far.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from asrlm.core.arrays import Flags, Floats
from asrlm.core.contexts import Contexts
from asrlm.core.corpus import Corpus
from asrlm.core.errors import AsrlmError
from asrlm.core.interfaces import (
    LanguageModel,
    Scorer,
    TokenScorer,
    TokenScores,
    score_sentences,
    start_states,
    unknown_words,
)
from asrlm.core.progress import progress
from asrlm.core.vocabulary import END


@dataclass(frozen=True, kw_only=True)
class Perplexity:
    perplexity: float
    perplexity_without_oov: float
    cross_entropy: float  # bits per token
    log_probability: float
    tokens: int
    sentences: int
    oov: int
    oov_rate: float  # of the words, `</s>` aside
    zeros: int  # tokens with probability zero; sentences, for a model that scores only those

    def __str__(self) -> str:
        return (
            f"perplexity {self.perplexity:,.2f} ({self.perplexity_without_oov:,.2f} without OOVs), "
            f"{self.cross_entropy:.3f} bits a token\n"
            f"{self.tokens:,} tokens in {self.sentences:,} sentences, "
            f"{self.oov:,} OOVs ({self.oov_rate:.2%}), {self.zeros:,} zeros"
        )


@dataclass(frozen=True)
class WordScore:
    word: str
    log_probability: float
    order: int | None  # of the n-gram that matched
    oov: bool


def perplexity_of(log_probability: float, tokens: int) -> float:
    with np.errstate(over="ignore"):
        return float(np.exp(-log_probability / tokens))


def measure_perplexity(model: Scorer, sentences: Corpus) -> Perplexity:
    if not len(sentences):
        raise AsrlmError("there is no text to score", remedy="Give at least one sentence.")
    scores: Floats
    unknown: Flags
    contexts = Contexts.text_so_far(sentences)
    if isinstance(model, TokenScorer | LanguageModel):
        scores, unknown, _ = score_tokens(model, sentences, contexts)
    else:
        scores = score_sentences(model, sentences, contexts)
        unknown = np.zeros(len(sentences), np.bool_)
    tokens, oov = len(sentences.ids) + len(sentences), int(np.count_nonzero(unknown))
    total = float(scores.sum())
    return Perplexity(
        perplexity=perplexity_of(total, tokens),
        perplexity_without_oov=perplexity_of(float(scores.sum(where=~unknown)), tokens - oov),
        cross_entropy=-total / tokens / math.log(2),
        log_probability=total,
        tokens=tokens,
        sentences=len(sentences),
        oov=oov,
        oov_rate=oov / max(len(sentences.ids), 1),
        zeros=int(np.count_nonzero(scores == -np.inf)),
    )


def score_tokens(model: Scorer, sentences: Corpus, contexts: Contexts | None = None) -> TokenScores:
    if isinstance(model, TokenScorer):
        return model.score_tokens(sentences, contexts)
    if not isinstance(model, LanguageModel):
        cause = "this model scores whole sentences, not word by word"
        raise AsrlmError(cause, remedy="Use it for perplexity and rescoring only.")
    offsets = sentences.token_offsets
    scores = np.empty(offsets[-1])
    with progress("Scoring", len(sentences)) as advance:
        for indices, start in start_states(model, Contexts.of(contexts, len(sentences))):
            for index in indices.tolist():
                state = start
                for at, word in enumerate(sentences.sentence(index), offsets[index]):
                    scores[at], state = model.advance(state, word)
                scores[offsets[index + 1] - 1] = model.finish(state)
            advance(len(indices))
    unknown = np.insert(unknown_words(model, sentences), sentences.offsets[1:], False)
    return TokenScores(scores, unknown, np.zeros(len(scores), np.int8))


def word_scores(model: Scorer, sentences: Corpus) -> Iterator[list[WordScore]]:
    """For each sentence, the score of each word and of its end."""
    scores, unknown, orders = score_tokens(model, sentences, Contexts.text_so_far(sentences))
    for index in range(len(sentences)):
        words = enumerate([*sentences.sentence(index), END], sentences.offsets[index] + index)
        yield [
            WordScore(word, float(scores[at]), int(orders[at]) or None, bool(unknown[at]))
            for at, word in words
        ]
