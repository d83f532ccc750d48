"""Recipes: experiments as TOML files."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from asrlm.core.errors import AsrlmError, StrPath, choose, list_some
from asrlm.experiment.derived import hmm_rows, mixture_row, pruned_rows
from asrlm.experiment.neural import neural_row
from asrlm.experiment.plan import Condition, Experiment, RowPlan, Shortlist, given_rows, ngram_rows
from asrlm.formats.files import UTF8, check_exists
from asrlm.formats.options import ReadOptions
from asrlm.formats.pretrained import is_hub_name
from asrlm.formats.structured import check_version, read_toml, validate
from asrlm.models.neural.settings import NeuralSettings
from asrlm.models.ngram.training import TrainingData

VERSION = 1
DATA_VARIABLE = "ASRLM_DATA"
DEFAULT_DATA = "data"

Item = TypeVar("Item")


@dataclass(frozen=True, kw_only=True)
class DataTable:
    train: str | list[str] | None = None
    held_out: str | None = None
    vocabulary: str | None = None
    vocabulary_size: int | None = None
    min_count: int | None = None
    keyed: bool = False
    encoding: str = UTF8
    supply: str = ""  # how to get the data; shown when a file is missing


@dataclass(frozen=True, kw_only=True)
class ModelTable:
    """Gives rows in one way: by `smoothing`, as an `hmm` or a `neural` network, from `lm` files,
    or from earlier rows by `combine`, `mix` or `prune`."""

    name: str | None = None
    smoothing: str | list[str] | None = None
    order: int | list[int] | None = None
    words: int | list[int] | None = None
    lm: str | list[str] | None = None
    combine: list[str] | None = None
    hmm: int | list[int] | None = None
    iterations: int | None = None
    neural: NeuralSettings | None = None
    device: str | None = None
    mix: str | list[str] | None = None
    cache: int | None = None
    tune_on: str | None = None
    prune: str | None = None
    size: int | list[int] | None = None
    by: str | None = None


@dataclass(frozen=True, kw_only=True)
class ConditionTable(ReadOptions):
    dev: str
    dev_ref: str
    test: str
    test_ref: str
    missing: str = "error"
    dev_first_pass: str | None = None
    list_size: int | None = None
    list_model: str | None = None


@dataclass(frozen=True, kw_only=True)
class Recipe:
    title: str = ""
    note: str = ""
    out: str | None = None
    seed: int = 0
    data: DataTable = field(default_factory=DataTable)
    models: list[ModelTable]
    conditions: dict[str, ConditionTable]


class _Files:
    """Finds a recipe's files under the data root, and keeps what is missing for one message."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._missing: list[AsrlmError] = []

    def find(self, name: StrPath) -> Path:
        path = self.root / Path(name).expanduser()
        try:
            check_exists(path)
        except AsrlmError as error:
            self._missing.append(error)
        return path

    def find_optional(self, name: str | None) -> Path | None:
        return None if name is None else self.find(name)

    def check(self, supply: str) -> None:
        if self._missing:
            paths = dict.fromkeys(str(error.path) for error in self._missing)
            rule = f"Paths start at {self.root}; change that with --data or {DATA_VARIABLE}."
            remedy = " ".join([self._missing[0].remedy, rule, *supply.split()])
            raise AsrlmError(
                f"no such file or folder: {list_some(paths, length=500)}", remedy=remedy
            )


def data_root(data: StrPath | None) -> Path:
    return Path(data or os.environ.get(DATA_VARIABLE) or DEFAULT_DATA)


def read_recipe(path: StrPath, data: StrPath | None = None) -> tuple[Experiment, Path]:
    """The experiment, checked as far as can be without work, and its default output folder."""
    document = read_toml(path)
    check_version(document, VERSION, path)
    recipe = validate(document, Recipe, path)
    files = _Files(data_root(data))
    try:
        experiment = _plan(recipe, files)
        files.check(recipe.data.supply)
    except AsrlmError as error:
        error.path = error.path or path
        raise
    return experiment, Path(recipe.out or Path("out", Path(path).stem))


def _plan(recipe: Recipe, files: _Files) -> Experiment:
    if not recipe.conditions:
        remedy = "Add [conditions.NAME] with dev, dev_ref, test and test_ref."
        raise AsrlmError("the recipe has no condition", remedy=remedy)
    rows: list[RowPlan] = []
    for table in recipe.models:
        rows += _plan_rows(table, rows, recipe, files)
    return Experiment(
        rows=rows,
        conditions={
            name: _plan_condition(table, rows, files) for name, table in recipe.conditions.items()
        },
        data=_plan_data(recipe.data, files),
        encoding=recipe.data.encoding,
        seed=recipe.seed,
        title=recipe.title,
        note=recipe.note,
    )


def _plan_data(table: DataTable, files: _Files) -> TrainingData | None:
    if not table.train:
        return None
    return TrainingData(
        train=[files.find(name) for name in listed(table.train)],
        held_out=files.find_optional(table.held_out),
        vocabulary=files.find_optional(table.vocabulary),
        vocabulary_size=table.vocabulary_size,
        min_count=table.min_count,
        keyed=table.keyed,
        encoding=table.encoding,
    )


def _plan_rows(
    table: ModelTable, earlier: list[RowPlan], recipe: Recipe, files: _Files
) -> list[RowPlan]:
    given = {key for key, value in vars(table).items() if value not in (None, [])} - {"name"}
    sizes = [None] if table.words is None else listed(table.words)
    if table.smoothing and table.order is not None and given <= {"smoothing", "order", "words"}:
        rows = ngram_rows(listed(table.smoothing), listed(table.order), sizes)
    elif table.lm and given == {"lm"}:
        rows = given_rows(
            [name if is_hub_name(name) else files.find(name) for name in listed(table.lm)]
        )
    elif table.combine and given == {"combine"}:
        by_name = {row.name: row.models for row in earlier}
        parts = [by_name[choose(name, by_name, "earlier model")] for name in table.combine]
        rows = [RowPlan(" + ".join(table.combine), sum(parts, ()))]
    elif "hmm" in given and given <= {"hmm", "iterations", "words"}:
        rows = hmm_rows(listed(table.hmm or 0), sizes, table.iterations, recipe.seed)
    elif table.neural and given <= {"neural", "device"}:
        rows = [neural_row(table.neural, table.device)]
    elif table.mix and given <= {"mix", "cache", "tune_on"}:
        text = _tuning_text(table.tune_on, recipe, files)
        rows = [mixture_row(listed(table.mix), earlier, table.cache, text, recipe.data.keyed)]
    elif table.prune and "size" in given and given <= {"prune", "size", "by"}:
        rows = pruned_rows(table.prune, earlier, listed(table.size or 0), table.by or "entropy")
    else:
        raise AsrlmError(
            f"a [[models]] table cannot be made of {list_some(sorted(given)) or 'no keys'}",
            remedy="Give smoothing and order (and words, if you like), or lm, or combine, or hmm "
            "(and iterations, words), or neural (and device), or mix (and cache, tune_on), or "
            "prune and size (and by).",
        )
    if table.name is None:
        return rows
    return [
        replace(row, name=f"{table.name} {row.name}" if len(rows) > 1 else table.name)
        for row in rows
    ]


def _tuning_text(name: str | None, recipe: Recipe, files: _Files) -> Path | None:
    text = files.find_optional(name)
    tests = [files.find(condition.test_ref).resolve() for condition in recipe.conditions.values()]
    if text and text.resolve() in tests:
        remedy = "Give held-out text, or leave tune_on out to tune on the dev references."
        raise AsrlmError("tune_on names the test references", remedy=remedy)
    return text


def _plan_condition(table: ConditionTable, rows: list[RowPlan], files: _Files) -> Condition:
    options = {key: getattr(table, key) for key in vars(ReadOptions())}
    options |= {key: files.find(value) for key, value in options.items() if isinstance(value, Path)}
    return Condition(
        dev=files.find(table.dev),
        dev_ref=files.find(table.dev_ref),
        test=files.find(table.test),
        test_ref=files.find(table.test_ref),
        options=ReadOptions(**options),
        missing=table.missing,
        dev_first_pass=files.find_optional(table.dev_first_pass),
        shortlist=_plan_shortlist(table, rows),
    )


def _plan_shortlist(table: ConditionTable, rows: list[RowPlan]) -> Shortlist | None:
    if table.list_model is None:
        return None if table.list_size is None else Shortlist(table.list_size)
    if table.list_size is None:
        raise AsrlmError("list_model needs list_size", remedy="Say how many paths to keep.")
    by_name = {row.name: row.models for row in rows}
    return Shortlist(table.list_size, by_name[choose(table.list_model, by_name, "model")])


def listed(value: Item | list[Item]) -> list[Item]:
    return value if isinstance(value, list) else [value]
