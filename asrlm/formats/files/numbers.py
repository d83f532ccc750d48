"""Numbers in text files."""

import math
import re

import numpy as np

from asrlm.core.compute.arrays import Bytes
from asrlm.core.compute.kernels import step_kernel
from asrlm.core.errors import AsrlmError, StrPath, quote

MINUS, PLUS, POINT, ZERO, LETTER_E = b"-+.0e"
LOWER_CASE = 0x20
INFINITY = np.frombuffer(b"infinity", np.uint8)
POWERS_OF_TEN = 10.0 ** np.arange(-300, 301)

NUMBER = r"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|(?i:inf(?:inity)?))"
_TENSOR = re.compile(r"tensor\(([^,()]*)(,.*)?\)")


def parse_score(text: str, path: StrPath, line: int, factor: float = 1.0) -> float:
    """A log score: any finite number, or minus infinity for zero. `factor` makes it a natural
    log, and is negative for a cost. PyTorch's `tensor(-2.5)` is a number too."""
    bare = match[1] if (match := _TENSOR.fullmatch(text)) else text
    try:
        score = math.nan if "_" in bare else factor * float(bare.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        score = math.nan
    if not score < math.inf:
        remedy = "Scores are written like -12.5. Mend the line, or check that the file is whole."
        raise AsrlmError(
            f"the score {quote(text)} is not a number", path=path, line=line, remedy=remedy
        )
    return score


@step_kernel
def parse_decimal(data: Bytes, at: int, end: int) -> float:
    """A decimal number or an infinity; NaN for anything else."""
    sign = -1.0 if data[at] == MINUS else 1.0
    at += data[at] == MINUS or data[at] == PLUS
    first, digits, exponent, point = at, 0.0, 0, -1
    while at < end:
        byte = data[np.uint64(at)]
        if ZERO <= byte <= ZERO + 9:
            digits = digits * 10 + (byte - ZERO)
        elif byte == POINT and point < 0:
            point = at
        else:
            break
        at += 1
    if at - first == (point >= 0):  # no digits
        if point >= 0 or (end - at != 3 and end - at != len(INFINITY)):
            return np.nan
        for letter in range(end - at):
            if data[at + letter] | LOWER_CASE != INFINITY[letter]:
                return np.nan
        return sign * np.inf
    decimals = at - point - 1 if point >= 0 else 0
    if at < end:
        signed = at + 1 < end and (data[at + 1] == MINUS or data[at + 1] == PLUS)
        if data[at] | LOWER_CASE != LETTER_E or at + 1 + signed == end:
            return np.nan
        for place in range(at + 1 + signed, end):
            if not ZERO <= data[place] <= ZERO + 9:
                return np.nan
            exponent = min(exponent * 10 + data[place] - ZERO, 1000)
        exponent = -exponent if data[at + 1] == MINUS else exponent
    return float(sign * digits * POWERS_OF_TEN[300 + max(-300, min(exponent - decimals, 300))])
