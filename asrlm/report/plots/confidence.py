"""Whether the confidences of dev's choice can be believed, and how well they find its errors."""

from collections.abc import Iterator

import numpy as np

from asrlm.report.comparison import Comparison
from asrlm.report.plots.canvas import GREY, Canvas, Plot
from asrlm.report.plots.series import COLOURS, key

CHECKED = np.array([0.05, 0.1, 0.2])  # the shares of the words that get a label
FEW_WORDS = 10  # a bin with fewer is drawn hollow


def confidence_plots(comparison: Comparison, canvas: Canvas) -> Iterator[Plot]:
    if (confidence := comparison.confidence) is None:
        return
    colour, name = COLOURS[0], comparison.dev_choice
    line = key(name, color=colour, linestyle="-")

    axes = canvas.start("Reliability of confidences", [line])
    axes.set(xlabel="Confidence", ylabel="Share of the words that are right")
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle="--")
    bins = confidence.bins()
    words, stated, right = (sums[bins.words > 0] for sums in bins)
    axes.plot(stated / words, right / words, color=colour)
    fills = [colour if count >= FEW_WORDS else "white" for count in words]
    axes.scatter(stated / words, right / words, c=fills, edgecolors=colour, zorder=3)
    caption = (
        "Test words in ten bins, by confidences that were calibrated on dev. On the dashed line, "
        f"they mean what they say. A hollow dot has under {FEW_WORDS} words. "
    )
    yield canvas.finish("reliability", f"{caption}The {confidence}.")

    if confidence.right.all():
        return
    axes = canvas.start("Errors found by checking the least sure words", [line])
    axes.set(xlabel="Words checked (%)", ylabel="Wrong words found (%)")
    axes.plot([0, 100], [0, 100], color=GREY, linewidth=0.8, linestyle="--")
    shares = np.linspace(0, 1, 201)
    axes.plot(100 * shares, 100 * confidence.errors_found(shares), color=colour)
    found = confidence.errors_found(CHECKED)
    axes.plot(100 * CHECKED, 100 * found, "o", color=colour)
    figures = ", ".join(f"{a:.0%} finds {b:.0%}" for a, b in zip(CHECKED, found, strict=True))
    caption = (
        f"Checking the least sure {figures} of the wrong words. The dashed line is for checking "
        "at random. A deleted word has no confidence, and is not counted."
    )
    yield canvas.finish("errors-found", caption)
