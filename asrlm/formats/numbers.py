"""Numbers in text files."""

import math

from asrlm.core.errors import AsrlmError, StrPath, quote


def parse_score(text: str, path: StrPath, line: int) -> float:
    """A log score: any finite number, or minus infinity for zero."""
    try:
        score = math.nan if "_" in text else float(text)
    except ValueError:
        score = math.nan
    if not score < math.inf:
        remedy = "Scores are written like -12.5. Mend the line, or check that the file is whole."
        raise AsrlmError(
            f"the score {quote(text)} is not a number", path=path, line=line, remedy=remedy
        )
    return score
