from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from asrlm.cli.options import Encoding, Jobs, Json, Keyed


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
    from asrlm.formats.files.structured import to_json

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
    print(to_json(result) if as_json else result)
