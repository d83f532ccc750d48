"""One stage of an experiment: tune a row's weights on dev, then apply them to test."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from asrlm.core.models.interfaces import Scorer
from asrlm.core.options.hypotheses import Deciding
from asrlm.core.sentences.vocabulary import Vocabulary
from asrlm.core.weights import Weights
from asrlm.experiment.by_count import count_classes, token_bits
from asrlm.experiment.data_sets import DataSet, Sets
from asrlm.experiment.factory import ModelFactory
from asrlm.experiment.plan import ModelPlan, NgramPlan, RowPlan
from asrlm.experiment.tuned import Tuned, choices, confidences, tune_for_test
from asrlm.metrics.distributions import why_improper
from asrlm.metrics.perplexity import NoPerplexityError, Perplexity, no_perplexity, pooled_perplexity
from asrlm.models.mixture.model import Mixture
from asrlm.models.names import model_names
from asrlm.report.rows import Controls, WeightCurve

CURVE_FACTORS = np.linspace(0, 3, 13)  # of the tuned weight


@dataclass(frozen=True, kw_only=True)
class Decision:
    """Weights that were tuned on dev, and what they choose on test."""

    weights: Weights
    dev_wer: float
    transcripts: dict[str, str]
    controls: Controls | None = None


@dataclass(frozen=True, kw_only=True)
class Outcome(Decision):
    """What a stage leaves in the cache."""

    confidences: list[float]  # of each word of the transcripts
    curve: WeightCurve
    perplexity: Perplexity
    why_no_perplexity: str | None
    vocabulary: str | None  # a digest, to tell which perplexities compare
    order: int | None
    ngrams: int | None
    mixture_weights: tuple[float, ...] | None
    is_improper: bool  # a model claims to give distributions, and does not
    precision: str | None
    bits: list[float] | None  # of each test token
    classes: list[int] | None = None  # of each, by the count of its n-gram in the model's text


Pending = Sequence[tuple[RowPlan, Sequence[str]]]  # rows, with the conditions still to be done
StandIn = Callable[[ModelPlan, Scorer], Scorer]
Finished = tuple[tuple[str, str], Outcome]  # by row and condition


def run_rows(
    pending: Pending,
    sets: Sets,
    factory: ModelFactory,
    stand_in: StandIn = lambda plan, model: model,
) -> Iterator[Finished]:
    """`stand_in` gives what scores the hypotheses for a model."""
    for row, conditions in pending:
        built = [factory.model(plan) for plan in row.models]
        for name in conditions:
            (dev, test), stand_ins = sets[name], partial(map, stand_in, row.models)
            deciding = dev.deciding_for(row)
            tuned = tune_for_test(built, dev, test, deciding, stand_ins)
            outcome = measure_stage(*tuned, dev, test, deciding.mbr)
            controls = test.controls(stand_ins(tuned[0].models), deciding, tuned[0].weights)
            outcome = replace(outcome, controls=controls)
            if isinstance(plan := row.models[0], NgramPlan) and len(built) == 1:
                classes = count_classes(
                    factory.trainer(plan.part).counts, plan.order, test.references.texts
                )
                outcome = replace(outcome, classes=classes)
            yield (row.name, name), outcome
            del tuned
        del built  # freed before the next row's are built


def with_no_model(dev: DataSet, test: DataSet, deciding: Deciding) -> Decision:
    """All that a row gets but its models: above all, a tuned word bonus."""
    whole, parts = tune_for_test([], dev, test, deciding)
    on_dev = whole.on_dev.choose(whole.weights, mbr=deciding.mbr).transcripts
    return Decision(
        weights=whole.weights,
        dev_wer=dev.wer(on_dev),
        transcripts=dict(choices(whole, parts, mbr=deciding.mbr)),
        controls=test.controls([], deciding, whole.weights),
    )


def measure_stage(
    whole: Tuned, parts: Sequence[Tuned], dev: DataSet, test: DataSet, mbr: bool
) -> Outcome:
    models, on_dev, on_test = whole.models, whole.on_dev, whole.on_test
    weights = replace(whole.weights, lm_names=model_names(models))
    weights = on_dev.calibrated(dev.references, weights, mbr=mbr)
    transcripts = choices(whole, parts, mbr=mbr)
    chances = confidences(transcripts, parts, weights, dev, test, mbr=mbr)

    # Every choice is made. From here on the test references are read, only to measure.
    texts = test.references.texts
    by_model = [(models[0], texts)]
    if parts[0].models[0] is not models[0]:  # a mixture with weights for each fold
        by_model = [(part.models[0], test.references.select(part.utterances)) for part in parts]
    fault = next(filter(None, (why_improper(model, texts) for model in models)), None)
    try:
        if fault:
            raise NoPerplexityError(fault)
        perplexity, why_no_perplexity = pooled_perplexity(by_model), None
    except NoPerplexityError as error:
        perplexity, why_no_perplexity = no_perplexity(models[0], texts), error.reason
    first, *others = weights.lm_weights
    steps = tuple((CURVE_FACTORS * (first or 0.1)).tolist())
    trials = [replace(weights, lm_weights=(step, *others)) for step in steps]
    dev_wer, *dev_curve = dev.wer_under(on_dev, [weights, *trials])
    if mbr or dev.references.alternations:  # whose number of words depends on the output
        dev_wer = dev.wer(on_dev.choose(weights, mbr=mbr).transcripts)
    test_curve = test.wer_under(on_test, trials)
    return Outcome(
        weights=weights,
        dev_wer=dev_wer,
        transcripts=dict(transcripts),
        confidences=chances,
        curve=WeightCurve(lm_weights=steps, dev_wer=tuple(dev_curve), test_wer=test_curve),
        perplexity=perplexity,
        why_no_perplexity=why_no_perplexity,
        vocabulary=_vocabulary_digest(models[0]),
        order=order if isinstance(order := getattr(models[0], "order", None), int) else None,
        ngrams=sum(getattr(models[0], "ngram_counts", ())) or None,
        mixture_weights=tuple(models[0].weights) if isinstance(models[0], Mixture) else None,
        is_improper=fault is not None,
        precision=" ".join(_precisions(models)) or None,
        bits=None if why_no_perplexity or len(by_model) > 1 else token_bits(models[0], texts),
    )


def _precisions(models: Iterable[Scorer]) -> Iterator[str]:
    """Of each network among the models and their parts."""
    for model in models:
        if isinstance(model, Mixture):
            yield from _precisions(model.models)
        elif isinstance(name := getattr(model, "precision_name", None), str):
            yield name


def _vocabulary_digest(model: Scorer) -> str | None:
    vocabulary = getattr(getattr(model, "ngram", model), "vocabulary", None)
    return vocabulary.digest if isinstance(vocabulary, Vocabulary) else None
