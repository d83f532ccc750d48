"""Training an HMM, and looking into it."""

from dataclasses import replace

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError, quote
from asrlm.core.models.hmm import STOP
from asrlm.core.options import with_keywords
from asrlm.core.options.text import TrainingOptions
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.markers import without_markers
from asrlm.core.sentences.vocabulary import END, END_ID, START_ID
from asrlm.formats.plugins import with_plugins
from asrlm.formats.sources import TextSource, as_training_source
from asrlm.formats.text.tagged_text import read_tagged, tag_of, word_of
from asrlm.models.hmm import training
from asrlm.models.hmm.model import HmmModel
from asrlm.models.hmm.trellis import best_paths, forward
from asrlm.models.loading import ModelSource, open_model
from asrlm.models.ngram.training import TrainingData
from asrlm.report.trellis import Trellis

TAGGED = "tagged"


@with_keywords
def train_hmm(
    text: TextSource,
    states: int | str,
    *,
    smoothing: str | None = None,
    iterations: int = training.ITERATIONS,
    seed: int = 0,
    options: TrainingOptions,
) -> HmmModel:
    """`states` is a number, for Baum-Welch, or "tagged", to count on `word/TAG` text.

    `smoothing="mle"` turns smoothing off.
    """
    if smoothing not in (None, "mle"):
        remedy = "Leave it out, or give mle to turn an HMM's own smoothing off."
        raise AsrlmError(f"--smoothing {smoothing} does not apply to an HMM", remedy=remedy)
    if options.held_out is not None:
        raise AsrlmError("an HMM has no use for held-out text", remedy="Leave it out.")
    data = TrainingData(train=as_training_source(text), **vars(options))
    if states == TAGGED:
        tokens = read_tagged(data.train, keyed=data.keyed, encoding=data.encoding)
        words = replace(data, train=tokens.respell(word_of))
        return training.count_hmm(words.read(), tokens.respell(tag_of), smoothed=not smoothing)
    if not str(states).isdecimal():
        remedy = f"Give --hmm a number of states, or `{TAGGED}` for word/TAG text."
        raise AsrlmError(f"{quote(str(states))} is not a whole number", remedy=remedy)
    training.check_settings(int(states), iterations)
    return training.train_hmm(
        data.read(), int(states), iterations=iterations, seed=seed, smoothed=not smoothing
    )


@with_plugins
def trellis(sentence: str, lm: ModelSource) -> Trellis:
    """The forward and Viterbi passes of an HMM over one sentence, with the tables that they use."""
    model = open_model(lm)
    if not isinstance(model, HmmModel):
        raise AsrlmError("only an HMM has a trellis", remedy="Make one with `asrlm train --hmm`.")
    words = without_markers(Corpus.of([sentence])).sentence(0)
    _, states, a, b = model.hmm
    ids = np.append(model.vocabulary.encode(words), END_ID).astype(np.int32)
    shares, scales = forward(a, b, np.insert(ids, 0, START_ID))
    alpha = (shares * np.cumprod(scales)[:, None])[1:]
    if scales.all() and alpha[-1, STOP] < np.finfo(float).tiny:
        raise AsrlmError("the sentence's probability is too small to show", remedy="Shorten it.")

    def by_state(table: Floats) -> list[dict[str, float]]:
        return [dict(zip(states, row, strict=True)) for row in table.tolist()]

    return Trellis(
        words=[*words, END],
        probability=float(alpha[-1, STOP]),
        tags=model.tag(" ".join(words)) if scales.all() else [],
        transitions=model.transitions,
        emissions=by_state(b[ids]),
        forward=by_state(alpha),
        viterbi=by_state(np.exp(best_paths(a, b, ids)[0])),
    )
