"""The command that selects training text."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import asrlm
from asrlm.cli.console import print_result
from asrlm.cli.options import TEXT_HELP, Encoding, Jobs, Json, Keyed, Seed, output


def select(
    general: Annotated[list[Path], Argument(metavar="GENERAL...", help=TEXT_HELP)],
    like: Annotated[
        list[Path], Option(metavar="DOMAIN", help="Text of your domain. Repeat for several files.")
    ],
    words: Annotated[int, Option(metavar="N", help="How many words to take.")],
    out: Annotated[Path, output("TEXT", "The text to write.")],
    held_out: Annotated[
        Path | None,
        Option(metavar="TEXT", help="Domain text to measure on (default: the last tenth)."),
    ] = None,
    seed: Seed = 0,
    keyed: Keyed = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Take from general text the lines that are most like your domain's.

    Example: asrlm select text.txt --like domain.txt --words 500000 -o chosen.txt
    """
    selection = asrlm.select(
        general,
        like=like,
        words=words,
        out=out,
        held_out=held_out,
        seed=seed,
        keyed=keyed,
        encoding=encoding,
    )
    print_result(selection, as_json)
