"""Recipes: experiments as TOML files."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from asrlm.core.errors import AsrlmError, StrPath, choose
from asrlm.core.options.hypotheses import Deciding, SourceOptions
from asrlm.core.options.text import FileOptions
from asrlm.experiment.plan import Condition, Experiment, RowPlan, Shortlist
from asrlm.experiment.recipe.copy import copy_of_recipe
from asrlm.experiment.recipe.rows import plan_rows
from asrlm.experiment.recipe.tables import ConditionTable, Recipe, RecipeFiles, data_root, listed
from asrlm.formats.files.structured import read_toml, validate

VERSION = 1


def read_recipe(
    path: StrPath, data: StrPath | None = None, baseline: str | None = None
) -> tuple[Experiment, Path, str]:
    """The experiment, checked as far as can be without work; its default output folder; and the
    copy of the recipe that goes there."""
    recipe = validate(read_toml(path), Recipe, VERSION, path)
    recipe = replace(recipe, baseline=baseline or recipe.baseline)
    files = RecipeFiles(data_root(data))
    try:
        experiment = _plan(recipe, files)
        files.check(recipe.data.supply)
    except AsrlmError as error:
        error.path = error.path or path
        raise
    copy = copy_of_recipe(Path(path), files.found, files.root, baseline)
    return experiment, Path(recipe.out or Path("out", Path(path).stem)), copy


def _plan(recipe: Recipe, files: RecipeFiles) -> Experiment:
    if not recipe.conditions:
        remedy = "Add [conditions.NAME] with dev, dev_ref, test and test_ref."
        raise AsrlmError("the recipe has no condition", remedy=remedy)
    rows = plan_rows(recipe, files)
    return Experiment(
        rows=rows,
        conditions={
            name: _plan_condition(table, rows, files) for name, table in recipe.conditions.items()
        },
        data=files.training_data(recipe.data),
        encoding=FileOptions.within(recipe.data).encoding,
        seed=recipe.seed,
        title=recipe.title,
        note=recipe.note,
        baseline=recipe.baseline,
    )


def _plan_condition(table: ConditionTable, rows: list[RowPlan], files: RecipeFiles) -> Condition:
    table = _saved_or_heard(table, files)
    return Condition(
        dev=files.find_each(table.dev),
        dev_ref=files.find(table.dev_ref),
        test=files.find_each(table.test),
        test_ref=files.find(table.test_ref),
        options=files.options(SourceOptions, table),
        deciding=Deciding.within(table),
        dev_first_pass=files.find_optional(table.dev_first_pass),
        dev_hot_words=files.find_optional(table.dev_hot_words),
        speakers=files.find_optional(table.speakers),
        shortlist=_plan_shortlist(table, rows),
    )


def _saved_or_heard(table: ConditionTable, files: RecipeFiles) -> ConditionTable:
    """With the audio in place of the emissions, if those are missing."""
    if table.from_audio is None:
        return table
    of_emissions: dict[str, Any] = dict.fromkeys(["labels", "blank", "frame_shift"])
    heard = replace(table, **vars(table.from_audio), **of_emissions)
    # Both sides are looked up, so that the recipe's copy can make every path relative.
    saved, sound = (RecipeFiles(files.root, files.found) for _ in range(2))
    for side, lookup in (table, saved), (heard, sound):
        lookup.find_each([*listed(side.dev), *listed(side.test)])
        lookup.options(SourceOptions, side)
    lacking = {error.path for error in saved.missing} - {error.path for error in sound.missing}
    return heard if lacking else table


def _plan_shortlist(table: ConditionTable, rows: list[RowPlan]) -> Shortlist | None:
    if table.list_model is None:
        return None if table.list_size is None else Shortlist(table.list_size)
    if table.list_size is None:
        raise AsrlmError("list_model needs list_size", remedy="Say how many paths to keep.")
    by_name = {row.name: row.models for row in rows}
    return Shortlist(table.list_size, by_name[choose(table.list_model, by_name, "model")])
