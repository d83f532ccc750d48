"""One stage of an experiment: tune a row's weights on dev, then apply them to test."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from asrlm.acoustic.sources import Source
from asrlm.core.errors import AsrlmError
from asrlm.core.interfaces import Scorer
from asrlm.core.transcripts import Transcripts
from asrlm.core.vocabulary import Vocabulary, fold
from asrlm.core.weights import Weights
from asrlm.experiment.plan import ModelPlan, RowPlan, Workshop
from asrlm.metrics.perplexity import (
    NoPerplexityError,
    Perplexity,
    measure_perplexity,
    no_perplexity,
)
from asrlm.metrics.wer import AlignedTranscripts, align_transcripts
from asrlm.models.mixture.model import Mixture
from asrlm.models.ngram.model import NgramModel
from asrlm.report.results import WeightCurve
from asrlm.rescoring.recombination import Recombiner
from asrlm.rescoring.search_space import Rescorer, SearchSpace

CURVE_FACTORS = np.linspace(0, 3, 13)  # of the tuned weight


@dataclass(frozen=True)
class DataSet:
    """Hypotheses with their references, known to pair up."""

    space: SearchSpace
    references: Transcripts

    @staticmethod
    def open(source: Source) -> "DataSet":
        space, references = source.open()
        assert references is not None
        if not len(references.texts.ids):
            remedy = "Each line is an utterance id, then what was said."
            raise AsrlmError("the references have no words", path=references.path, remedy=remedy)
        return DataSet(space, references)

    def align(self, transcripts: Transcripts) -> AlignedTranscripts:
        return align_transcripts(self.references, transcripts, missing="deleted")

    def wer_under(self, rescorer: Rescorer, trials: Sequence[Weights]) -> tuple[float, ...]:
        words = len(self.references.texts.ids)
        undecoded = words - len(self.references.select(self.space.first_pass().utterances).ids)
        return tuple(
            (e + undecoded) / words for e in rescorer.errors_under(self.references, trials)
        )


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """What a stage leaves in the cache."""

    weights: Weights
    dev_wer: float
    transcripts: dict[str, str]
    curve: WeightCurve
    perplexity: Perplexity
    why_no_perplexity: str | None
    vocabulary: str | None  # a digest, to tell which perplexities compare
    order: int | None
    ngrams: int | None
    mixture_weights: tuple[float, ...] | None


Sets = Mapping[str, tuple[DataSet, DataSet]]  # each condition's dev and test sets
Pending = Sequence[tuple[RowPlan, Sequence[str]]]  # rows, with the conditions still to be done
Finished = tuple[tuple[str, str], Outcome]  # by row and condition


def run_rows(
    pending: Pending,
    sets: Sets,
    workshop: Workshop,
    stand_in: Callable[[ModelPlan, Scorer], Scorer] = lambda plan, model: model,
) -> Iterator[Finished]:
    """`stand_in` gives what scores the hypotheses for a model."""
    for row, conditions in pending:
        built = [workshop.model(plan) for plan in row.models]
        for name in conditions:
            models = [with_mixture_weights(model, sets[name][0]) for model in built]
            scorers = list(map(stand_in, row.models, models))
            yield (row.name, name), run_stage(models, scorers, *sets[name], row.recombine)
        built = models = scorers = []  # freed before the next row's are built


def run_stage(
    models: Sequence[Scorer],
    scorers: Sequence[Scorer],
    dev: DataSet,
    test: DataSet,
    recombine: bool,
) -> Outcome:
    def rescorer(data: DataSet) -> Rescorer:
        scored = data.space.with_models(scorers)
        return Recombiner(scored) if recombine else scored

    on_dev = rescorer(dev)
    weights = on_dev.tune(dev.references)
    on_test = rescorer(test)
    transcripts = on_test.choose(weights).transcripts

    # Every choice is made. From here on the test references are read, only to measure.
    texts = test.references.texts
    try:
        perplexity, why_no_perplexity = measure_perplexity(models[0], texts), None
    except NoPerplexityError as error:
        perplexity, why_no_perplexity = no_perplexity(models[0], texts), error.reason
    first, *others = weights.lm_weights
    steps = tuple((CURVE_FACTORS * (first or 0.1)).tolist())
    trials = [replace(weights, lm_weights=(step, *others)) for step in steps]
    dev_wer, *dev_curve = dev.wer_under(on_dev, [weights, *trials])
    return Outcome(
        weights=weights,
        dev_wer=dev_wer,
        transcripts=dict(zip(transcripts.utterances, transcripts.texts, strict=True)),
        curve=WeightCurve(
            lm_weights=steps, dev_wer=tuple(dev_curve), test_wer=test.wer_under(on_test, trials)
        ),
        perplexity=perplexity,
        why_no_perplexity=why_no_perplexity,
        vocabulary=_vocabulary_digest(models[0]),
        order=order if isinstance(order := getattr(models[0], "order", None), int) else None,
        ngrams=sum(models[0].ngram_counts) if isinstance(models[0], NgramModel) else None,
        mixture_weights=tuple(models[0].weights) if isinstance(models[0], Mixture) else None,
    )


def with_mixture_weights(model: Scorer, dev: DataSet) -> Scorer:
    if isinstance(model, Mixture) and not model.has_weights:
        return model.tuned(dev.references.texts)
    return model


def _vocabulary_digest(model: Scorer) -> str | None:
    vocabulary = getattr(model, "vocabulary", None)
    if not isinstance(vocabulary, Vocabulary):
        return None
    words = sorted(fold("\n".join(vocabulary)).split("\n"))
    return hashlib.sha256("\n".join(words).encode()).hexdigest()
