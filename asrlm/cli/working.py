"""Commands that show the arithmetic of a model."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import asrlm
from asrlm.cli.console import print_result
from asrlm.cli.options import Jobs, Json, Model
from asrlm.core.options.ngrams import NgramOptions, UnitOptions


def why(
    words: Annotated[
        list[str], Argument(metavar="WORDS...", help="The start of a sentence, up to the word.")
    ],
    train: Annotated[
        list[Path], Option(metavar="TEXT", help="Training text. Repeat for several files.")
    ],
    *,
    options: NgramOptions,
    units: UnitOptions,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Show the arithmetic behind one n-gram probability.

    Example: asrlm why "red fox" --train text.txt --smoothing katz --order 2
    """
    print_result(asrlm.why(" ".join(words), train, **vars(options), **vars(units)), as_json)


def trellis(
    words: Annotated[list[str], Argument(metavar="WORDS...", help="One sentence.")],
    lm: Model,
    as_json: Json = False,
) -> None:
    """Show an HMM's tables, and its forward and Viterbi passes over a sentence.

    Example: asrlm trellis "red fox" --lm tagger.hmm
    """
    print_result(asrlm.trellis(" ".join(words), lm), as_json)
