"""A table of text cells, for a terminal or as Markdown. Cells are never cut or read as markup."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_MARKDOWN = re.compile(r"([\\`*_\[\]<>|&$~])")


def printable(text: str) -> str:
    """Users' text with nothing left that a terminal would obey."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def escape_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\1", printable(text))


def pad(text: str, width: int, *, left: bool = True) -> str:
    spaces = " " * (width - cell_len(text))
    return text + spaces if left else spaces + text


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]  # a newline breaks a header in a terminal
    rows: Sequence[Sequence[str]]
    text_columns: Sequence[int] = (0,)  # set to the left; the others hold numbers

    def as_text(self) -> str:
        headers = [header.split("\n") for header in self.headers]
        height = max(map(len, headers))
        top = zip(*([""] * (height - len(lines)) + lines for lines in headers), strict=True)
        lines = [[printable(cell) for cell in line] for line in (*top, *self.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        lines.insert(height, ["-" * width for width in widths])
        return "\n".join(
            "  ".join(
                pad(cell, widths[column], left=column in self.text_columns)
                for column, cell in enumerate(line)
            ).rstrip()
            for line in lines
        )

    def as_markdown(self) -> str:
        headers = [header.replace("\n", " ") for header in self.headers]
        lines = [[escape_markdown(cell) for cell in line] for line in (headers, *self.rows)]
        lines.insert(1, ["---" if c in self.text_columns else "--:" for c in range(len(headers))])
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)
