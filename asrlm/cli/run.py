from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import asrlm
from asrlm.cli.options import DataRoot, Jobs, Json, Scheduler, Temp


def run(
    recipe: Annotated[
        Path, Argument(metavar="RECIPE", help="A TOML file, or a name from `asrlm recipes`.")
    ],
    data: DataRoot = None,
    out: Annotated[
        Path | None,
        Option("-o", "--out", metavar="DIR", help="The result folder (default: the recipe's)."),
    ] = None,
    scheduler: Scheduler = None,
    temp: Temp = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Run a recipe. Finished stages are kept, so a second run resumes.

    Example: asrlm run librispeech/smoothing --data data
    """
    from asrlm.formats.files.structured import to_json
    from asrlm.report.folder import results_document

    results = asrlm.run_recipe(recipe, data=data, out=out, scheduler=scheduler, temp=temp)
    print(to_json(results_document(results)) if as_json else results)
