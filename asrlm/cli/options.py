"""Options that mean the same in every command."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from asrlm.core.errors import AsrlmError, quote


def _set_jobs(jobs: int | None) -> None:
    if jobs is not None:
        os.environ["ASRLM_JOBS"] = os.environ["OMP_NUM_THREADS"] = str(jobs)  # the latter for torch


Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Jobs = Annotated[
    int | None,
    Option(
        min=1,
        metavar="N",
        callback=_set_jobs,
        help="Threads to use (default: one a core, up to 8).",
    ),
]
Encoding = Annotated[str, Option(metavar="NAME", help="The encoding of the text files.")]
Keyed = Annotated[
    bool | None,
    Option("--keyed/--no-keyed", help="Whether lines start with an id (default: recognised)."),
]
Missing = Annotated[
    str, Option(metavar="error|deleted", help="What a reference with no hypothesis counts as.")
]

TEXT_HELP = "One sentence a line; - is standard input."
Text = Annotated[Path, Argument(metavar="TEXT", help=TEXT_HELP)]
Texts = Annotated[list[Path], Argument(metavar="TEXT...", help=TEXT_HELP)]

HypothesisFormat = Annotated[
    str | None,
    Option(
        "--format",
        metavar="NAME",
        help="Of the hypotheses, the references, or HYPS,REF (default: recognised).",
    ),
]
Manifest = Annotated[
    Path | None, Option(metavar="FILE", help="NeMo's lists: the manifest that was decoded.")
]
Model = Annotated[str, Option("--lm", metavar="MODEL", help="The language model.")]
Models = Annotated[
    list[str] | None, Option("--lm", metavar="MODEL", help="A language model. Repeat for several.")
]
Labels = Annotated[
    Path | None, Option(metavar="FILE", help="What the columns of emissions spell: vocab.json.")
]
Blank = Annotated[
    str | None, Option(metavar="LABEL|COLUMN", help="Their blank (default: known by its name).")
]

VocabularyFile = Annotated[
    Path | None,
    Option("--vocabulary", metavar="FILE", help="Keep these words, one a line; others are <unk>."),
]
VocabularySize = Annotated[int | None, Option(metavar="N", help="Keep the N commonest words.")]
MinCount = Annotated[int | None, Option(metavar="N", help="Keep words seen at least N times.")]
HeldOut = Annotated[
    Path | None,
    Option(
        metavar="TEXT",
        help="Text for Jelinek-Mercer's weights (default: part of the training text).",
    ),
]

DataRoot = Annotated[
    Path | None,
    Option(metavar="DIR", help="The root of data paths (default: ASRLM_DATA, else data)."),
]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS|local", help="A Dask scheduler to send the work to; local starts one."),
]
Temp = Annotated[
    Path | None,
    Option(metavar="DIR", help="The folder for temporary files. A cluster's workers must see it."),
]


def comma_separated(values: list[str]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",")]


def whole_numbers(values: list[str], option: str) -> list[int]:
    items = comma_separated(values)
    for item in items:
        if not item.isdecimal():
            cause = f"{quote(item)} is not a whole number"
            raise AsrlmError(cause, remedy=f"Write it like {option} 2,3,4.")
    return list(map(int, items))


def named_numbers(values: list[str], option: str) -> dict[str, float]:
    numbers: dict[str, float] = {}
    for value in values:
        name, _, number = value.rpartition("=")
        if name.strip() in numbers:
            cause = f"{option} names {quote(name.strip())} twice"
            raise AsrlmError(cause, remedy="Give it once.")
        try:
            numbers[name.strip()] = float(number if name else "")
        except ValueError:
            raise AsrlmError(
                f"cannot read {quote(value)}", remedy=f"Write {option} NAME=NUMBER."
            ) from None
    return numbers
