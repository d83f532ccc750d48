"""Keeps an experiment's references out of the texts that its models train on."""

from collections.abc import Sequence
from dataclasses import replace

from asrlm.core.sentences.corpus import Corpus
from asrlm.experiment.cache import Fingerprints, StageCache
from asrlm.experiment.data_sets import Sets
from asrlm.experiment.plan import Experiment
from asrlm.metrics.leakage import sentences_to_leave_out
from asrlm.models.ngram.training import TrainingData


def without_references(
    experiment: Experiment, sets: Sets, cache: StageCache, fingerprints: Fingerprints
) -> Experiment:
    """All conditions share the models, so all their references go. Held-out text only tunes a
    model, which is what a dev set is for, so only the test references go from it."""
    devs, tests = ([pair[role].references.texts for pair in sets.values()] for role in (0, 1))

    def found_in(text: TrainingData, references: Sequence[Corpus]) -> list[int]:
        key = fingerprints.key([text, *map(list, references)])
        if (numbers := cache.load(key, list[int])) is None:
            numbers = sentences_to_leave_out(references, text.blocks())
            cache.save(key, numbers)
        return numbers

    def cleaned(data: TrainingData) -> TrainingData:
        held_out = None if data.held_out is None else replace(data, train=data.held_out)
        return replace(
            data,
            left_out=found_in(data, devs + tests),
            left_out_of_held_out=found_in(held_out, tests) if held_out else (),
        )

    return replace(experiment, cleaned=[(text, cleaned(text)) for text in experiment.texts()])


def sentences_left_out(experiment: Experiment) -> int:
    return sum(len(t.left_out) + len(t.left_out_of_held_out) for _, t in experiment.cleaned)
