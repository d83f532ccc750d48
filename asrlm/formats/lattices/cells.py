"""A column of a text file, read as numbers or words with no string for each cell."""

from dataclasses import dataclass

import numpy as np

from asrlm.core.compute.arrays import Bytes, Flags, Floats, Integers
from asrlm.core.compute.kernels import kernel
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.hypotheses.nbest import LARGEST_SCORE
from asrlm.core.sentences.fields import number_fields
from asrlm.formats.files.numbers import parse_decimal

MEND = "Mend the line, or check that the file is whole."
LARGEST_NUMBER = 1 << 53


@dataclass(frozen=True, eq=False)
class Cells:
    """Cell i is `data[starts[i]:ends[i]]`, on line `lines[i]` of the file."""

    data: Bytes
    starts: Integers
    ends: Integers
    lines: Integers
    path: StrPath

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, cells: Integers | Flags) -> "Cells":
        return Cells(self.data, self.starts[cells], self.ends[cells], self.lines[cells], self.path)

    def text(self, cell: int) -> str:
        return self.data[self.starts[cell] : self.ends[cell]].tobytes().decode()

    def words(self) -> tuple[Integers, list[str]]:
        """An id for each cell, and the distinct spellings."""
        return number_fields(self.data, self.starts, self.ends)

    def numbers(self) -> Floats:
        """NaN where a cell is no number."""
        return _parse_numbers(self.data, self.starts, self.ends)

    def scores(self, sign: float = 1.0) -> Floats:
        """With sign -1 the cells are costs."""
        scores = sign * self.numbers()
        self.require(are_scores(scores), "is not a score" if sign > 0 else "is not a cost")
        return scores

    def whole_numbers(self) -> Integers:
        numbers = self.numbers()
        whole = (numbers >= 0) & (numbers < LARGEST_NUMBER) & (np.floor(numbers) == numbers)
        self.require(whole, "is not a whole number")
        return numbers.astype(np.int64)

    def require(self, fine: Flags, fault: str, remedy: str = MEND) -> None:
        if not fine.all():
            cell = int(fine.argmin())
            cause = f"{quote(self.text(cell))} {fault}"
            raise AsrlmError(cause, path=self.path, line=int(self.lines[cell]), remedy=remedy)


def are_scores(values: Floats) -> Flags:
    fine: Flags = (np.abs(values) < LARGEST_SCORE) | (values == -np.inf)
    return fine


@kernel
def _parse_numbers(data: Bytes, starts: Integers, ends: Integers) -> Floats:
    numbers = np.full(len(starts), np.nan)
    for cell in range(len(starts)):
        if starts[cell] < ends[cell]:
            numbers[cell] = parse_decimal(data, starts[cell], ends[cell])
    return numbers
