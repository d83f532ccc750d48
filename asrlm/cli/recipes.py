import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from asrlm.cli.options import Json
from asrlm.core.notes import note


def recipes(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="The recipe to copy.")] = None,
    out: Annotated[
        Path | None,
        Option("-o", "--out", metavar="PATH", help="The copy's file or folder (default: here)."),
    ] = None,
    as_json: Json = False,
) -> None:
    """List the shipped recipes, or copy one to edit.

    Example: asrlm recipes librispeech/smoothing -o mine.toml
    """
    from asrlm.experiment.shipped import copy_recipe, find_recipe, recipe_titles, shipped_data
    from asrlm.formats.files.structured import to_json
    from asrlm.report.table import Table

    if name is not None:
        copy = copy_recipe(name, out)
        print(to_json({"files": [copy]}) if as_json else f"Copied to {copy}")
        if data := shipped_data(find_recipe(name)):
            note(f"run it with --data {shlex.quote(str(data))}")
    elif as_json:
        print(to_json({"recipes": recipe_titles()}))
    else:
        print(Table(["recipe", "title"], list(recipe_titles().items()), (0, 1)).as_text())
