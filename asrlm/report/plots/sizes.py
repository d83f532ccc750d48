"""What more training text gives, and what pruning costs."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from asrlm.report.comparison import Comparison
from asrlm.report.plots.canvas import Canvas, Plot, label_logarithmic, mark_level, percent
from asrlm.report.plots.series import COLOURS, MARKERS, Series, interval_ends, key, method_of
from asrlm.report.rows import Row

TEXT_AXIS, MODEL_AXIS = "Words of training text (log scale)", "N-grams in the model (log scale)"

Line = tuple[Sequence[int], Sequence[Row], dict[str, Any]]  # sizes, their rows, and a look


def text_size_plots(comparison: Comparison, canvas: Canvas) -> Iterator[Plot]:
    rows = sorted((row for row in comparison.rows if row.training_words), key=_words)
    if not rows:
        return
    series = Series(comparison)

    def lines(rows: Sequence[Row]) -> dict[tuple[str, int | None], Line]:
        groups: dict[tuple[str, int | None], list[Row]] = {}
        for row in rows:
            groups.setdefault((method_of(row), row.order), []).append(row)
        return {name: (list(map(_words, g)), g, series.look(g[0])) for name, g in groups.items()}

    axes = canvas.start("WER against amount of text", series.legend(rows))
    if any(row.repeats for row in rows):
        caption = (
            "Each point is the mean over random samples of the text, and its bar one standard "
            "deviation. A point with no bar is one model."
        )
    else:
        choice = min(rows, key=lambda row: row.dev_wer or 0)
        sizes, line, look = lines(rows)[method_of(choice), choice.order]
        lows, highs = interval_ends(line, percent(comparison.base.wer))
        axes.fill_between(sizes, lows, highs, color=look["color"], alpha=0.12, linewidth=0)
        caption = (
            "Each model is trained on the start of the text. The band is the 95% interval of the "
            f"change from {comparison.against}, for the {method_of(choice)} {choice.order}-gram."
        )
    _draw_wer(axes, TEXT_AXIS, list(lines(rows).values()), comparison)
    yield canvas.finish("text-size-wer", caption)

    if finite := [row for row in rows if math.isfinite(row.perplexity_without_oov)]:
        axes = canvas.start("Perplexity against amount of text", series.legend(finite))
        axes.set(ylabel="Test perplexity without OOVs (log scale)", yscale="log")
        _draw(axes, TEXT_AXIS, list(lines(finite).values()), "perplexity_without_oov")
        label_logarithmic(axes.yaxis)
        left_out = " Infinite perplexities are left out." * (len(finite) < len(rows))
        yield canvas.finish("text-size-perplexity", f"The same models by perplexity.{left_out}")


def model_size_plots(comparison: Comparison, canvas: Canvas) -> Iterator[Plot]:
    by_name = {row.name: row for row in comparison.rows}
    groups: dict[str, list[Row]] = {}
    for row in comparison.rows:
        if whole := row.pruned_from:
            groups.setdefault(f"{whole}, by {row.pruned_by}", [by_name[whole]]).append(row)
    if not groups:
        return
    lines: list[Line] = []
    legend = []
    for name, colour, marker in zip(groups, cycle(COLOURS), cycle(MARKERS)):
        rows = sorted(groups[name], key=lambda row: row.ngrams or 0)
        lines.append(([row.ngrams or 0 for row in rows], rows, {"color": colour, "marker": marker}))
        legend.append(key(name, color=colour, marker=marker, markersize=4.5, linestyle="-"))

    axes = canvas.start("WER against model size", legend)
    _draw_wer(axes, MODEL_AXIS, lines, comparison)
    caption = "Each line is one model, pruned in one way; it ends at the whole model."
    yield canvas.finish("model-size-wer", caption)

    if all(math.isfinite(row.perplexity_without_oov) for rows in groups.values() for row in rows):
        axes = canvas.start("Perplexity against model size", legend)
        axes.set_ylabel("Test perplexity without OOVs")
        _draw(axes, MODEL_AXIS, lines, "perplexity_without_oov")
        yield canvas.finish("model-size-perplexity", "The same models by perplexity.")


def _draw_wer(axes: Axes, label: str, lines: Sequence[Line], comparison: Comparison) -> None:
    axes.set_ylabel("Test WER (%)")
    sizes, _, _ = lines[0]
    axes.update_datalim([(sizes[0], percent(comparison.first_pass_wer))])
    axes.margins(y=0.08)
    _draw(axes, label, lines, "wer", 100)
    levels = {system.wer: system.name for system in (comparison.bonus_only, comparison.first_pass)}
    for level, name in levels.items():
        mark_level(axes, percent(level), name)


def _draw(axes: Axes, label: str, lines: Sequence[Line], figure: str, scale: int = 1) -> None:
    """A row with repeats stands at their mean, with a bar of one standard deviation."""
    every = [size for sizes, _, _ in lines for size in sizes]
    room = max(max(every) / min(every), 10) ** 0.05
    axes.set(xlabel=label, xscale="log", xlim=(min(every) / room, max(every) * room))
    for sizes, rows, look in lines:
        means, deviations = scale * np.array([_mean_and_deviation(row, figure) for row in rows]).T
        axes.plot(sizes, means, markersize=4.5, **look)
        if any(row.repeats for row in rows):
            axes.vlines(sizes, means - deviations, means + deviations, look["color"], linewidth=1)
    label_logarithmic(axes.xaxis)


def _mean_and_deviation(row: Row, figure: str) -> tuple[float, float]:
    if row.repeats is None:
        return getattr(row, figure), 0.0
    spread = getattr(row.repeats, figure)
    return spread.mean, spread.standard_deviation


def _words(row: Row) -> int:
    return row.training_words or 0
