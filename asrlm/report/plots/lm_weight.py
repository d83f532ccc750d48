"""How much the weight of the language model matters, and whether dev's choice suits test."""

from collections.abc import Iterator

import numpy as np

from asrlm.report.comparison import Comparison
from asrlm.report.plots.canvas import Canvas, Plot, mark_level, percent
from asrlm.report.plots.series import Series, key

CAPTIONS = {
    "dev": "The first LM weight varies while the other weights stay as tuned, so weight 0 need not "
    "give the first pass. A dot marks the tuned weight, which best fits the dev set and "
    "can lie beside the lowest point.",
    "test": "The same weights on the test set. These curves are drawn after the fact, and no "
    "weight is chosen from them.",
}


def weight_plots(comparison: Comparison, canvas: Canvas) -> Iterator[Plot]:
    series = Series(comparison)
    legend = [key(row.name, color=series.colour(row), linestyle="-") for row in series.leaders]
    for name, caption in CAPTIONS.items():
        on_dev = name == "dev"
        axes = canvas.start(f"{name.title()} WER against LM weight", legend)
        axes.set(xlabel="LM weight", ylabel=f"{name.title()} WER (%)")
        tuned, lowest = [], []
        for row in series.leaders:
            curve = 100 * np.array(row.curve.dev_wer if on_dev else row.curve.test_wer)
            tuned.append(percent(row.dev_wer if on_dev else row.wer))
            lowest.append(curve.min())
            colour, weight = series.colour(row), row.weights.lm_weights[0]
            axes.plot(row.curve.lm_weights, curve, color=colour)
            axes.plot(weight, tuned[-1], "o", color=colour, markeredgecolor="white", zorder=3)

        # Curves climb steeply at high weights; what matters is the part near the first pass.
        baseline = comparison.first_pass
        first_pass = percent(baseline.dev_wer if on_dev else baseline.wer)
        low, high = min(first_pass, *lowest, *tuned), max(first_pass, *tuned)
        room = 0.08 * (high - low) or 1
        axes.set_ylim(low - room, high + 2 * room)
        mark_level(axes, first_pass, "first pass")
        yield canvas.finish(f"lm-weight-{name}", caption + series.selection)
