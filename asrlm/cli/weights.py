"""The options that give weights, from a file or by hand."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import asrlm
from asrlm.cli.options import named_numbers
from asrlm.core.errors import AsrlmError
from asrlm.core.options import Group, option

_weights = partial(option, None, panel="Weights")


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
            column_weights=named_numbers(self.column_weight or [], "--column-weight"),
        )
