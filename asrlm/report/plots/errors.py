"""Substitutions, deletions and insertions, as bars."""

from collections.abc import Iterator

import numpy as np
from matplotlib.patches import Patch

from asrlm.report.comparison import Comparison
from asrlm.report.plots.canvas import MARGIN, Canvas, Plot, shorten
from asrlm.report.plots.series import COLOURS, Series
from asrlm.report.table import format_rate

# The page colours its alignments alike.
KINDS = {"substitutions": "#f6cf7d", "deletions": "#ec9187", "insertions": "#9cc8ea"}
BAR_INCHES = 0.37
DIGIT = 0.015  # of the axis: the room that a digit needs


def error_plots(comparison: Comparison, canvas: Canvas) -> Iterator[Plot]:
    series, few = Series(comparison), len(comparison.rows) <= len(COLOURS)
    rows = comparison.rows if few else series.leaders
    systems = [comparison.first_pass, comparison.bonus_only, *rows, comparison.oracle]
    counts = np.array([[getattr(system, kind) for kind in KINDS] for system in systems])
    places, ends = np.arange(len(systems)), counts.cumsum(axis=1)
    width = 1.15 * max(ends.max(), 2)

    legend = [Patch(color=colour, label=kind) for kind, colour in KINDS.items()]
    height = BAR_INCHES * (len(systems) + 0.1)
    axes = canvas.start("Test errors by kind", legend, height=height, left=3 * MARGIN)
    axes.set(xlabel="Errors", xlim=(0, width), ylim=(len(systems) - 0.6, -0.7), yticks=[])
    axes.locator_params(axis="x", integer=True, nbins=7)
    axes.spines["left"].set_visible(False)
    axes.grid(False)
    for colour, sizes, starts in zip(KINDS.values(), counts.T, (ends - counts).T, strict=True):
        bars = axes.barh(places, sizes, 0.46, starts, color=colour)
        labels = [str(size) if size >= DIGIT * width * len(str(size)) else "" for size in sizes]
        axes.bar_label(bars, labels, label_type="center", size=7.5)
    for place, system in enumerate(systems):
        font = {"size": 8.5, "weight": "bold" if system.name == comparison.dev_choice else "normal"}
        axes.text(0, place - 0.31, shorten(system.name, 60), font)
        rate = f"{format_rate(system.wer)}%"
        axes.text(ends[place, -1] + DIGIT * width, place, rate, font, va="center_baseline")
    caption = "Counts of errors on the test set, and the WER that they add up to."
    yield canvas.finish("errors", caption + ("" if few else series.selection))
