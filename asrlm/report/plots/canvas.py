"""What all plots share: a style, and a column of title, note, axes and legend.

A plot is as wide as a phone's screen or half a page. Its layout is computed here, in inches,
because matplotlib's own layout engines would double the time.
"""

import io
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import Bbox
from rich.cells import cell_len

from asrlm.core.display import printable
from asrlm.report.rows import BONUS_ONLY

INK, GREY, NOTE_COLOUR = "#1d2329", "#66707a", "#8a4b00"
STYLE: dict[str, Any] = {
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "asrlm",  # the same ids on every run
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#eceef0",
    "lines.linewidth": 1.3,
    "lines.markersize": 5.5,
    "legend.fontsize": 8.5,
    "legend.frameon": False,
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.2,
    "legend.labelspacing": 0.35,
}
WIDTH, AXES_HEIGHT, LINE_HEIGHT, MARGIN = 5.0, 2.7, 0.165, 0.05
LEVEL_LABEL: dict[str, Any] = {"ha": "right", "color": GREY, "fontsize": 8}
LINE_LETTERS = 76  # of small text


@dataclass(frozen=True)
class Plot:
    name: str  # of its file
    title: str
    caption: str
    svg: str
    pdf: bytes  # with no title, since a paper has its own caption


class Canvas:
    """`start` gives axes to draw on, and `finish` makes a plot of them."""

    def __init__(self, condition: str, note: str) -> None:
        self._condition, self._note = condition, note

    def start(
        self, title: str, legend: Sequence[Artist], height: float = AXES_HEIGHT, left: float = 0.7
    ) -> Axes:
        self._title = f"{title}: {self._condition}" if self._condition else title
        heading, note = _wrap(self._title, 54), _wrap(self._note, LINE_LETTERS)
        labels = [shorten(str(entry.get_label())) for entry in legend]
        columns = LINE_LETTERS // (max(map(cell_len, labels), default=0) + 5)
        above = 0.2 + LINE_HEIGHT * (1.2 * len(heading) + len(note))
        below = 0.62 + LINE_HEIGHT * math.ceil(len(legend) / columns)
        total = above + height + below

        self._figure = figure = Figure((WIDTH, total))
        at: dict[str, Any] = {"transform": figure.dpi_scale_trans, "va": "top"}
        self._heading = figure.text(MARGIN, total - MARGIN, "\n".join(heading), size=10, **at)
        self._heading.set_fontweight("bold")
        top = total - MARGIN - LINE_HEIGHT * 1.2 * len(heading)
        self._below_heading = Bbox.from_extents(0, 0, WIDTH, top + MARGIN)
        figure.text(MARGIN, top, "\n".join(note), size=8, color=NOTE_COLOUR, **at)
        if legend:
            figure.legend(legend, labels, loc="lower center", ncols=columns, borderaxespad=0)
        box = (left / WIDTH, below / total, (WIDTH - left - 0.15) / WIDTH, height / total)
        return figure.add_axes(box)

    def finish(self, name: str, caption: str) -> Plot:
        svg = io.StringIO()
        metadata = {"Title": printable(self._title), "Date": None, "Creator": None}
        self._figure.savefig(svg, format="svg", metadata=metadata)
        pdf, undated = io.BytesIO(), {"Creator": "asrlm", "CreationDate": None, "Producer": None}
        self._heading.set_visible(False)
        self._figure.savefig(pdf, format="pdf", bbox_inches=self._below_heading, metadata=undated)
        return Plot(name, self._title, caption, svg.getvalue(), pdf.getvalue())


def percent(rate: float | None) -> float:
    return math.nan if rate is None else 100 * rate


def mark_level(axes: Axes, level: float, label: str) -> None:
    """A dashed line, if it falls within the axes as they are."""
    low, high = axes.get_ylim()
    if low < level < high:
        axes.axhline(level, color=GREY, linewidth=0.8, linestyle=(0, (4, 3)), zorder=1)
        place = axes.get_yaxis_transform()
        x, rise = (0.8, -8.5) if label == BONUS_ONLY else (1, 2.5)  # it may lie by the first pass
        axes.annotate(label, (x, level), (0, rise), place, "offset points", **LEVEL_LABEL)


def label_logarithmic(axis: Axis) -> None:
    """Round, plain numbers on a logarithmic axis whose limits are set."""
    low, high = axis.get_view_interval()
    steps: tuple[float, ...]
    steps = (1,) if high > 1000 * low else (1, 3) if high > 100 * low else (1, 2, 5)
    steps = steps if high > 8 * low else (1, 1.5, 2, 3, 5, 7)
    even = MaxNLocator(8, steps=[1, 2, 5])  # on a longer axis, they would crowd at the high end
    axis.set_major_locator(LogLocator(subs=steps) if high > 2.5 * low else even)
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(lambda value, position: _short_number(value))


def shorten(name: str, letters: int = 64) -> str:
    """Names tend to differ at their ends, so the middle goes."""
    name = printable(name)
    half = _fitting(name, letters) // 2
    return name if cell_len(name) <= letters else f"{name[: half - 1]}\u2026{name[-half:]}"


def _wrap(text: str, letters: int) -> list[str]:
    text = printable(" ".join(text.split()))
    return textwrap.wrap(text, _fitting(text, letters))


def _fitting(text: str, letters: int) -> int:
    """How many of its characters take the room of so many letters: Chinese ones are wider."""
    return letters * len(text) // max(cell_len(text), len(text), 1) or 1


def _short_number(value: float) -> str:
    for size, letter in ((1e6, "M"), (1e3, "k")):
        if 1e9 > value >= size and (size > 1e3 or value >= 1e4):
            return f"{value / size:g}{letter}"
    return f"{value:g}"
