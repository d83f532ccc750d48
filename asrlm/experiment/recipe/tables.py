"""What a recipe's TOML tables may hold."""

from dataclasses import dataclass, field
from typing import TypeVar

from asrlm.core.options import with_keys
from asrlm.core.options.hypotheses import Deciding, SourceOptions
from asrlm.core.options.text import TrainingOptions
from asrlm.models.neural.settings import NeuralSettings

Item = TypeVar("Item")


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
@with_keys(SourceOptions, Deciding)
class ConditionTable:
    dev: str
    dev_ref: str
    test: str
    test_ref: str
    dev_first_pass: str | None = None
    speakers: str | None = None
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


def listed(value: Item | list[Item]) -> list[Item]:
    return value if isinstance(value, list) else [value]
