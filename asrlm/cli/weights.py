"""The options that give weights, from a file or by hand."""

from pathlib import Path
from typing import Annotated

from typer import Option

import asrlm
from asrlm.cli.options import named_numbers
from asrlm.core.errors import AsrlmError

WeightsFile = Annotated[Path | None, Option(metavar="FILE", help="Weights from `asrlm tune`.")]
LmWeights = Annotated[list[float] | None, Option(metavar="W", help="One for each --lm, in order.")]
WordBonus = Annotated[float | None, Option(metavar="B", help="Added for each word.")]
OovPenalty = Annotated[
    float | None, Option(metavar="P", help="Added for each unknown word, so usually negative.")
]
ColumnWeights = Annotated[
    list[str] | None,
    Option(metavar="NAME=W", help="The weight of a score in the input, such as old_lm."),
]


def given_weights(
    file: Path | None,
    lm_weights: list[float] | None,
    word_bonus: float | None,
    oov_penalty: float | None,
    column_weights: list[str] | None,
) -> "asrlm.Weights | None":
    from asrlm.formats.weights import read_weights

    if not (lm_weights or column_weights or word_bonus is not None or oov_penalty is not None):
        return None if file is None else read_weights(file)
    if file is not None:
        cause = "weights are given both in a file and by hand"
        raise AsrlmError(cause, remedy="Give one or the other.")
    return asrlm.Weights(
        lm_weights=tuple(lm_weights or ()),
        word_bonus=word_bonus or 0.0,
        oov_penalty=oov_penalty or 0.0,
        column_weights=named_numbers(column_weights or [], "--column-weight"),
    )
