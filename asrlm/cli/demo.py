from pathlib import Path
from typing import Annotated

from typer import Option

from asrlm.cli.options import Jobs, Json
from asrlm.cli.run import run


def demo(
    out: Annotated[Path, Option("-o", "--out", metavar="DIR", help="The result folder.")] = Path(
        "out/demo"
    ),
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Compare the smoothing methods on synthetic speech that comes with asrlm.

    Example: asrlm demo
    """
    from asrlm.experiment.shipped import DEMO_DATA, shipped_recipes

    run(shipped_recipes()["demo/smoothing"], data=DEMO_DATA, out=out, as_json=as_json)
