"""Options for lattices, which mean the same in every command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

HypothesisFiles = Annotated[
    list[Path],
    Argument(metavar="HYPS", help="The recogniser's output: a file, a folder, or lattice files."),
]
Words = Annotated[
    Path | None, Option(metavar="FILE", help="Lattices: the table of word ids, Kaldi's words.txt.")
]
OldLm = Annotated[
    Path | None,
    Option(
        metavar="MODEL",
        help="Kaldi: the n-gram that the graph was made from, to take out of the graph costs. "
        "Without it, --lm replaces them whole.",
    ),
]
FirstPass = Annotated[
    Path | None,
    Option(metavar="FILE", help="Lattices: the recogniser's own transcripts, as the baseline."),
]
SkipBad = Annotated[
    bool,
    Option("--skip-bad", help="Lattices: skip those with a cycle, a dangling link or no path."),
]
Beam = Annotated[
    float | None,
    Option(metavar="B", help="Lattices: drop LM states this far behind (default: search exactly)."),
]
Nbest = Annotated[
    int | None,
    Option(metavar="N", help="Lattices: models other than n-grams score only the N best paths."),
]
