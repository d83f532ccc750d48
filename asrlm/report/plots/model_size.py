"""What pruning costs."""

import math
from collections.abc import Callable, Iterator
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes

from asrlm.report.comparison import Comparison
from asrlm.report.plots.canvas import Canvas, Plot, label_logarithmic, mark_level, percent
from asrlm.report.plots.series import COLOURS, MARKERS, key
from asrlm.report.rows import Row

CAPTION = "Each line is one model, pruned in one way; it ends at the whole model."


def model_size_plots(comparison: Comparison, canvas: Canvas) -> Iterator[Plot]:
    lines = _lines(comparison)
    if not lines:
        return
    looks = [
        {"color": colour, "marker": marker, "markersize": 4.5, "linestyle": "-"}
        for _, colour, marker in zip(lines, cycle(COLOURS), cycle(MARKERS))
    ]
    legend = [key(name, **look) for name, look in zip(lines, looks, strict=True)]

    axes = canvas.start("WER against model size", legend)
    axes.set_ylabel("Test WER (%)")
    first_pass = percent(comparison.first_pass_wer)
    axes.update_datalim([(_size(next(iter(lines.values()))[0]), first_pass)])
    axes.margins(y=0.08)
    _draw(axes, lines, looks, lambda row: percent(row.wer))
    mark_level(axes, first_pass, "first pass")
    yield canvas.finish("model-size-wer", CAPTION)

    if all(math.isfinite(row.perplexity_without_oov) for line in lines.values() for row in line):
        axes = canvas.start("Perplexity against model size", legend)
        axes.set_ylabel("Test perplexity without OOVs")
        _draw(axes, lines, looks, lambda row: row.perplexity_without_oov)
        yield canvas.finish("model-size-perplexity", "The same models by perplexity.")


def _lines(comparison: Comparison) -> dict[str, list[Row]]:
    by_name = {row.name: row for row in comparison.rows}
    lines: dict[str, list[Row]] = {}
    for row in comparison.rows:
        if row.pruned_from is not None:
            name = f"{row.pruned_from}, by {row.pruned_by}"
            lines.setdefault(name, [by_name[row.pruned_from]]).append(row)
    return {name: sorted(line, key=_size) for name, line in lines.items()}


def _draw(
    axes: Axes,
    lines: dict[str, list[Row]],
    looks: list[dict[str, Any]],
    measure: Callable[[Row], float],
) -> None:
    axes.set(xlabel="N-grams in the model (log scale)", xscale="log")
    for line, look in zip(lines.values(), looks, strict=True):
        axes.plot(list(map(_size, line)), list(map(measure, line)), **look)
    label_logarithmic(axes.xaxis)


def _size(row: Row) -> int:
    return row.ngrams or 0
