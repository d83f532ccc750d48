"""Perplexity: exp(-ln P / tokens), where tokens are words or pieces, and `</s>` if it counts.

A sentence's context is the text so far. Bits per character compare across vocabularies, since
unknown words are spelt out; each word counts with the one space or line end that follows it.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, starmap

import numpy as np

from asrlm.core.compute.arrays import Flags, slices
from asrlm.core.compute.kernels import parallel_map
from asrlm.core.display import Result
from asrlm.core.errors import AsrlmError
from asrlm.core.models.interfaces import (
    BackoffModel,
    LanguageModel,
    PieceScorer,
    Scorer,
    TokenScorer,
    TokenScores,
    score_sentences,
    start_states,
    unknown_tokens,
    unknown_words,
)
from asrlm.core.progress import progress
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.pieces import check_unit
from asrlm.core.sentences.vocabulary import END, UNKNOWN, Vocabulary, canonical
from asrlm.metrics.distributions import TOLERANCE, is_users_own, predicts_end, why_no_distribution
from asrlm.metrics.spelling import spelling_log_probability


@dataclass(frozen=True, kw_only=True)
class Perplexity(Result):
    """A figure that the model does not have is NaN, and a count or rate is None."""

    perplexity: float
    perplexity_without_oov: float
    cross_entropy: float  # bits per token
    bits_per_character: float
    log_probability: float
    tokens: int
    sentences: int
    oov: int | None
    oov_rate: float | None  # of the words, `</s>` aside
    zeros: int | None  # tokens with probability zero; sentences, for a model that scores only those
    unit: str = "word"  # of the tokens: or `char` or `subword`

    def __str__(self) -> str:
        known = self.perplexity_without_oov
        without = "" if math.isnan(known) else f" ({known:,.2f} without OOVs)"
        oov = "" if self.oov is None else f"{self.oov:,} OOVs ({self.oov_rate:.2%}), "
        unit = {"char": " a character", "subword": " a subword"}.get(self.unit, "")
        return (
            f"perplexity {self.perplexity:,.2f}{unit}{without}, "
            f"{self.cross_entropy:.3f} bits a token, {self.bits_per_character:.3f} a character\n"
            f"{self.tokens:,} tokens in {self.sentences:,} sentences, {oov}{self.zeros:,} zeros"
        )


class NoPerplexityError(AsrlmError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"{reason}, so the model has no perplexity",
            remedy="Use it for rescoring, and compare by WER. A plain grammar gets probabilities "
            "from `asrlm grammar train`; your own model must give natural logs that sum to 1.",
        )
        self.reason = reason


@dataclass(frozen=True)
class WordScore:
    word: str
    log_probability: float
    order: int | None  # of the n-gram that matched
    oov: bool


def perplexity_of(log_probability: float, tokens: int) -> float:
    with np.errstate(over="ignore"):
        return float(np.exp(-log_probability / tokens))


def no_perplexity(model: Scorer, sentences: Corpus) -> Perplexity:
    """What stands in a table for a model that gives no probabilities."""
    return _counts(model, sentences, unknown_words(model, sentences))


def _counts(model: Scorer, sentences: Corpus, unknown: Flags) -> Perplexity:
    has_vocabulary = isinstance(getattr(model, "vocabulary", None), Vocabulary)
    oov = int(np.count_nonzero(unknown)) if has_vocabulary else None
    return Perplexity(
        perplexity=math.nan,
        perplexity_without_oov=math.nan,
        cross_entropy=math.nan,
        bits_per_character=math.nan,
        log_probability=math.nan,
        tokens=len(sentences.ids) + len(sentences),
        sentences=len(sentences),
        oov=oov,
        oov_rate=None if oov is None else oov / max(len(sentences.ids), 1),
        zeros=None,
    )


def measure_perplexity(
    model: Scorer, sentences: Corpus, *, sentence_end: bool = True, check: bool = False
) -> Perplexity:
    """With `check`, a model from a file must show that it sums to 1, as a user's own must."""
    if isinstance(model, PieceScorer):
        pieces = model.cut(sentences)
        found = measure_perplexity(model.ngram, pieces, sentence_end=sentence_end, check=check)
        bits = found.bits_per_character * _characters(pieces) / _characters(sentences)
        return replace(found, bits_per_character=bits, unit=model.unit)
    if isinstance(model, LanguageModel):
        check_unit(model.vocabulary, sentences)
    sentence_end = sentence_end and predicts_end(model)
    if not len(sentences if sentence_end else sentences.ids):
        raise AsrlmError("there is no text to score", remedy="Give at least one sentence.")
    if reason := why_no_distribution(model, sentences, sentence_end=sentence_end, strict=check):
        raise NoPerplexityError(reason)
    contexts = Contexts.text_so_far(sentences)
    if isinstance(model, TokenScorer | LanguageModel):
        scores, unknown, _ = score_tokens(model, sentences, contexts)
        counts = _counts(model, sentences, unknown)
        if not sentence_end:
            scores[sentences.token_offsets[1:] - 1] = 0.0
            counts = replace(counts, tokens=len(sentences.ids))
        known = float(scores.sum(where=~unknown))
    elif not sentence_end:
        cause = "this model scores whole sentences, so their ends cannot be left out"
        raise AsrlmError(cause, remedy="Leave out --no-sentence-end.")
    else:  # the OOVs' share of a sentence's score cannot be told
        scores = score_sentences(model, sentences, contexts)
        unknown = unknown_tokens(model, sentences)
        counts = _counts(model, sentences, unknown)
        known = float(scores.sum()) if counts.oov == 0 else math.nan
    if not scores.max() <= TOLERANCE and is_users_own(model):
        raise NoPerplexityError(f"some of the text has ln P = {scores.max():+.4g}, above 0")
    total = float(scores.sum())
    spelt_out = total + (_spelling_score(model, sentences, unknown) if counts.oov else 0.0)
    return replace(
        counts,
        perplexity=perplexity_of(total, counts.tokens),
        perplexity_without_oov=perplexity_of(known, counts.tokens - (counts.oov or 0)),
        cross_entropy=(0 - total) / counts.tokens / math.log(2),  # which is never -0.0
        bits_per_character=(0 - spelt_out) / _characters(sentences) / math.log(2),
        log_probability=total,
        zeros=int(np.count_nonzero(scores == -np.inf)),
    )


def perplexity_of_blocks(model: Scorer, blocks: Iterable[Corpus], **options: bool) -> Perplexity:
    """A back-off model needs one block at a time. Any other may read the text so far."""
    filled = filter(len, blocks)
    first = Corpus.join(islice(filled, 1) if isinstance(model, BackoffModel) else filled)
    texts = chain([first], filled)
    return _pooled(parallel_map(lambda text: _measure_part(model, text, **options), texts))


def pooled_perplexity(parts: Iterable[tuple[Scorer, Corpus]]) -> Perplexity:
    """Of a text whose parts each have a model of their own."""
    return _pooled(starmap(_measure_part, parts))


def _measure_part(model: Scorer, text: Corpus, **options: bool) -> tuple[Perplexity, int, int]:
    """With its numbers of characters and words."""
    return measure_perplexity(model, text, **options), _characters(text), len(text.ids)


def _pooled(parts: Iterable[tuple[Perplexity, int, int]]) -> Perplexity:
    each: tuple[Perplexity, ...]
    each, sizes, words = zip(*parts, strict=True)
    if len(each) == 1:
        return each[0]
    tokens, sentences = sum(p.tokens for p in each), sum(p.sentences for p in each)
    oov = None if each[0].oov is None else sum(p.oov or 0 for p in each)
    total = sum(p.log_probability for p in each)
    known = -sum(math.log(p.perplexity_without_oov) * (p.tokens - (p.oov or 0)) for p in each)
    return Perplexity(
        perplexity=perplexity_of(total, tokens),
        perplexity_without_oov=perplexity_of(known, tokens - (oov or 0)),
        cross_entropy=(0 - total) / tokens / math.log(2),
        bits_per_character=float(np.average([p.bits_per_character for p in each], weights=sizes)),
        log_probability=total,
        tokens=tokens,
        sentences=sentences,
        oov=oov,
        oov_rate=None if oov is None else oov / max(sum(words), 1),
        zeros=sum(p.zeros or 0 for p in each),
        unit=each[0].unit,
    )


def _characters(sentences: Corpus) -> int:
    sizes = np.fromiter(map(len, sentences.words), np.int32, len(sentences.words)) + 1
    blocks = slices(0, len(sentences.ids), 1 << 16)
    empty_lines = int(np.count_nonzero(sentences.lengths == 0))
    return sum(int(sizes.take(sentences.ids[block]).sum()) for block in blocks) + empty_lines


def _spelling_score(model: Scorer, sentences: Corpus, unknown: Flags) -> float:
    """A text's own `<unk>` has no spelling to pay for, and a character model has paid already."""
    vocabulary = getattr(model, "vocabulary", None)
    if not isinstance(vocabulary, Vocabulary) or getattr(model, "spells_words", False):
        return 0.0
    tokens = np.flatnonzero(unknown)
    ends_before = np.searchsorted(sentences.token_offsets, tokens, "right") - 1
    words = map(sentences.words.__getitem__, sentences.ids[tokens - ends_before].tolist())
    return spelling_log_probability((w for w in words if canonical(w) != UNKNOWN), vocabulary)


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
    return TokenScores.of(model, sentences, scores)


def word_scores(
    model: Scorer, sentences: Corpus, *, sentence_end: bool = True
) -> Iterator[list[WordScore]]:
    """For each sentence, the score of each word and of its end."""
    if isinstance(model, PieceScorer):
        sentences, model = model.cut(sentences), model.ngram
    end = [END] if sentence_end and predicts_end(model) else []
    scores, unknown, orders = score_tokens(model, sentences, Contexts.text_so_far(sentences))
    for index in range(len(sentences)):
        words = enumerate([*sentences.sentence(index), *end], sentences.offsets[index] + index)
        yield [
            WordScore(word, float(scores[at]), int(orders[at]) or None, bool(unknown[at]))
            for at, word in words
        ]
