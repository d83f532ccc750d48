"""The commands that make a model from other models."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from asrlm.cli.console import print_result
from asrlm.cli.options import Jobs, Json, output
from asrlm.core.options.models import MixingOptions, PruningOptions


def mix(
    models: Annotated[list[str], Argument(metavar="MODEL...", help="The models to mix.")],
    out: Annotated[
        Path,
        output(
            "OUT", "A .toml file for --lm; or .arpa or .asrlm, to merge n-gram models into one."
        ),
    ],
    *,
    options: MixingOptions,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Interpolate models word by word.

    Example: asrlm mix books.arpa calls.arpa --cache 1000 --tune-on dev.txt -o mix.toml
    """
    from asrlm.api.mixing import mix_models

    print_result(mix_models(models, out, options), as_json)


def prune(
    model: Annotated[str, Argument(metavar="MODEL", help="An ARPA or .asrlm n-gram model.")],
    out: Annotated[Path, output("MODEL", "An .arpa, .arpa.gz or .asrlm file.")],
    *,
    options: PruningOptions,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Make an n-gram model smaller, by relative entropy or by count.

    Example: asrlm prune model.arpa --size 1000000 -o small.arpa
    """
    from asrlm.api.pruning import prune_model

    print_result(prune_model(model, out, options), as_json)
