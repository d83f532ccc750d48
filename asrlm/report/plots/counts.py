"""Counts of counts, with the line that Good-Turing smoothing fits to them."""

from itertools import cycle

import matplotlib.style
import numpy as np

from asrlm.core.errors import StrPath
from asrlm.formats.files import write_text
from asrlm.models.ngram.smoothing.base import CountsOfCounts
from asrlm.models.ngram.smoothing.good_turing import spread_frequencies
from asrlm.models.ngram.sparsity import OrderStatistics, TextStatistics
from asrlm.report.plots.canvas import STYLE, Canvas, label_logarithmic
from asrlm.report.plots.series import COLOURS, key

NOTE = "Points are N_r, each spread over the gap around its r. Lines are the Good-Turing fits."


def _label(n: OrderStatistics) -> str:
    return f"{n.order}-grams" + ("" if n.slope is None else f", slope {n.slope:.2f}")


def write_counts_plot(path: StrPath, statistics: TextStatistics) -> None:
    canvas, series = Canvas("", NOTE), list(zip(statistics.orders, cycle(COLOURS)))
    with matplotlib.style.context(STYLE, after_reset=True):
        legend = [key(_label(n), color=colour, marker="o", markersize=3) for n, colour in series]
        axes = canvas.start("Counts of counts", legend, left=0.8)
        axes.set(xlabel="Count r", ylabel="N-grams seen r times", xscale="log", yscale="log")
        for n, colour in series:
            table = CountsOfCounts(*np.array([(c.count, c.ngrams) for c in n.counts_of_counts]).T)
            axes.plot(table.counts, spread_frequencies(table), "o", color=colour, markersize=2)
            if n.slope is not None and n.intercept is not None:
                ends = table.counts[[0, -1]].astype(float)
                axes.plot(ends, np.exp(n.intercept) * ends**n.slope, color=colour, linewidth=0.9)
        label_logarithmic(axes.xaxis)
        label_logarithmic(axes.yaxis)
        write_text(path, canvas.finish("counts-of-counts", NOTE).svg)
