"""`report.html`: one page that needs no other file. The template escapes every value."""

import base64
from collections.abc import Mapping

from jinja2 import Environment, PackageLoader, StrictUndefined

from asrlm.core.display import printable
from asrlm.report.by_count import BY_COUNT, count_tables, format_bits
from asrlm.report.changes import fixed_and_broken
from asrlm.report.columns import comparison_table, format_p
from asrlm.report.comparison import Comparison, Results, legend, ties
from asrlm.report.plots.canvas import Plot
from asrlm.report.table import format_rate

MAIN_COLUMNS = ("model", "PPL\nno OOV", "test\nWER", "p")  # what a phone shows at first


def results_page(results: Results, plots: Mapping[str, Mapping[str, list[Plot]]]) -> str:
    """`plots` holds each condition's plots, by topic."""
    environment = Environment(
        loader=PackageLoader("asrlm.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(rate=format_rate, p=format_p, printable=printable, url=_data_url)
    environment.filters.update(bits=format_bits, ties=ties)
    conditions = [
        {"name": name, "plots": plots[name], **_describe(comparison)}
        for name, comparison in results.conditions.items()
    ]
    template = environment.get_template("report.html")
    return template.render(
        results=results, conditions=conditions, main_columns=MAIN_COLUMNS, by_count=BY_COUNT
    )


def _describe(comparison: Comparison) -> dict[str, object]:
    fixed, broken = fixed_and_broken(comparison.first_pass.aligned, comparison.choice.aligned)
    return {
        "comparison": comparison,
        "table": comparison_table(comparison),
        "by_count": count_tables(comparison),
        "legend": legend(comparison),
        "fixed": fixed,
        "broken": broken,
    }


def _data_url(plot: Plot) -> str:
    """As an image, a plot keeps its ids and styles to itself."""
    return f"data:image/svg+xml;base64,{base64.b64encode(plot.svg.encode()).decode()}"
