import math
from dataclasses import fields, replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_pdf import RendererPdf
from matplotlib.figure import Figure

from asrlm.metrics.confidence import Confidence
from asrlm.report.folder import write_report
from asrlm.report.plots import PLOT_NAMES, draw_plots
from asrlm.report.rows import Repeats, Spread, WeightCurve
from tests.report.made_up import comparison, results, row, split

ALWAYS = {"perplexity", "lm-weight-dev", "lm-weight-test", "errors"}
CONFIDENCE = Confidence.of(np.repeat([0.25, 0.91, 0.99], [2, 9, 9]), np.arange(20) % 19 > 0)


@pytest.fixture
def draw(monkeypatch):
    """Gives each plot's name -> (the texts of its SVG, its axes)."""
    figures, save = [], Figure.savefig

    def keep(figure, *arguments, **options):
        if options["format"] == "svg":
            figures.append(figure)
            save(figure, *arguments, **options)

    def draw(rows, note="", condition="", **options):
        topics = draw_plots(comparison(rows, **options), condition=condition, note=note)
        plots = [plot for topic in topics.values() for plot in topic]
        return {p.name: (texts(p.svg), f.axes[0]) for p, f in zip(plots, figures, strict=True)}

    monkeypatch.setattr(Figure, "savefig", keep)
    return draw


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def points(axes):
    return [np.round(line.get_xydata(), 6).tolist() for line in axes.lines]


def test_the_plots_show_the_figures_of_the_rows(draw):
    curve = WeightCurve(lm_weights=(0, 0.5), dev_wer=(0.4, 0.1), test_wer=(0.45, 0.2))
    plots = draw([row("a", 100, 4, curve=curve, dev_wer=0.1, perplexity=999)])
    assert plots.keys() == ALWAYS
    _, axes = plots["perplexity"]
    assert [[100, 20]] in points(axes)
    np.testing.assert_allclose(axes.collections[0].get_segments(), [[[100, 18], [100, 23]]])
    assert points(plots["lm-weight-dev"][1])[:2] == [[[0, 40], [0.5, 10]], [[0.5, 10]]]
    assert points(plots["lm-weight-test"][1])[:2] == [[[0, 45], [0.5, 20]], [[0.5, 20]]]


def test_confidences_are_plotted_against_how_often_they_are_right(draw):
    plots = draw([row("a", 100, 4)], confidence=CONFIDENCE)
    assert points(plots["reliability"][1])[1] == [[0.25, 0.5], [0.95, round(17 / 18, 6)]]
    assert points(plots["errors-found"][1])[2] == [[5, 25], [10, 50], [20, 50]]


def test_bars_stack_each_kind_of_error(draw):
    plots = draw([row("a", 100, 4, deletions=3, insertions=2)])
    bars = [of_kind[2] for of_kind in plots["errors"][1].containers]
    assert [(bar.get_x(), bar.get_width()) for bar in bars] == [(0, 4), (4, 3), (7, 2)]


def test_the_correlation_leaves_out_perplexities_that_do_not_compare(draw):
    # Ranks 1 2 3 4 against 1 3 2 4: 1 - 6 * 2 / (4 * 15) = 0.8.
    rows = [row(f"m{p}", p, errors) for p, errors in ((10, 1), (11, 3), (12, 2), (13, 4))]
    rows += [row("zeros", math.inf, 0), row("foreign", 5, 9, shares_vocabulary=False)]
    shown, axes = draw(rows)["perplexity"]
    assert {"rank correlation 0.80 over 4 models", "\u221e", "another vocabulary"} <= set(shown)
    assert [[round(axes.get_xticks()[-1], 6), 0]] in points(axes)


def test_a_model_with_no_perplexity_is_left_out_of_that_plot(draw):
    shown, _ = draw([row("masked", math.nan, 1), row("n-gram", 10, 2)])["perplexity"]
    assert "n-gram" in shown and not {"masked", "\u221e"} & set(shown)


def test_with_no_perplexity_at_all_the_other_plots_remain(draw):
    assert draw([row("masked", math.nan, 1)]).keys() == ALWAYS - {"perplexity"}


def test_models_are_chosen_for_a_plot_on_dev(draw):
    rows = [
        row("katz, better on dev", 10, 8, smoothing="katz", dev_wer=0.1),
        row("katz, better on test", 10, 2, smoothing="katz", dev_wer=0.2),
    ]
    shown, _ = draw(rows)["lm-weight-test"]
    assert "katz, better on dev" in shown and "katz, better on test" not in shown


def test_amounts_of_text_give_a_line_for_each_method(draw):
    rows = [
        row(
            f"{method} {words}",
            scale / words,
            errors,
            smoothing=method,
            order=3,
            training_words=words,
        )
        for words, errors in ((1000, 2), (10, 8), (100, 4))
        for method, scale in (("katz", 5000), ("mle", math.inf))
    ]
    plots = draw([*rows, row("given", 7, 5)])
    assert points(plots["text-size-wer"][1])[:2] == [[[10, 40], [100, 20], [1000, 10]]] * 2
    assert points(plots["text-size-perplexity"][1]) == [[[10, 500], [100, 50], [1000, 5]]]


def test_repeats_stand_at_their_mean_with_a_bar(draw):
    repeats = Repeats(**{field.name: Spread.of([0.1, 0.2, 0.3]) for field in fields(Repeats)})
    _, axes = draw([row("a", 10, 2, training_words=100, repeats=repeats)])["text-size-wer"]
    assert points(axes)[0] == [[100, 20]]
    np.testing.assert_allclose(axes.collections[0].get_segments(), [[[100, 10], [100, 30]]])


def test_bars_by_count_are_against_the_best_model_and_the_first_pass(draw):
    plots = draw([row("worse", 20, 2, **split(0.5)), row("best", 10, 1, **split())])
    assert [bar.get_height() for bar in plots["by-count-bits"][1].patches] == [0.5] * 4
    assert [bar.get_height() for bar in plots["by-count-errors"][1].patches] == [1, 0, -1, -2] * 2


def test_a_pdf_has_the_note_but_no_title(monkeypatch):
    drawn = []
    monkeypatch.setattr(RendererPdf, "draw_text", lambda *given, **_: drawn.append(given[4]))
    topics = draw_plots(comparison([row("a", math.nan, 1)]), condition="", note="Synthetic.")
    plots = [plot for topic in topics.values() for plot in topic]
    assert all(plot.pdf.startswith(b"%PDF") and plot.title not in drawn for plot in plots)
    assert drawn.count("Synthetic.") == len(plots) == 3


def test_each_of_many_plots_has_the_note_and_keeps_its_text_inside(draw):
    name = "a model with a very long name, " * 4
    rows = [
        row(
            f"{name}{n}",
            100 * 1.1**n,
            n % 15,
            order=n % 12 + 1,
            training_words=1000 * (n + 1),
            **split(n),
        )
        for n in range(90)
    ]
    pruned = {"pruned_from": rows[0].name, "pruned_by": "count"}
    rows[0] = replace(rows[0], ngrams=10**6)
    rows += [row(f"pruned {n}", 200, 5, ngrams=10**n, **pruned) for n in (3, 4)]
    plots = draw(rows, note="Synthetic speech. " * 9, condition="noisy", confidence=CONFIDENCE)
    assert plots.keys() == set(PLOT_NAMES)
    for shown, axes in plots.values():
        assert " ".join(shown).count("Synthetic speech.") == 9
        assert any(text.endswith("noisy") for text in shown)
        inner, (width, height) = axes.figure.get_tightbbox(), axes.figure.get_size_inches()
        assert min(inner.x0, inner.y0, width - inner.x1, height - inner.y1) >= 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("perplexity", [math.inf, 1, 1e200])
def test_a_lone_row_with_no_errors_and_no_change_is_drawn(perplexity, draw):
    lone = row("a", perplexity, 0, change_interval=(0, 0), training_words=5)
    plots = draw([lone], first_pass_errors=0)
    assert plots.keys() >= ALWAYS
    assert all(np.isfinite(axes.axis()).all() for _, axes in plots.values())


@pytest.mark.filterwarnings("error")
def test_names_stay_text(draw):
    names = [r"$\frac{1}$", "<b>&amp;", "_first", "\u8bed\u8a00\u6a21\u578b", "bell\a"]
    plots = draw([row(name, 10, 1) for name in names], note="From $5 to $6")
    for shown, _ in plots.values():
        assert {*names[:-1], r"bell\x07", "From $5 to $6"} <= set(shown)


def test_the_same_results_give_the_same_bytes_whatever_came_before(tmp_path):
    plain = results({"test": comparison([row("a", 10, 1)])})
    write_report(tmp_path / "new", plain)
    write_report(
        tmp_path / "other", results({"test": comparison([row("b", 9, 2, training_words=5)])})
    )
    with matplotlib.rc_context({"font.size": 20, "text.usetex": True}):
        write_report(tmp_path / "used", plain)
    new, used = (
        {path.name: path.read_bytes() for path in (tmp_path / folder).rglob("*.*")}
        for folder in ("new", "used")
    )
    assert new.keys() == {
        "report.html",
        *(f"{n}.{kind}" for n in ALWAYS for kind in ("svg", "pdf")),
    }
    assert new == used
