"""Comparing models, by arguments or from a recipe."""

import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from asrlm.api.rescoring import Models, as_models
from asrlm.core.errors import StrPath
from asrlm.core.options import with_keywords
from asrlm.core.options.hypotheses import Deciding, SourceOptions
from asrlm.core.options.text import TrainingOptions
from asrlm.core.sentences.corpus import Corpus
from asrlm.experiment.dask_cluster import Scheduler
from asrlm.experiment.engine import run_experiment
from asrlm.experiment.plan import Condition, Experiment, given_rows, ngram_rows
from asrlm.experiment.recipe import read_recipe
from asrlm.experiment.shipped import find_recipe, shipped_data
from asrlm.formats.listing import is_path
from asrlm.formats.models.pretrained import is_hub_name
from asrlm.formats.sources import (
    TextSource,
    TranscriptSource,
    as_training_source,
    files_or_sentences,
    open_transcripts,
)
from asrlm.models.ngram.training import TrainingData
from asrlm.report.comparison import Comparison, Results
from asrlm.search.sources import HypothesisSource

_TEXTS = ("held_out", "vocabulary")


@with_keywords
def compare(
    *,
    dev: HypothesisSource,
    dev_ref: TranscriptSource,
    test: HypothesisSource,
    test_ref: TranscriptSource,
    train: TextSource | None = None,
    smoothing: str | Sequence[str] = "all",
    order: int | Sequence[int] = 3,
    lm: Models = (),
    dev_first_pass: StrPath | None = None,
    speakers: StrPath | Mapping[str, str] | None = None,
    seed: int = 0,
    out: StrPath | None = None,
    scheduler: Scheduler | None = None,
    temp: StrPath | None = None,
    training: TrainingOptions,
    deciding: Deciding,
    options: SourceOptions,
) -> Comparison:
    """Tune each model on dev and measure it on test: an n-gram of `train` for each smoothing and
    order, and each model of `lm`."""
    rows, data = given_rows([_as_file(source) for source in as_models(lm)]), None
    if train is not None:
        smoothings = smoothing.split(",") if isinstance(smoothing, str) else smoothing
        orders = map(operator.index, order if isinstance(order, Iterable) else [order])
        rows = ngram_rows([name.strip() for name in smoothings], orders) + rows
        data = TrainingData(
            train=_with_paths(as_training_source(train)),
            **vars(training) | {key: _with_paths(getattr(training, key)) for key in _TEXTS},
        )
    condition = Condition(
        dev=_as_files(dev),
        dev_ref=_references(dev_ref),
        test=_as_files(test),
        test_ref=_references(test_ref),
        options=options,
        deciding=deciding,
        dev_first_pass=_as_file(dev_first_pass),
        speakers=_as_file(speakers),
    )
    experiment = Experiment(
        rows=rows, conditions={"test": condition}, data=data, encoding=options.encoding, seed=seed
    )
    folder = None if out is None else Path(out)
    return run_experiment(experiment, folder, scheduler, temp).conditions["test"]


def run_recipe(
    recipe: StrPath,
    *,
    data: StrPath | None = None,
    out: StrPath | None = None,
    scheduler: Scheduler | None = None,
    temp: StrPath | None = None,
) -> Results:
    """Run a recipe file, or a shipped one by name. `data` is the root of its data paths."""
    path = find_recipe(recipe)
    experiment, default_out = read_recipe(path, data or shipped_data(path))
    return run_experiment(experiment, default_out if out is None else Path(out), scheduler, temp)


# The cache knows a file by its being a Path, so every file is made one.


def _as_file(source: Any) -> Any:
    is_file = isinstance(source, str | os.PathLike) and not is_hub_name(source)
    return Path(source) if is_file else source


def _as_files(source: Any) -> Any:
    return list(map(_as_file, source)) if isinstance(source, list | tuple) else _as_file(source)


def _references(source: Any) -> Any:
    return Path(source) if is_path(source) else open_transcripts(source)


def _with_paths(source: Any) -> Any:
    if isinstance(source, Iterable) and not isinstance(source, str | Mapping | Corpus):
        return files_or_sentences(source)
    return Path(source) if is_path(source) else source
