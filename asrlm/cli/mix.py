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
    keyed: Keyed = False,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Interpolate models word by word.

    Example: asrlm mix books.arpa calls.arpa --cache 1000 --tune-on dev.txt -o mix.toml
    """
    from asrlm.api.mixing import mix_files
    from asrlm.formats.files import check_output
    from asrlm.formats.sources import open_text
    from asrlm.formats.structured import to_json
    from asrlm.report.table import Table

    check_output(out, inputs=[*models, tune_on])
    text = open_text(tune_on, keyed=keyed, encoding=encoding) if tune_on else None
    result = mix_files(
        models, out, cache=cache, tune_on=text, weights=weight or (), encoding=encoding
    )
    if as_json:
        print(to_json(result))
        return
    rows = [[name, f"{w:.4f}"] for name, w in zip(result.names, result.weights, strict=True)]
    print(Table(["model", "weight"], rows).as_text())
    if result.tuning_text:
        print(f"\nOn the tuning text: {result.tuning_text}")
