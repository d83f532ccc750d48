"""A table of text cells, for a terminal, Markdown or HTML. No cell is cut or read as markup."""

import html
import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from asrlm.core.display import LINE_WIDTH, printable

GAP = "  "
NARROWEST_TEXT = 32  # a column of text is wrapped to no less
_MARKDOWN = re.compile(r"([\\`*_\[\]<>|&$~])")


def escape_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\1", printable(text))


def format_rate(rate: float | None) -> str:
    """In percent."""
    return "-" if rate is None else f"{100 * rate:.2f}"


def format_interval(ends: Sequence[float] | None, style: str) -> str:
    return " to ".join(format(100 * end, style) for end in ends or ()) or "-"


def pad(text: str, width: int, *, left: bool = True) -> str:
    spaces = " " * (width - cell_len(text))
    return text + spaces if left else spaces + text


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]  # a newline breaks a header in a terminal
    rows: Sequence[Sequence[str]]
    text_columns: Sequence[int] = (0,)  # set to the left; the others hold numbers
    optional_columns: Sequence[int] = ()  # what a narrow terminal does without, first to last

    def as_text(self) -> str:
        """In 100 columns, or the terminal's if it has more. A wider table loses its optional
        columns, then has its text wrapped, and then goes on below under the same row names."""
        room = max(LINE_WIDTH, shutil.get_terminal_size().columns)
        widths = {
            column: max(cell_len(printable(cell)) for cell in (*header.split("\n"), *cells))
            for column, (header, *cells) in enumerate(zip(self.headers, *self.rows, strict=True))
        }
        for column in self.optional_columns:
            if _span(widths) > room:
                del widths[column]
        return "\n\n".join("\n".join(self._lines(panel)) for panel in self._panels(widths, room))

    def as_markdown(self) -> str:
        headers = [header.replace("\n", " ") for header in self.headers]
        lines = [[escape_markdown(cell) for cell in line] for line in (headers, *self.rows)]
        lines.insert(1, ["---" if c in self.text_columns else "--:" for c in range(len(headers))])
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def as_html(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            sides = ("left" if c in self.text_columns else "right" for c in range(len(cells)))
            return "".join(
                f'<{tag} style="text-align: {side}">{html.escape(printable(cell))}</{tag}>'
                for side, cell in zip(sides, cells, strict=True)
            )

        head = row("th", [header.replace("\n", " ") for header in self.headers])
        body = "".join(f"<tr>{row('td', cells)}</tr>" for cells in self.rows)
        return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"

    def _panels(self, widths: dict[int, int], room: int) -> Iterator[dict[int, int]]:
        """Groups of columns that fit, each with its width."""
        least = {c: min(width, NARROWEST_TEXT) for c, width in widths.items()}
        first_named = next((c for c in widths if self.headers[c]), 0)
        names = {c: least[c] for c in widths if c <= first_named}
        panels = [dict(names)]
        for column in sorted(widths.keys() - names.keys()):
            if _span(panels[-1] | {column: least[column]}) > room:
                panels.append(dict(names))
            panels[-1][column] = least[column]
        for panel in panels:
            for column in sorted(panel, key=widths.__getitem__):
                panel[column] = min(widths[column], panel[column] + room - _span(panel))
            yield panel

    def _lines(self, widths: dict[int, int]) -> Iterator[str]:
        def line(cells: Sequence[str]) -> str:
            pairs = zip(cells, widths.items(), strict=True)
            padded = (pad(cell, width, left=c in self.text_columns) for cell, (c, width) in pairs)
            return GAP.join(padded).rstrip()

        upside_down = (
            [piece for text in self.headers[c].split("\n") for piece in _wrap(text, width)][::-1]
            for c, width in widths.items()
        )
        yield from map(line, list(zip_longest(*upside_down, fillvalue=""))[::-1])
        yield line(["-" * width for width in widths.values()])
        for row in self.rows:
            cells = (_wrap(row[c], width) for c, width in widths.items())
            yield from map(line, zip_longest(*cells, fillvalue=""))


def _span(widths: dict[int, int]) -> int:
    return sum(widths.values()) + len(GAP) * (len(widths) - 1)


def _wrap(cell: str, width: int) -> list[str]:
    if cell_len(cell := printable(cell)) <= width:
        return [cell]
    lines = textwrap.wrap(cell, width, break_on_hyphens=False)
    return [piece for line in lines for piece in chop_cells(line, width)]  # for wide characters
