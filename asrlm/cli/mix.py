from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
    from asrlm.formats.files.structured import to_json

    result = mix_files(
        models,
        out,
        cache=cache,
        tune_on=tune_on,
        weights=weight or (),
        keyed=keyed,
        encoding=encoding,
    )
    print(to_json(result) if as_json else result)
