"""Where each model wins and loses, by the count of a word's n-gram (Chen and Goodman, 1998)."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from asrlm.report.by_count import CountTable, count_tables
from asrlm.report.comparison import Comparison
from asrlm.report.plots.canvas import GREY, Canvas, Plot
from asrlm.report.plots.series import COLOURS, Series
from asrlm.report.rows import SEEN, Row


def count_plots(comparison: Comparison, canvas: Canvas) -> Iterator[Plot]:
    if not (tables := count_tables(comparison)):
        return
    table, series = tables[0], Series(comparison)
    best = {
        row.name for row in sorted(table.rows, key=lambda row: row.dev_wer or 0)[: len(COLOURS)]
    }
    rows = [row for row in table.rows if row.name in best]
    few = f" Only the {len(rows)} best on dev are shown." * (len(rows) < len(table.rows))

    def bars(title: str, rows: Sequence[Row], heights: Callable[[Row], Sequence[float]]) -> Axes:
        axes = canvas.start(title, [Patch(color=series.colour(r), label=r.name) for r in rows])
        width = 0.8 / max(len(rows), 2)
        for at, row in enumerate(rows):
            places = np.arange(len(SEEN)) + (at - (len(rows) - 1) / 2) * width
            axes.bar(places, heights(row), 0.9 * width, color=series.colour(row))
        _label(axes, table)
        return axes

    finite = [r for r in rows if r.shares_vocabulary and math.isfinite(r.perplexity_without_oov)]
    if len(finite := [row for row in finite if not np.isnan(_bits(row)).all()]) > 1:
        base = min(finite, key=lambda row: (row is not comparison.base, row.perplexity_without_oov))
        others = [row for row in finite if row is not base]
        axes = bars(
            "Bits by count",
            others,
            lambda row: np.nan_to_num(np.subtract(_bits(row), _bits(base))).tolist(),
        )
        axes.set_ylabel("Extra bits a token")
        caption = f"How many more bits each model spends on a token than {base.name} does."
        yield canvas.finish("by-count-bits", f"{caption} Below the line it does better.{few}")

    axes = bars("Errors by count", rows, lambda row: [c.made - c.mended for c in row.by_count])
    axes.set_ylabel("Errors made, less errors mended")
    axes.locator_params(axis="y", integer=True)
    yield canvas.finish("by-count-errors", f"The change in errors from the first pass.{few}")


def _bits(row: Row) -> list[float]:
    return [each.bits for each in row.by_count]


def _label(axes: Axes, table: CountTable) -> None:
    labels = [f"{seen} ({share:.0%})" for seen, share in zip(SEEN, table.shares, strict=True)]
    axes.set_xticks(range(len(SEEN)), labels)
    axes.set(xlabel=f"Seen among the {table.counted_in}", xlim=(-0.5, len(SEEN) - 0.5))
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.grid(False, axis="x")
    axes.use_sticky_edges = False
