"""Numbers in text files."""

import math
import re

from asrlm.core.errors import AsrlmError, StrPath, quote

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
