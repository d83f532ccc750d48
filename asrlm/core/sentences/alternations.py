"""Text with several right readings, as NIST writes it: `a { b / c d / @ } e`."""

from collections.abc import Sequence
from enum import Enum


class Mark(Enum):
    OPEN = "{"
    OR = "/"
    CLOSE = "}"
    NOTHING = "@"


Marked = Sequence[str | Mark]  # braces balance, and no branch is empty


def first_reading(tokens: Marked) -> list[str]:
    """The words that are left when each alternation takes its first branch."""
    words, depth, skipping_from = [], 0, 0
    for token in tokens:
        if token is Mark.OPEN:
            depth += 1
        elif token is Mark.OR:
            skipping_from = skipping_from or depth
        elif token is Mark.CLOSE:
            skipping_from = 0 if skipping_from == depth else skipping_from
            depth -= 1
        elif isinstance(token, str) and not skipping_from:
            words.append(token)
    return words
