"""The commands that make a model from other models."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from asrlm.cli.console import print_result
from asrlm.cli.options import Encoding, Jobs, Json, Keyed


def mix(
    models: Annotated[list[str], Argument(metavar="MODEL...", help="The models to mix.")],
    out: Annotated[
        Path,
        Option(
            "-o",
            "--out",
            metavar="OUT",
            help="A .toml file for --lm; or .arpa or .asrlm, to merge n-gram models into one.",
        ),
    ],
    tune_on: Annotated[
        Path | None, Option(metavar="TEXT", help="Held-out text on which to fit the weights.")
    ] = None,
    cache: Annotated[
        int | None, Option(metavar="N", help="Add unigram and bigram caches of the last N words.")
    ] = None,
    weight: Annotated[
        list[float] | None,
        Option(metavar="W", help="A weight by hand. Repeat for each model, then for each cache."),
    ] = None,
    keyed: Keyed = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Interpolate models word by word.

    Example: asrlm mix books.arpa calls.arpa --cache 1000 --tune-on dev.txt -o mix.toml
    """
    from asrlm.api.mixing import mix_models

    result = mix_models(models, out, cache, tune_on, weight or [], keyed, encoding)
    print_result(result, as_json)


def prune(
    model: Annotated[str, Argument(metavar="MODEL", help="An ARPA or .asrlm n-gram model.")],
    out: Annotated[
        Path, Option("-o", "--out", metavar="MODEL", help="An .arpa, .arpa.gz or .asrlm file.")
    ],
    threshold: Annotated[
        float | None,
        Option(metavar="T", help="Drop n-grams that lower perplexity by less, relatively: 1e-7."),
    ] = None,
    min_count: Annotated[
        int | None, Option(min=1, metavar="N", help="Drop n-grams that --train has less often.")
    ] = None,
    size: Annotated[
        int | None,
        Option(metavar="N", help="Keep N n-grams in all: by entropy, or with --train by count."),
    ] = None,
    train: Annotated[
        list[Path] | None,
        Option(metavar="TEXT", help="The training text, to prune by count."),
    ] = None,
    keyed: Keyed = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Make an n-gram model smaller, by relative entropy or by count.

    Example: asrlm prune model.arpa --size 1000000 -o small.arpa
    """
    from asrlm.api.pruning import prune_model

    _, result = prune_model(model, out, threshold, min_count, size, train or None, keyed, encoding)
    print_result(result, as_json)
