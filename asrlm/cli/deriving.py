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
    from asrlm.api.mixing import mix_files

    result = mix_files(
        models,
        out,
        cache=cache,
        tune_on=tune_on,
        weights=weight or (),
        keyed=keyed,
        encoding=encoding,
    )
    print_result(result, as_json)


def prune(
    model: Annotated[Path, Argument(metavar="MODEL", help="An ARPA or .asrlm n-gram model.")],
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
    from asrlm.api.pruning import prune_file

    result = prune_file(
        model,
        out,
        threshold=threshold,
        min_count=min_count,
        size=size,
        train=train or (),
        keyed=keyed,
        encoding=encoding,
    )
    print_result(result, as_json)
