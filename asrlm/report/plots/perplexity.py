"""Whether a lower perplexity means fewer errors."""

import math
from collections.abc import Iterator, Sequence

from matplotlib.axes import Axes

from asrlm.metrics.significance import rank_correlation
from asrlm.report.comparison import Comparison
from asrlm.report.plots.canvas import GREY, Canvas, Plot, label_logarithmic, mark_level, percent
from asrlm.report.plots.series import RING, Series, interval_ends, key
from asrlm.report.rows import Row

CLOSE = 2  # the detail has the perplexities within this factor of the lowest


def perplexity_plots(comparison: Comparison, canvas: Canvas) -> Iterator[Plot]:
    rows = [row for row in comparison.rows if not math.isnan(row.perplexity_without_oov)]
    if not rows:
        return
    _draw(comparison, rows, canvas, "Perplexity against WER")
    yield canvas.finish(
        "perplexity",
        "Each point is a model. Its bar is the 95% interval of its change from "
        f"{comparison.against}, so the bars do not test each other. {_correlation_sentence(rows)}",
    )
    values = [row.perplexity_without_oov for row in _comparable(rows)]
    limit = CLOSE * min(values, default=0)
    close = [row for row in _comparable(rows) if row.perplexity_without_oov <= limit]
    if len(close) > 3 and max(values) > CLOSE * limit:
        _draw(comparison, close, canvas, "The models of lowest perplexity")
        yield canvas.finish(
            "perplexity-detail",
            f"The same for the models within {CLOSE} times the lowest perplexity. "
            + _correlation_sentence(close),
        )


def _comparable(rows: Sequence[Row]) -> list[Row]:
    return [r for r in rows if r.shares_vocabulary and math.isfinite(r.perplexity_without_oov)]


def _correlation(rows: Sequence[Row]) -> str | None:
    rows = _comparable(rows)
    rho = rank_correlation([r.perplexity_without_oov for r in rows], [r.errors for r in rows])
    return None if rho is None else f"{rho:z.2f} over {len(rows)} models"


def _correlation_sentence(rows: Sequence[Row]) -> str:
    if (correlation := _correlation(rows)) is None:
        return "Too few comparable models differ for a rank correlation."
    only = ": those with a finite perplexity on the shared vocabulary"
    return f"Spearman's rank correlation is {correlation}{only * (_comparable(rows) != [*rows])}."


def _draw(comparison: Comparison, rows: Sequence[Row], canvas: Canvas, title: str) -> None:
    series = Series(comparison)
    legend = series.legend(rows)
    if not all(row.shares_vocabulary for row in rows):
        legend.append(key("another vocabulary", marker="o", color=GREY, markerfacecolor="white"))
    if any(row.name == comparison.dev_choice for row in rows):
        legend.append(key("picked on dev", **RING | {"markersize": 9}))
    axes = canvas.start(title, legend)
    axes.set(xlabel="Test perplexity without OOVs (log scale)", ylabel="Test WER (%)")
    infinity = _set_perplexity_axis(axes, [row.perplexity_without_oov for row in rows])

    first_pass = percent(comparison.first_pass_wer)
    places = [min(row.perplexity_without_oov, infinity) for row in rows]
    lows, highs = interval_ends(rows, percent(comparison.base.wer))
    axes.vlines(places, lows, highs, list(map(series.colour, rows)), linewidth=1, alpha=0.45)
    for row, place in zip(rows, places, strict=True):
        hollow = {"markerfacecolor": "white"}
        edge = {"markeredgecolor": "white", "markeredgewidth": 0.4, "markersize": 6.5}
        look = series.look(row) | (edge if row.shares_vocabulary else hollow)
        axes.plot(place, percent(row.wer), **look)
        if row.name == comparison.dev_choice:
            axes.plot(place, percent(row.wer), zorder=3, **RING)

    # The first pass and the oracle come in only where that does not squash the models.
    levels = {"first pass": first_pass, "oracle": percent(comparison.oracle_wer)}
    if comparison.bonus_only.errors != comparison.first_pass.errors:
        levels[comparison.bonus_only.name] = percent(comparison.bonus_only.wer)
    low, high = min(lows), max(highs)
    near = [at for at in levels.values() if max(low - at, at - high) <= (high - low) / 2]
    low, high = min([low, *near]), max([high, *near])
    room = 0.07 * (high - low) or 1
    axes.set_ylim(low - room, high + 2.5 * room)
    for label, level in levels.items():
        mark_level(axes, level, label)
    if correlation := _correlation(rows):
        text = f"rank correlation {correlation}"
        axes.text(0.02, 0.99, text, transform=axes.transAxes, va="top", size=8.5)


def _set_perplexity_axis(axes: Axes, values: Sequence[float]) -> float:
    """Returns the place that stands for infinity, beyond a break in the axis."""
    finite = [value for value in values if math.isfinite(value)]
    low, high = min(finite, default=1), max(finite, default=1)
    step: float = max(high / low, 1.2) ** 0.06
    axes.set_xscale("log")
    axes.set_xlim(low / step, high * step)
    label_logarithmic(axes.xaxis)
    if len(finite) == len(values):
        return math.inf
    infinity, label = high * step**3, axes.xaxis.get_major_formatter()
    ticks = [tick for tick in axes.get_xticks() if finite and low / step <= tick <= high * step]
    axes.set_xticks([*ticks, infinity], [*map(label, ticks), "\u221e"])
    axes.set_xlim(low / step, infinity * step)
    place, gap = axes.get_xaxis_transform(), {"color": "white", "pad": 0}
    axes.text(high * step**2, 0, "//", transform=place, ha="center", va="center", c=GREY, bbox=gap)
    return infinity
