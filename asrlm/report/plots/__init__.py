"""The plots of a comparison, as SVG and PDF."""

import warnings
from collections.abc import Callable, Iterator

import matplotlib.style

from asrlm.report.by_count import BY_COUNT
from asrlm.report.comparison import Comparison
from asrlm.report.plots.by_count import count_plots
from asrlm.report.plots.canvas import STYLE, Canvas, Plot
from asrlm.report.plots.confidence import confidence_plots
from asrlm.report.plots.errors import error_plots
from asrlm.report.plots.lm_weight import weight_plots
from asrlm.report.plots.perplexity import perplexity_plots
from asrlm.report.plots.sizes import model_size_plots, text_size_plots

TOPICS: dict[str, Callable[[Comparison, Canvas], Iterator[Plot]]] = {
    "Amount of training text": text_size_plots,
    "Size of the model": model_size_plots,
    "Perplexity and WER": perplexity_plots,
    BY_COUNT: count_plots,
    "The language model's weight": weight_plots,
    "Kinds of error": error_plots,
    "Confidence": confidence_plots,
}
PLOT_NAMES = (
    *("reliability", "errors-found"),
    *("text-size-wer", "text-size-perplexity", "perplexity", "perplexity-detail"),
    *("model-size-wer", "model-size-perplexity"),
    *("lm-weight-dev", "lm-weight-test", "errors", "by-count-bits", "by-count-errors"),
)


def draw_plots(comparison: Comparison, *, condition: str, note: str) -> dict[str, list[Plot]]:
    """By topic. Each plot states the condition and the note, since it may be shown alone."""
    canvas = Canvas(condition, note)
    with matplotlib.style.context(STYLE, after_reset=True), warnings.catch_warnings():
        # In SVG the viewer's fonts draw the text. In PDF, a letter that the font lacks is a box.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        drawn = {topic: list(draw(comparison, canvas)) for topic, draw in TOPICS.items()}
    return {topic: plots for topic, plots in drawn.items() if plots}
