"""How rows are told apart: a colour for each method, and a marker for each order."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any

from matplotlib.lines import Line2D

from asrlm.report.comparison import Comparison
from asrlm.report.plots.canvas import GREY, INK
from asrlm.report.rows import Row

# After Okabe and Ito's and Paul Tol's palettes for colour-blind readers.
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"),
    *("#882255", "#999933", "#332288", "#d55e00", "#000000"),
)
OTHERS = "#b4bac0"
MARKERS, NO_ORDER = "os^DvP<>ph", "X"
RING: dict[str, Any] = {"marker": "o", "markersize": 12, "markerfacecolor": "none", "color": INK}


def method_of(row: Row) -> str:
    """A lone row that was given a name goes by it."""
    has_method = row.smoothing and (row.smoothing in row.name or row.training_words)
    return str(row.smoothing) if has_method else row.name


class Series:
    """Where there are more methods than colours, the best on dev get one and the rest are grey."""

    def __init__(self, comparison: Comparison) -> None:
        rows = comparison.rows
        best: dict[str, Row] = {}
        for row in sorted(rows, key=lambda row: row.dev_wer or 0):
            best.setdefault(method_of(row), row)
        names = {row.name for row in list(best.values())[: len(COLOURS)]}
        self.leaders = [row for row in rows if row.name in names]
        coloured = set(map(method_of, self.leaders))
        methods = [method for method in dict.fromkeys(map(method_of, rows)) if method in coloured]
        self._colours = dict(zip(methods, COLOURS, strict=False))
        orders = sorted({row.order for row in rows if row.order})
        self._markers: dict[int | None, str] = dict(zip(orders, cycle(MARKERS)))

        self.selection = ""  # what a caption says of the leaders
        if len(best) > len(COLOURS):
            self.selection = f" Only the {len(COLOURS)} methods that do best on dev are shown."
        elif len(best) < len(rows):
            self.selection = " Each method is shown by its best model on dev."

    def colour(self, row: Row) -> str:
        return self._colours.get(method_of(row), OTHERS)

    def look(self, row: Row) -> dict[str, Any]:
        return {"color": self.colour(row), "marker": self._markers.get(row.order, NO_ORDER)}

    def legend(self, rows: Iterable[Row]) -> list[Line2D]:
        methods, orders = zip(*((method_of(row), row.order) for row in rows), strict=True)
        entries = [_swatch(name, c) for name, c in self._colours.items() if name in methods]
        if set(methods) - set(self._colours):
            entries.append(_swatch("others", OTHERS))
        return entries + [
            key(f"{order}-gram", marker=marker, color=GREY)
            for order, marker in self._markers.items()
            if order in orders
        ]


def key(label: str, **look: Any) -> Line2D:
    """An entry for a legend."""
    return Line2D([], [], label=label, **{"linestyle": "none", **look})


def _swatch(label: str, colour: str) -> Line2D:
    return key(label, color=colour, linestyle="-", linewidth=5, solid_capstyle="butt")


def interval_ends(rows: Sequence[Row], baseline: float) -> tuple[list[float], list[float]]:
    """As WERs in percent. A change that has no interval is a point."""
    ends = [row.change_interval or (row.change, row.change) for row in rows]
    lows, highs = ([baseline + 100 * pair[end] for pair in ends] for end in (0, 1))
    return lows, highs
