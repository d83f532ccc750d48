"""The table of a comparison: its columns, and how each figure is shown."""

import math
from collections.abc import Callable, Container, Iterable
from typing import TYPE_CHECKING

from asrlm.report.rows import BonusOnly, Row, Spread, System
from asrlm.report.table import Table, format_interval, format_rate
from asrlm.search.respelling.terms import DEFAULTS as RESPELLING

if TYPE_CHECKING:
    from asrlm.report.comparison import Comparison

OTHER_VOCABULARY = "\u2020"
MEAN_PPL, MEAN_WER = "PPL no OOV,\nmean \u00b1 sd", "test WER,\nmean \u00b1 sd"
MODEL_COLUMNS = ("model", "PPL\nno OOV", MEAN_PPL, "PPL", "bits/\nchar", "OOV\n%", "LM\nweight")
HOT_WORD_COLUMNS = ("listed\nWER", "unlisted\nWER", "WER,\nno list", "WER, wrong\nlists")
ERROR_COLUMNS = (
    *("word\nbonus", "OOV\npenalty", "dev\nWER", "test\nWER", MEAN_WER, "S", "D", "I"),
    *HOT_WORD_COLUMNS,
    *("change,\n95% interval", "p"),
)
# What a narrow terminal does without, first to last. The other terms' weights go between the two.
MINOR_COLUMNS = ("OOV\npenalty", "PPL", "I", "D", "S", "word\nbonus", "OOV\n%", MEAN_PPL)
LAST_TO_GO = ("LM\nweight", "bits/\nchar")


def comparison_table(comparison: "Comparison", only: Container[str] | None = None) -> Table:
    """With all columns that apply, or `only` those."""
    columns = dict.fromkeys(name for row in comparison.rows for name in row.weights.column_weights)
    columns = {name: None for name in columns if name not in RESPELLING}  # the JSON has those
    lines = [_cells(system, comparison, columns) for system in comparison.systems]
    of_weights = [f"{name}\nweight" for name in columns]
    headers = [*MODEL_COLUMNS, *of_weights, *ERROR_COLUMNS]
    headers = [h for h in headers if any(h in line for line in lines) and h in (only or headers)]
    optional = [
        headers.index(h) for h in (*MINOR_COLUMNS, *of_weights, *LAST_TO_GO) if h in headers
    ]
    cells = [[line.get(header, "") for header in headers] for line in lines]
    return Table(headers, cells, optional_columns=optional)


def _cells(system: System, comparison: "Comparison", columns: Iterable[str]) -> dict[str, str]:
    counts = map(str, (system.substitutions, system.deletions, system.insertions))
    cells = {
        "model": system.name,
        "dev\nWER": format_rate(system.dev_wer),
        "test\nWER": format_rate(system.wer),
        **dict(zip("SDI", counts, strict=True)),
        "change,\n95% interval": format_interval(system.change_interval, "+.2f"),
    }
    if system.listed and system.unlisted:
        rates = [system.listed.wer, system.unlisted.wer]
        rates += vars(system.controls).values() if system.controls else ()
        cells |= zip(HOT_WORD_COLUMNS, map(format_rate, rates), strict=False)
    if isinstance(system, Row | BonusOnly):
        weights = system.weights
        cells |= {
            f"{name}\nweight": _weight(weights.column_weights.get(name, 0)) for name in columns
        }
        cells["word\nbonus"] = _weight(weights.word_bonus)
    if isinstance(system, Row):
        cells |= _row_cells(system)
    if system is comparison.base:
        is_default = system is comparison.first_pass
        cells |= {"change,\n95% interval": "" if is_default else "baseline", "p": ""}
    return cells


def _row_cells(row: Row) -> dict[str, str]:
    mark = "" if row.shares_vocabulary else OTHER_VOCABULARY
    cells = {
        "PPL\nno OOV": _perplexity(row.perplexity_without_oov, mark),
        "PPL": _perplexity(row.perplexity, mark),
        "bits/\nchar": "-"
        if math.isnan(row.bits_per_character)
        else f"{row.bits_per_character:.3f}",
        "OOV\n%": format_rate(row.oov_rate),
        "LM\nweight": " ".join(map(_weight, row.weights.lm_weights)),
        "OOV\npenalty": _weight(row.weights.oov_penalty),
        "p": format_p(row.p_value),
    }
    if row.repeats:
        cells[MEAN_PPL] = _spread(row.repeats.perplexity_without_oov, lambda v: _perplexity(v, ""))
        cells[MEAN_WER] = _spread(row.repeats.wer, format_rate)
    return cells


def _spread(spread: Spread, show: Callable[[float], str]) -> str:
    deviation = f" \u00b1 {show(spread.standard_deviation)}" * math.isfinite(spread.mean)
    return show(spread.mean) + deviation


def format_p(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _perplexity(value: float, mark: str) -> str:
    if math.isnan(value):
        return "-"
    return mark + (f"{value:.1f}" if value < 1e6 else f"{value:.1e}")


def _weight(value: float) -> str:
    if 0 < abs(value) < 0.01:
        return f"{value:.3g}"
    return f"{value:.3f}" if abs(value) < 1 else f"{value:.2f}"
