"""What a recipe's TOML tables may hold, and where the files that they name are."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from asrlm.core.errors import AsrlmError, StrPath, list_some
from asrlm.core.options import Group, with_keys
from asrlm.core.options.hypotheses import Deciding, SourceOptions
from asrlm.core.options.text import TrainingOptions
from asrlm.formats.files import check_exists
from asrlm.models.neural.settings import NeuralSettings
from asrlm.models.ngram.training import TrainingData

Item = TypeVar("Item")
DATA_VARIABLE = "ASRLM_DATA"
DEFAULT_DATA = "data"

Options = TypeVar("Options", bound=Group)


@dataclass(frozen=True, kw_only=True)
@with_keys(TrainingOptions)
class DataTable:
    train: str | list[str] | None = None
    supply: str = ""  # how to get the data; shown when a file is missing


@dataclass(frozen=True, kw_only=True)
@with_keys(Deciding)
class ModelTable:
    """Gives rows in one way: by `smoothing`, as an `hmm` or a `neural` network, from `lm` files,
    or from earlier rows by `combine`, `mix` or `prune`."""

    name: str | None = None
    smoothing: str | list[str] | None = None
    order: int | list[int] | None = None
    words: int | list[int] | None = None
    unit: str | None = None
    tokenizer: str | None = None
    repeats: int | None = None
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
    data: DataTable | None = None  # to train on, in place of the recipe's
    optional: bool = False  # left out with a note if its files or its extra are missing


@dataclass(frozen=True, kw_only=True)
class AudioTable:
    acoustic_model: str
    dev: str | list[str]
    test: str | list[str]


@dataclass(frozen=True, kw_only=True)
@with_keys(SourceOptions, Deciding)
class ConditionTable:
    dev: str | list[str]
    dev_ref: str
    test: str | list[str]
    test_ref: str
    dev_first_pass: str | None = None
    dev_hot_words: str | None = None
    speakers: str | None = None
    list_size: int | None = None
    list_model: str | None = None
    from_audio: AudioTable | None = None  # heard if the emissions are not there


@dataclass(frozen=True, kw_only=True)
class Recipe:
    title: str = ""
    note: str = ""
    out: str | None = None
    seed: int = 0
    baseline: str | None = None
    repeats: int | None = None  # for every table that has `words`
    data: DataTable = field(default_factory=DataTable)
    models: list[ModelTable]
    conditions: dict[str, ConditionTable]


def listed(value: Item | list[Item]) -> list[Item]:
    return value if isinstance(value, list) else [value]


class RecipeFiles:
    """Finds a recipe's files under the data root, and keeps what is missing for one message."""

    def __init__(self, root: Path, found: dict[str, Path] | None = None) -> None:
        self.root, self.found = root, {} if found is None else found
        self.missing: list[AsrlmError] = []

    def find(self, name: StrPath) -> Path:
        path = self.found[str(name)] = self.root / Path(name).expanduser()
        try:
            check_exists(path)
        except AsrlmError as error:
            self.missing.append(error)
        return path

    def find_each(self, names: str | list[str]) -> Path | list[Path]:
        return self.find(names) if isinstance(names, str) else list(map(self.find, names))

    def find_optional(self, name: str | None) -> Path | None:
        return None if name is None else self.find(name)

    def training_data(self, table: DataTable) -> TrainingData | None:
        if not table.train:
            return None
        train = [self.find(name) for name in listed(table.train)]
        return TrainingData(train=train, **vars(self.options(TrainingOptions, table)))

    def options(self, group: type[Options], table: object) -> Options:
        """The group's keys of a table, with their files found."""
        given = group.within(table)
        files = {key: value for key, value in vars(given).items() if isinstance(value, Path)}
        return replace(given, **{key: self.find(name) for key, name in files.items()})

    def check(self, supply: str) -> None:
        if self.missing:
            paths = dict.fromkeys(str(error.path) for error in self.missing)
            rule = f"Paths start at {self.root}; change that with --data or {DATA_VARIABLE}."
            remedy = " ".join([self.missing[0].remedy, rule, *supply.split()])
            cause = f"no such file or folder: {list_some(paths, length=500)}"
            raise AsrlmError(cause, remedy=remedy)


def data_root(data: StrPath | None) -> Path:
    return Path(data or os.environ.get(DATA_VARIABLE) or DEFAULT_DATA)
