"""Options that mean the same in every command, and the flags of the groups of options."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import asrlm
from asrlm.core import options
from asrlm.core.errors import AsrlmError, quote
from asrlm.core.options import Group, option
from asrlm.core.options.hypotheses import CommonOptions
from asrlm.core.options.ngrams import NgramOptions

_weights = partial(option, None, panel="Weights")


def as_flag(option: options.Option) -> Any:
    return Annotated[option.parsed, _flag(option)]


def _flag(option: options.Option) -> Any:
    """A switch that is neither on nor off by default also gets a --no- form."""
    names = [option.flag, *option.aliases] if option.default is False or option.aliases else []
    return Option(
        ..., *names, metavar=option.metavar, help=option.help, rich_help_panel=option.panel
    )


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
_FLAGS = {each.name: _flag(each) for each in (*NgramOptions.declared(), *CommonOptions.declared())}
Encoding = Annotated[str, _FLAGS["encoding"]]
Keyed = Annotated[bool | None, _FLAGS["keyed"]]
Order = Annotated[int, _FLAGS["order"]]
SentenceEnd = Annotated[bool, _FLAGS["sentence_end"]]
Scheduler = Annotated[str | None, _FLAGS["scheduler"]]
Temp = Annotated[Path | None, _FLAGS["temp"]]

TEXT_HELP = "One sentence a line; - is standard input."
Text = Annotated[Path, Argument(metavar="TEXT", help=TEXT_HELP)]
Texts = Annotated[list[Path], Argument(metavar="TEXT...", help=TEXT_HELP)]

HypothesisFiles = Annotated[
    list[Path],
    Argument(metavar="HYPS", help="Lists, lattices or emissions; or sound, with --acoustic-model."),
]
References = Annotated[
    Path | None,
    Option(metavar="REF", help="References: print the WER in place of the transcripts."),
]
DevReferences = Annotated[Path | None, Option(metavar="REF", help="The references of --dev.")]
Model = Annotated[str, Option("--lm", metavar="MODEL", help="The language model.")]
Models = Annotated[
    list[str] | None, Option("--lm", metavar="MODEL", help="A language model. Repeat for several.")
]

DataRoot = Annotated[
    Path | None,
    Option(metavar="DIR", help="The root of data paths (default: ASRLM_DATA, else data)."),
]
Seed = Annotated[int, Option(min=0, metavar="N", help="The seed of the random numbers.")]


def output(metavar: str, help: str) -> Any:
    return Option("-o", "--out", metavar=metavar, help=help)


TranscriptsOut = Annotated[Path | None, output("OUT", "Transcripts to write; or *.trn, or *.ctm.")]


def column_weights(values: list[str] | None) -> dict[str, float]:
    numbers: dict[str, float] = {}
    for value in values or ():
        name, _, number = value.rpartition("=")
        if name.strip() in numbers:
            cause = f"--column-weight names {quote(name.strip())} twice"
            raise AsrlmError(cause, remedy="Give it once.")
        try:
            numbers[name.strip()] = float(number if name else "")
        except ValueError:
            remedy = "Write --column-weight NAME=NUMBER."
            raise AsrlmError(f"cannot read {quote(value)}", remedy=remedy) from None
    return numbers


@dataclass(frozen=True, kw_only=True)
class WeightOptions(Group):
    """In Python, these are one `Weights`."""

    weights: Path | None = _weights("FILE", "Weights from `asrlm tune`.")
    lm_weight: list[float] | None = _weights("W", "One for each --lm, in order.")
    word_bonus: float | None = _weights("B", "Added for each word.")
    oov_penalty: float | None = _weights("P", "Added for each unknown word, so usually negative.")
    column_weight: list[str] | None = _weights(
        "NAME=W",
        "The weight of a score in the input, such as old_lm; or, in a search of emissions, of "
        "spelling, cache or departures.",
    )

    def read(self) -> "asrlm.Weights | None":
        if all(each.name == "weights" for each in self.given()):
            return asrlm.read_weights(self.weights) if self.weights else None
        if self.weights is not None:
            cause = "weights are given both in a file and by hand"
            raise AsrlmError(cause, remedy="Give one or the other.")
        return asrlm.Weights(
            lm_weights=tuple(self.lm_weight or ()),
            word_bonus=self.word_bonus or 0.0,
            oov_penalty=self.oov_penalty or 0.0,
            column_weights=column_weights(self.column_weight),
        )
