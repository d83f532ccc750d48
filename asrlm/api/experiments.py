"""Comparing models, by arguments or from a recipe."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from asrlm.api.arguments import (
    Models,
    as_models,
)
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.options import comma_separated, whole_numbers, with_keywords
from asrlm.core.options.hypotheses import Deciding, SourceOptions
from asrlm.core.options.text import TrainingOptions
from asrlm.core.sentences.corpus import Corpus
from asrlm.experiment.dask_cluster import Scheduler
from asrlm.experiment.engine import run_experiment
from asrlm.experiment.plan import Condition, Experiment, GivenModel, RowPlan
from asrlm.experiment.recipe import read_recipe
from asrlm.experiment.recipe.copy import recipe_of_comparison
from asrlm.experiment.row_plans import given_rows, is_model_name, ngram_rows
from asrlm.experiment.shipped import find_recipe, shipped_data
from asrlm.formats.files.targets import is_same_file
from asrlm.formats.listing import is_path
from asrlm.formats.plugins import with_plugins
from asrlm.formats.sources import (
    TextSource,
    TranscriptSource,
    as_training_source,
    files_or_sentences,
    open_transcripts,
)
from asrlm.models.ngram.smoothing import Smoothing
from asrlm.models.ngram.training import TrainingData
from asrlm.report.comparison import Comparison, Results
from asrlm.report.folder import RECIPE_FILE
from asrlm.search.sources import HypothesisSource

_TEXTS = ("held_out", "vocabulary")


@with_plugins
@with_keywords
def compare(
    *,
    dev: HypothesisSource,
    dev_ref: TranscriptSource,
    test: HypothesisSource,
    test_ref: TranscriptSource,
    train: TextSource | None = None,
    smoothing: Smoothing | Sequence[Smoothing] | None = None,
    order: int | str | Sequence[int | str] | None = None,
    lm: Models | Mapping[str, Models] = (),
    baseline: str | None = None,
    dev_first_pass: StrPath | None = None,
    dev_hot_words: StrPath | None = None,
    speakers: StrPath | Mapping[str, str] | None = None,
    seed: int = 0,
    out: StrPath | None = None,
    scheduler: Scheduler | None = None,
    temp: StrPath | None = None,
    training: TrainingOptions,
    deciding: Deciding,
    options: SourceOptions,
) -> Comparison:
    """Tune each model on dev and measure it on test: an n-gram of `train` for each smoothing (all,
    by default) and order (3), and each model of `lm`. A mapping names the rows, and a list in it is
    one row of several models. `baseline` names the row that the others are tested against."""
    rows, data = _rows_of(lm), None
    if train is None:
        if smoothing is not None or order is not None:
            cause = "--smoothing and --order need training text"
            raise AsrlmError(cause, remedy="Give it with --train.")
        training.check_unused("a comparison with no --train", but=["encoding"])
    else:
        methods = comma_separated("all" if smoothing is None else smoothing)
        orders = whole_numbers(3 if order is None else order, "--order 2,3,4")
        rows = ngram_rows(methods, orders) + rows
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
        dev_hot_words=_as_file(dev_hot_words),
        speakers=_as_file(speakers),
    )
    experiment = Experiment(
        rows=rows,
        conditions={"test": condition},
        data=data,
        encoding=options.encoding,
        seed=seed,
        baseline=baseline,
    )
    folder, recipe = (None, None) if out is None else (Path(out), recipe_of_comparison(experiment))
    return run_experiment(experiment, folder, scheduler, temp, recipe).conditions["test"]


def _rows_of(lm: Models | Mapping[str, Models]) -> list[RowPlan]:
    if not isinstance(lm, Mapping):
        return given_rows([_as_file(source) for source in as_models(lm)])
    plans: dict[object, GivenModel] = {}  # a model that several rows share is loaded once

    def plan(source: Any) -> GivenModel:
        key = source if isinstance(source, str | os.PathLike) else id(source)
        return plans.setdefault(key, GivenModel(_as_file(source)))

    rows = [RowPlan(str(name), tuple(map(plan, as_models(each)))) for name, each in lm.items()]
    if empty := [row.name for row in rows if not row.models]:
        remedy = "Leave it out: every table shows what tuning gives with none."
        raise AsrlmError(f"the row {quote(empty[0])} has no model", remedy=remedy)
    return rows


@with_plugins
def run_recipe(
    recipe: StrPath,
    *,
    data: StrPath | None = None,
    baseline: str | None = None,
    out: StrPath | None = None,
    scheduler: Scheduler | None = None,
    temp: StrPath | None = None,
) -> Results:
    """Run a recipe file, or a shipped one by name. `data` is the root of its data paths."""
    path = find_recipe(recipe)
    experiment, default_out, copy = read_recipe(path, data or shipped_data(path), baseline)
    folder = default_out if out is None else Path(out)
    is_there = is_same_file(path, folder / RECIPE_FILE)
    return run_experiment(experiment, folder, scheduler, temp, None if is_there else copy)


# The cache knows a file by its being a Path, so every file is made one.


def _as_file(source: Any) -> Any:
    is_file = isinstance(source, str | os.PathLike) and not is_model_name(source)
    return Path(source) if is_file else source


def _as_files(source: Any) -> Any:
    return list(map(_as_file, source)) if isinstance(source, list | tuple) else _as_file(source)


def _references(source: Any) -> Any:
    return Path(source) if is_path(source) else open_transcripts(source)


def _with_paths(source: Any) -> Any:
    if isinstance(source, Iterable) and not isinstance(source, str | Mapping | Corpus):
        return files_or_sentences(source)
    return Path(source) if is_path(source) else source
