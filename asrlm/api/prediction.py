"""What a model expects next."""

import math
from collections.abc import Sequence

import numpy as np

from asrlm.core.errors import AsrlmError, check_at_least
from asrlm.core.models.interfaces import LanguageModel, PieceScorer
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.markers import without_markers
from asrlm.core.sentences.vocabulary import UNKNOWN_ID
from asrlm.formats.files import UTF8
from asrlm.formats.plugins import with_plugins
from asrlm.metrics.distributions import gives_probabilities, why_no_distribution
from asrlm.models.hmm.model import HmmModel
from asrlm.models.loading import ModelSource, open_model
from asrlm.models.prediction import Step, follow, likeliest, sample
from asrlm.report.prediction import Guess, Prediction


@with_plugins
def predict(
    prefix: str,
    lm: ModelSource,
    *,
    top: int = 10,
    samples: int = 0,
    seed: int = 0,
    encoding: str = UTF8,
) -> Prediction:
    """The rank and surprisal of each word of the start of a sentence, the `top` likeliest words to
    follow it, and `samples` random ways to finish it."""
    check_at_least(1, top, "top")
    check_at_least(0, samples, "samples")
    check_at_least(0, seed, "the seed")
    text = without_markers(Corpus.of([prefix]))
    model = open_model(lm, encoding=encoding)
    if isinstance(model, PieceScorer):
        text, model = model.cut(text), model.ngram
    if not isinstance(model, LanguageModel):
        cause = "this model scores whole sentences, not word by word"
        remedy = "Rescore with it, and predict with an n-gram or a model from `train-neural`."
        raise AsrlmError(cause, remedy=remedy)
    has_probabilities = gives_probabilities(model)
    if has_probabilities and (reason := why_no_distribution(model, text)):
        remedy = "Make it give natural logs of probabilities that sum to 1."
        raise AsrlmError(f"this model is no probability distribution: {reason}", remedy=remedy)

    def guess(word: str, step: Step, oov: bool = False, tag: str | None = None) -> Guess:
        log = step.log_probability
        return Guess(
            word=word,
            probability=math.exp(log) if has_probabilities else None,
            surprisal=0.0 - log / math.log(2) if has_probabilities else None,
            rank=step.rank,
            oov=oov,
            tag=tag,
        )

    words = text.sentence(0)
    steps, state = follow(model, words)
    tags: Sequence[str | None] = [None] * len(words)
    if isinstance(model, HmmModel):
        tags = model.tag(" ".join(words), finished=False)
    unknown = (model.vocabulary.encode(words) == UNKNOWN_ID).tolist()
    scores, random = model.distribution(state), np.random.default_rng(seed)
    best = likeliest(scores, top)
    ranks = 1 + np.searchsorted(-scores[best], -scores[best])
    return Prediction(
        words=list(map(guess, words, steps, unknown, tags)),
        next_words=[
            guess(model.vocabulary[word], Step(float(scores[word]), int(rank)))
            for word, rank in zip(best, ranks, strict=True)
        ],
        samples=[" ".join(words + sample(model, state, random)) for _ in range(samples)],
    )
