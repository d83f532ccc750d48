"""Substitutions, deletions and insertions, as bars."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from asrlm.core.compute.arrays import Integers
from asrlm.report.comparison import Comparison, format_rate
from asrlm.report.plots.canvas import INK, MARGIN, Canvas, Plot, shorten
from asrlm.report.plots.series import COLOURS, Series
from asrlm.report.rows import System

# The page colours its alignments alike.
KINDS = {"substitutions": "#f6cf7d", "deletions": "#ec9187", "insertions": "#9cc8ea"}
BAR_INCHES = 0.37
DIGIT = 0.015  # of the axis: the room that a digit needs


def error_plots(comparison: Comparison, canvas: Canvas) -> Iterator[Plot]:
    series, few = Series(comparison), len(comparison.rows) <= len(COLOURS)
    systems = [comparison.first_pass, *(comparison.rows if few else series.leaders)]
    counts = np.array([[getattr(s, kind) for kind in KINDS] for s in (*systems, comparison.oracle)])
    legend = [Patch(color=colour, label=kind) for kind, colour in KINDS.items()]
    height = BAR_INCHES * (len(counts) + 0.1)

    axes = canvas.start("Test errors by kind", legend, height=height, left=3 * MARGIN)
    axes.set_xlabel("Errors")
    rates = [f"{format_rate(system.wer)}%" for system in (*systems, comparison.oracle)]
    _draw_bars(axes, [*systems, comparison.oracle], counts, rates, comparison.dev_choice)
    caption = "Counts of errors on the test set, and the WER that they add up to."
    yield canvas.finish("errors", caption + ("" if few else series.selection))

    height -= 2 * BAR_INCHES
    axes = canvas.start("Change from the first pass", legend, height=height, left=3 * MARGIN)
    axes.set_xlabel("Change in errors")
    changes = counts[:-1] - counts[0]
    totals = [f"{total:+d}" for total in changes.sum(axis=1)]
    _draw_bars(axes, systems[1:], changes[1:], totals[1:], comparison.dev_choice)
    yield canvas.finish(
        "error-changes",
        "Errors removed lie to the left of zero, errors added to the right, and the net change "
        "follows each bar. The word bonus trades insertions against deletions.",
    )


def _draw_bars(
    axes: Axes, systems: Sequence[System], counts: Integers, totals: Sequence[str], choice: str
) -> None:
    """A bar for each system: negative counts are stacked leftwards, the others rightwards."""
    left, right = np.minimum(counts, 0), np.maximum(counts, 0)
    starts = np.where(counts < 0, left.cumsum(axis=1) - left, right.cumsum(axis=1) - right)
    low, ends = left.sum(axis=1).min(), right.sum(axis=1)
    width = 1.15 * max(ends.max() - low, 2)
    axes.set(xlim=(low, low + width), ylim=(len(systems) - 0.6, -0.7), yticks=[])
    axes.locator_params(axis="x", integer=True, nbins=7)
    axes.spines["left"].set_visible(False)
    axes.grid(False)

    places = np.arange(len(systems), dtype=float)
    for colour, kind_starts, kind_counts in zip(KINDS.values(), starts.T, counts.T, strict=True):
        axes.barh(places, kind_counts, 0.46, kind_starts, color=colour)
        for place, start, count in zip(places, kind_starts, kind_counts, strict=True):
            if abs(count) >= DIGIT * width * len(str(count)):
                middle = start + count / 2
                axes.text(middle, place, str(count), ha="center", va="center_baseline", size=7.5)
    if low < 0:
        axes.vlines(np.zeros(len(places)), places - 0.28, places + 0.28, INK, linewidth=0.8)
    for place, system, end, total in zip(places, systems, ends, totals, strict=True):
        font = {"size": 8.5, "weight": "bold" if system.name == choice else "normal"}
        axes.text(low, place - 0.31, shorten(system.name, 60), font)
        axes.text(end + DIGIT * width, place, total, font, va="center_baseline")
