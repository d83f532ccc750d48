"""Whether a model's scores are probabilities. Only then does it have a perplexity.

A user's own object is tried on a sample of the text. asrlm's models are used as they stand: they
sum to 1 as they are built, and a file is tried only on request.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.errors import quote
from asrlm.core.models.interfaces import BackoffModel, LanguageModel, Scorer, score_sentences
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END, END_ID, START, UNKNOWN

TOLERANCE = 0.01  # in ln P, so no perplexity is too good by much more than 1%
LEAST_SUM = 0.8  # what a model holds back, as for `<s>`, only counts against it
CHECKED_PROBABILITIES = 2_000_000  # histories times words of the vocabulary
FEWEST_SENTENCES = 5
TRIED_TEXTS = 300  # sentences of the text, and as many of its words
DRAWS, DRAWN_WORDS = 16, 40
FALSE_ALARM = 1e-9


class Step(NamedTuple):
    """A token of a sentence, as a model sees it."""

    history: list[str]
    word: str
    log_probability: float  # from `advance`, or from `finish` for the end
    distribution: Floats  # ln P of every word after the history

    @property
    def probabilities(self) -> Floats:
        return np.exp(np.minimum(self.distribution, 300))


def steps(model: LanguageModel[Any], words: list[str], context: str = "") -> Iterator[Step]:
    """They stop after an impossible word, from where on a model owes no distribution."""
    state = model.start(context)
    for at, word in enumerate([*words, END]):
        distribution = np.array(model.distribution(state), np.float64)
        score, state = (
            model.advance(state, word) if at < len(words) else (model.finish(state), None)
        )
        yield Step(words[:at], word, float(score), distribution)
        if score == -math.inf:
            return


def spread(size: int, most: int) -> Integers:
    """Up to `most` evenly spaced indices below `size`."""
    return np.arange(0, size, max(math.ceil(size / most), 1))


def gives_probabilities(model: object) -> bool:
    """A model whose scores only rank sentences says so with this attribute."""
    return bool(getattr(model, "gives_probabilities", True))


def predicts_end(model: Scorer) -> bool:
    """A model that was trained without `</s>` says so with this attribute."""
    return bool(getattr(model, "sentence_end", True))


def is_users_own(model: object) -> bool:
    """A mixture with such a part is, too."""
    return getattr(model, "has_users_part", not type(model).__module__.startswith("asrlm."))


def why_no_distribution(
    model: Scorer, sentences: Corpus, *, sentence_end: bool = True, strict: bool = False
) -> str | None:
    """What shows that the model is no probability distribution over sentences, if anything does.

    If `strict`, any model is tried, and may hold nothing back.
    """
    if not gives_probabilities(model):
        return "the scores are no probabilities"
    if not (strict or is_users_own(model)):
        return None
    if isinstance(model, LanguageModel):
        with suppress(NotImplementedError):  # only `predict` and mixtures need `distribution`
            least, ends = 1 - TOLERANCE if strict else LEAST_SUM, predicts_end(model)
            return next(_faults_by_word(model, sentences, least, sentence_end and ends), None)
    return next(_faults_by_sentence(model, sentences), None)


def why_improper(model: Scorer, sentences: Corpus) -> str | None:
    """The history at which a model that claims distributions fails to give one. An n-gram from a
    file is tried too, for sums above 1: with those it would win any table of perplexities."""
    is_file = isinstance(model, BackoffModel) and hasattr(model, "loaded_from")
    is_tried = gives_probabilities(model) and (is_file or is_users_own(model))
    if is_tried and isinstance(model, LanguageModel):
        with suppress(NotImplementedError):
            least = 0.0 if is_file else LEAST_SUM
            return next(_faults_by_word(model, sentences, least, predicts_end(model)), None)
    return None


def _faults_by_word(
    model: LanguageModel[Any], sentences: Corpus, least_sum: float, sentence_end: bool
) -> Iterator[str]:
    """Each distribution must sum to 1, and `advance`, `finish` and `score` must agree with it."""
    size, contexts = len(model.vocabulary), Contexts.text_so_far(sentences)
    affordable = CHECKED_PROBABILITIES // (size * (len(sentences.ids) // len(sentences) + 1))
    sample = spread(len(sentences), int(np.clip(affordable, FEWEST_SENTENCES, TRIED_TEXTS)))
    totals = []
    for index in sample.tolist():
        total = 0.0
        for step in steps(model, sentences.sentence(index), contexts[index]):
            total += step.log_probability
            if (is_end := step.word == END) and not sentence_end:
                continue
            after = f"after {quote(' '.join([START, *step.history]))}"
            if step.distribution.shape != (size,):
                yield f"`distribution` gives {step.distribution.size:,} values for {size:,} words"
            if not least_sum <= (mass := step.probabilities.sum()) <= 1 + TOLERANCE:
                yield f"{after}, the probabilities of all next words sum to {mass:.4g}"
            listed = step.distribution[END_ID if is_end else model.vocabulary.id(step.word)]
            if not _agree(step.log_probability, listed):
                yield (
                    f"{after}, ln P({step.word}) is {step.log_probability:.4g} from "
                    f"`{'finish' if is_end else 'advance'}`, and {listed:.4g} from `distribution`"
                )
        totals.append(total)
    texts = sentences.take(sample)
    scores = score_sentences(model, texts, Contexts.of(list(contexts.take(sample)), len(sample)))
    for text, score, total in zip(texts, scores, totals, strict=True):
        if not _agree(score, total):
            yield f"ln P of {quote(text)} is {score:.4g} from `score`, and {total:.4g} word by word"


def _agree(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=TOLERANCE / 10, abs_tol=TOLERANCE)


def _faults_by_sentence(model: Scorer, sentences: Corpus) -> Iterator[str]:
    """No set of different sentences may have a probability above 1. A sum below 1 cannot show.

    Texts with one score may be one sentence to the model, as all unknown words are one word. So
    they count once.
    """
    texts = sentences.take(spread(len(sentences), TRIED_TEXTS))
    scores = score_sentences(model, texts, Contexts.of(None, len(texts)))
    if scores.max() > TOLERANCE:
        yield f"{quote(texts[int(scores.argmax())])} has ln P = {scores.max():+.4g}, above 0"

    words = ["", UNKNOWN, *(sentences.words[i] for i in spread(len(sentences.words), TRIED_TEXTS))]
    alone = _made_up_scores(model, words)
    scores, lengths = np.append(scores, alone), np.append(texts.lengths, Corpus.of(words).lengths)
    kept = np.concatenate([_different(scores[lengths == n]) for n in np.unique(lengths)])
    if (total := np.logaddexp.reduce(kept)) > TOLERANCE:
        yield f"the probabilities of {len(kept):,} different sentences sum to {_shown(total)}"

    # A word that scores as the empty sentence does is no word to the model.
    levels = [level for level in _different(alone) if not _agree(level, alone[0])]
    distinct = [words[int(np.argmax(alone == level))] for level in levels]
    if distinct and (total := _estimated_total(model, distinct, levels)) > -math.log(FALSE_ALARM):
        yield (
            f"the probabilities of all sentences of {DRAWN_WORDS} words sum to about "
            f"{_shown(total)}, as estimated from random ones"
        )


def _estimated_total(model: Scorer, words: list[str], scores: ArrayLike) -> float:
    """ln of the mean of P(s) / Q(s), for sentences s drawn from Q: importance sampling.

    Its expectation is the sum of P, so by Markov's inequality a distribution passes 1 / x with
    probability x at most. Q takes the words evenly, or else each in proportion to its
    probability after itself, which is P(w w) / P(w) for the `scores` of the words alone.
    """
    random, ratios = np.random.default_rng(0), []
    repeated = _made_up_scores(model, [f"{word} {word}" for word in words]) - np.asarray(scores)
    for weights in (np.zeros(len(words)), np.maximum(repeated, -100)):
        log_q = weights - np.logaddexp.reduce(weights)
        drawn = random.choice(len(words), (DRAWS, DRAWN_WORDS), p=np.exp(log_q))
        log_p = _made_up_scores(model, [" ".join(words[i] for i in row) for row in drawn])
        ratios.append(log_p - log_q[drawn].sum(axis=1))
    return float(np.logaddexp.reduce(ratios, axis=None)) - math.log(np.size(ratios))


def _made_up_scores(model: Scorer, texts: Sequence[str]) -> Floats:
    """A scorer that fails on them, as a table of stored scores does, is taken to give them 0."""
    try:
        return score_sentences(model, Corpus.of(texts), Contexts.of(None, len(texts)))
    except Exception:
        return np.full(len(texts), -np.inf)


def _different(scores: Floats) -> Floats:
    """One of each group of finite scores that differ only by rounding."""
    ordered = np.unique(scores[scores > -np.inf])
    return ordered[np.diff(ordered, prepend=-np.inf) > 1e-3]


def _shown(log_total: float) -> str:
    return f"{math.exp(log_total):.4g}" if log_total < 10 else f"1e+{log_total / math.log(10):.0f}"
