"""Tunes on dev for a test set, fold by fold where the two share utterances."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import TypeGuard

import numpy as np

from asrlm.core.compute.arrays import ranges
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.options.hypotheses import Deciding
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.experiment.data_sets import DataSet
from asrlm.experiment.factory import ModelFactory
from asrlm.experiment.plan import Shortlist
from asrlm.models.mixture.model import Mixture
from asrlm.search.lists.space import ListSpace
from asrlm.search.space import SHORT_LIST, Rescorer
from asrlm.search.tuning.folds import tune_fold

BY_TOTAL = Deciding()


@dataclass(frozen=True)
class Tuned:
    """Models and weights for some test utterances."""

    models: Sequence[Scorer]  # mixtures among them have their weights
    weights: Weights
    on_dev: Rescorer
    on_test: Rescorer
    utterances: Sequence[str]


def tune_for_test(
    models: Sequence[Scorer],
    dev: DataSet,
    test: DataSet,
    deciding: Deciding = BY_TOTAL,
    stand_ins: Callable[[Sequence[Scorer]], Iterable[Scorer]] = list,
) -> tuple[Tuned, list[Tuned]]:
    """What all of dev gives, and what each fold gets; with no folds, that is the same.
    `stand_ins` gives what scores the hypotheses for each model."""

    def score(tuning_text: Corpus) -> tuple[Sequence[Scorer], Rescorer, Rescorer]:
        mixed = [m.tuned(tuning_text) if _lacks_weights(m) else m for m in models]
        scorers = list(stand_ins(mixed))
        on_dev, on_test = (data.space.deciding_with(scorers, deciding) for data in (dev, test))
        return mixed, on_dev, on_test

    mixed, on_dev, on_test = score(dev.references.texts)
    utterances = test.space.first_pass().utterances
    whole, parts = Tuned(mixed, on_dev.tune(dev.references), on_dev, on_test, utterances), []
    for fold in test.folds.folds:
        if any(map(_lacks_weights, models)):  # nothing else needs the hypotheses scored again
            mixed, on_dev, on_test = score(dev.references.select(fold.tuned_on))
        weights = tune_fold(on_dev, dev.references, fold, whole.weights)
        parts.append(Tuned(mixed, weights, on_dev, on_test.only(fold.scored), fold.scored))
    return whole, parts or [whole]


def choices(whole: Tuned, parts: Sequence[Tuned], *, mbr: bool = False) -> Transcripts:
    chosen = dict.fromkeys(whole.utterances, "")
    for part in parts:
        transcripts = part.on_test.choose(part.weights, mbr=mbr).transcripts
        chosen.update(zip(transcripts.utterances, transcripts.texts, strict=True))
    return Transcripts.of(chosen)


def confidences(
    chosen: Transcripts,
    parts: Sequence[Tuned],
    calibrated: Weights,
    dev: DataSet,
    test: DataSet,
    *,
    mbr: bool,
) -> list[float]:
    """Of each chosen word. A fold is calibrated on what tuned it, and not on all of dev."""
    chances, offsets = np.empty(len(chosen.texts.ids)), chosen.texts.offsets
    for part, fold in zip_longest(parts, test.folds.folds):
        if fold is not None:
            on_dev = part.on_dev.only(fold.tuned_on)
            calibrated = on_dev.calibrated(dev.references, part.weights, mbr=mbr)
        rows = np.array([chosen.rows[utterance] for utterance in part.utterances])
        own = Transcripts(part.utterances, chosen.texts.take(rows))
        evidence = part.on_test.evidence(own, calibrated, SHORT_LIST if mbr else 1)
        words = ranges(offsets[rows], own.texts.lengths)
        chances[words] = evidence.confidences(calibrated.calibration)
    rounded: list[float] = chances.round(4).tolist()
    return rounded


def _lacks_weights(model: Scorer) -> TypeGuard[Mixture]:
    return isinstance(model, Mixture) and not model.has_weights


def shortlisted(
    dev: DataSet, test: DataSet, shortlist: Shortlist | None, factory: ModelFactory
) -> tuple[DataSet, DataSet]:
    """The lists that a recogniser would write, had it decoded with these models, tuned on dev."""
    if shortlist is None:
        return dev, test

    def cut(data: DataSet, models: Sequence[Scorer], weights: Weights | None) -> NBestLists:
        return data.space.shortlists(shortlist.size, models, weights)

    if shortlist.models or not dev.space.knows_first_pass:
        whole, parts = tune_for_test(list(map(factory.model, shortlist.models)), dev, test)
        of_dev = cut(dev, whole.models, whole.weights)
        by_fold = [cut(test, part.models, part.weights).only(part.utterances) for part in parts]
        of_test = NBestLists.join(by_fold).only(whole.utterances)
    else:
        of_dev, of_test = cut(dev, [], None), cut(test, [], None)
    dev = replace(dev, space=ListSpace(of_dev, dev.space.options))
    return dev, replace(test, space=ListSpace(of_test, test.space.options))
