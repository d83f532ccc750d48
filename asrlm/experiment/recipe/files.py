"""Finds the files that a recipe names."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from asrlm.core.errors import AsrlmError, StrPath, list_some
from asrlm.core.options import Group
from asrlm.core.options.text import TrainingOptions
from asrlm.experiment.recipe.tables import DataTable, listed
from asrlm.formats.files import check_exists
from asrlm.models.ngram.training import TrainingData

DATA_VARIABLE = "ASRLM_DATA"
DEFAULT_DATA = "data"

Options = TypeVar("Options", bound=Group)


class RecipeFiles:
    """Finds a recipe's files under the data root, and keeps what is missing for one message."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.missing: list[AsrlmError] = []

    def find(self, name: StrPath) -> Path:
        path = self.root / Path(name).expanduser()
        try:
            check_exists(path)
        except AsrlmError as error:
            self.missing.append(error)
        return path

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
            raise AsrlmError(
                f"no such file or folder: {list_some(paths, length=500)}", remedy=remedy
            )


def data_root(data: StrPath | None) -> Path:
    return Path(data or os.environ.get(DATA_VARIABLE) or DEFAULT_DATA)
