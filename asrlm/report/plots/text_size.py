"""What more training text gives."""

import math
from collections.abc import Callable, Iterator, Sequence

from matplotlib.axes import Axes

from asrlm.report.comparison import Comparison
from asrlm.report.plots.canvas import Canvas, Plot, label_logarithmic, mark_level, percent
from asrlm.report.plots.series import Series, interval_ends, method_of
from asrlm.report.rows import Row


def text_size_plots(comparison: Comparison, canvas: Canvas) -> Iterator[Plot]:
    rows = sorted((row for row in comparison.rows if row.training_words), key=_words)
    if not rows:
        return
    series, first_pass = Series(comparison), percent(comparison.first_pass_wer)
    axes = canvas.start("WER against amount of text", series.legend(rows))
    axes.set_ylabel("Test WER (%)")
    choice = min(rows, key=lambda row: row.dev_wer or 0)
    line = [row for row in rows if _line_of(row) == _line_of(choice)]
    lows, highs = interval_ends(line, first_pass)
    axes.fill_between(
        list(map(_words, line)), lows, highs, color=series.colour(choice), alpha=0.12, linewidth=0
    )
    axes.update_datalim([(_words(choice), first_pass)])
    axes.margins(y=0.08)
    _draw_lines(axes, rows, series, lambda row: percent(row.wer))
    mark_level(axes, first_pass, "first pass")
    yield canvas.finish(
        "text-size-wer",
        "Each model is trained on the start of the text. The band is the 95% interval of the "
        f"change from the first pass, for the {method_of(choice)} {choice.order}-gram.",
    )

    if finite := [row for row in rows if math.isfinite(row.perplexity_without_oov)]:
        axes = canvas.start("Perplexity against amount of text", series.legend(finite))
        axes.set(ylabel="Test perplexity without OOVs (log scale)", yscale="log")
        _draw_lines(axes, finite, series, lambda row: row.perplexity_without_oov)
        label_logarithmic(axes.yaxis)
        left_out = " Infinite perplexities are left out." * (len(finite) < len(rows))
        yield canvas.finish("text-size-perplexity", f"The same models by perplexity.{left_out}")


def _draw_lines(
    axes: Axes, rows: Sequence[Row], series: Series, measure: Callable[[Row], float]
) -> None:
    axes.set(xlabel="Words of training text (log scale)", xscale="log")
    for name in dict.fromkeys(map(_line_of, rows)):
        line = [row for row in rows if _line_of(row) == name]
        axes.plot(
            list(map(_words, line)),
            list(map(measure, line)),
            markersize=4.5,
            **series.look(line[0]),
        )
    label_logarithmic(axes.xaxis)


def _words(row: Row) -> int:
    return row.training_words or 0


def _line_of(row: Row) -> tuple[str, int | None]:
    return method_of(row), row.order
