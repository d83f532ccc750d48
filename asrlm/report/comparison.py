"""A recipe's comparisons, each with its table and the sentences under it, as text or Markdown."""

import math
import textwrap
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from asrlm.core.display import Figure, Result
from asrlm.metrics.confidence import Confidence
from asrlm.metrics.significance import TOO_FEW, corrected_for
from asrlm.report.rows import BonusOnly, Row, Spread, System
from asrlm.report.table import Table, escape_markdown, printable
from asrlm.search.respelling.terms import DEFAULTS as RESPELLING
from asrlm.search.tuning.folds import ON_DEV, ON_ITSELF

OTHER_VOCABULARY = "\u2020"
TEXT_WIDTH = 100
MEAN_PPL, MEAN_WER = "PPL no OOV,\nmean \u00b1 sd", "test WER,\nmean \u00b1 sd"
MODEL_COLUMNS = ("model", "PPL\nno OOV", MEAN_PPL, "PPL", "bits/\nchar", "OOV\n%", "LM\nweight")
HOT_WORD_COLUMNS = ("listed\nWER", "unlisted\nWER", "WER,\nno list", "WER, wrong\nlists")
ERROR_COLUMNS = (
    *("word\nbonus", "OOV\npenalty", "dev\nWER", "test\nWER", MEAN_WER, "S", "D", "I"),
    *HOT_WORD_COLUMNS,
    *("change,\n95% interval", "p"),
)
# What a narrow terminal does without, first to last.
MINOR_COLUMNS = (
    *("OOV\npenalty", "PPL", "I", "D", "S", "word\nbonus", "OOV\n%", MEAN_PPL, "LM\nweight"),
    "bits/\nchar",
)


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    """All models on one pair of dev and test sets."""

    first_pass_wer: float | None
    oracle_wer: float | None
    rows: Sequence[Row]
    first_pass: System
    bonus_only: BonusOnly
    oracle: System
    baseline: str  # the name of what each `change` and `p_value` is against
    dev_choice: str  # the row with the fewest dev errors
    indistinguishable: Sequence[str]  # from that row, on the test set
    resampled: str  # "speakers" or "utterances"
    tuning: str = ON_DEV  # or how it went for a test set that shares utterances with dev
    sentences_left_out: int = 0  # of the training texts, since they hold references
    signature: str = ""  # how the test errors were counted
    confidence: Confidence | None = None  # of the test words of `dev_choice`
    is_scored_as_usual: bool = field(default=True, repr=False)

    @property
    def choice(self) -> Row:
        return next(row for row in self.rows if row.name == self.dev_choice)

    @property
    def systems(self) -> list[System]:
        """In the order of the table."""
        return [self.first_pass, self.bonus_only, *self.rows, self.oracle]

    @property
    def base(self) -> System:
        return next(s for s in (*self.rows, *self.systems) if s.name == self.baseline)

    @property
    def against(self) -> str:
        return "the first pass" if self.base is self.first_pass else self.baseline

    def _parts(self) -> list[str | Figure]:
        return [comparison_table(self), wrap(verdict(self)), wrap(legend(self))]

    def _summary(self) -> str:
        before, after = format_rate(self.first_pass_wer), format_rate(self.choice.wer)
        return f"{len(self.rows)} row(s); WER {before}% to {after}% with {self.dev_choice}"


def comparison_table(comparison: Comparison, only: Container[str] | None = None) -> Table:
    """With all columns that apply, or `only` those."""
    columns = dict.fromkeys(name for row in comparison.rows for name in row.weights.column_weights)
    columns = {name: None for name in columns if name not in RESPELLING}  # the JSON has those
    lines = [_cells(system, comparison, columns) for system in comparison.systems]
    of_weights = [f"{name}\nweight" for name in columns]
    headers = [*MODEL_COLUMNS, *of_weights, *ERROR_COLUMNS]
    headers = [h for h in headers if any(h in line for line in lines) and h in (only or headers)]
    optional = [headers.index(h) for h in (*MINOR_COLUMNS, *of_weights) if h in headers]
    cells = [[line.get(header, "") for header in headers] for line in lines]
    return Table(headers, cells, optional_columns=optional)


def _cells(system: System, comparison: Comparison, columns: Iterable[str]) -> dict[str, str]:
    counts = map(str, (system.substitutions, system.deletions, system.insertions))
    cells = {
        "model": system.name,
        "dev\nWER": format_rate(system.dev_wer),
        "test\nWER": format_rate(system.wer),
        **dict(zip("SDI", counts, strict=True)),
        "change,\n95% interval": _interval(system),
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


def verdict(comparison: Comparison) -> str:
    choice = comparison.choice
    before, after = format_rate(comparison.first_pass_wer), format_rate(choice.wer)
    sentence = f"Dev picks {choice.name}, which takes test WER from {before}% to {after}%"
    if choice.gap_closed and choice.gap_closed > 0 and choice.errors < comparison.first_pass.errors:
        sentence += f", {choice.gap_closed:.0%} of the way to the oracle"
    if tied := comparison.indistinguishable:
        sentence += f"; on test it cannot be told apart from {_listing(tied)}"
    elif len(comparison.rows) > 1:
        sentence += "; on test every other model differs from it"
    correction = corrected_for(len(comparison.rows) - 1)
    return f"{sentence}{correction and ','}{correction}."


def legend(comparison: Comparison) -> str:
    correction = corrected_for(sum(row is not comparison.base for row in comparison.rows))
    text = (
        "PPL is the perplexity of the test references, and WER is in percent. "
        f"{_tuning(comparison)} Bonus only is tuned with no model. "
        f"Interval and p are against {comparison.against}, by a sign-flip test "
        f"over {comparison.resampled}{correction and '; p alone is'}{correction}."
    )
    if sizes := sorted({len(row.repeats.wer.values) for row in comparison.rows if row.repeats}):
        text += (
            f" Mean and standard deviation are over {' or '.join(map(str, sizes))} random samples "
            "of the training text; the other columns are of the first."
        )
    if comparison.choice.controls:
        text += (
            " Listed words are the hot words. Wrong lists are other utterances', without the "
            "phrases that were spoken."
        )
    if count := comparison.sentences_left_out:
        text += f" Sentences that match references were left out of training: {count:,}."
    if comparison.oracle.change_interval is None:
        text += f" {TOO_FEW}"
    if not all(row.shares_vocabulary for row in comparison.rows):
        text += f" {OTHER_VOCABULARY} Another vocabulary, so compare by bits per character."
    for row in comparison.rows:
        if row.why_no_perplexity:
            text += f" {row.name} has no perplexity: {row.why_no_perplexity}."
            text += " Dev passes it over." * (row.is_improper and row is not comparison.choice)
    if not comparison.is_scored_as_usual:
        text += f" Signature: {comparison.signature}"
    return text


def format_rate(rate: float | None) -> str:
    return "-" if rate is None else f"{100 * rate:.2f}"


def format_p(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def _tuning(comparison: Comparison) -> str:
    if comparison.tuning == ON_DEV:
        return "Weights are tuned on dev."
    if comparison.tuning == ON_ITSELF:
        return f"Dev is a single utterance of the test set, so that one is {ON_ITSELF}."
    return (
        f"Dev and test share utterances, so test WER is {comparison.tuning}; "
        "the weights shown and dev WER are those of all of dev."
    )


def _perplexity(value: float, mark: str) -> str:
    if math.isnan(value):
        return "-"
    return mark + (f"{value:.1f}" if value < 1e6 else f"{value:.1e}")


def _weight(value: float) -> str:
    if 0 < abs(value) < 0.01:
        return f"{value:.3g}"
    return f"{value:.3f}" if abs(value) < 1 else f"{value:.2f}"


def _interval(system: System) -> str:
    if system.change_interval is None:
        return "-"
    low, high = system.change_interval
    return f"{100 * low:+.2f} to {100 * high:+.2f}"


def _listing(names: Iterable[str]) -> str:
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last


def wrap(text: str) -> str:
    return textwrap.fill(printable(" ".join(text.split())), TEXT_WIDTH, break_on_hyphens=False)


@dataclass(frozen=True, kw_only=True)
class Results(Result):
    """A recipe's comparisons, and what is needed to repeat them."""

    title: str
    note: str  # shown wherever the numbers are
    conditions: Mapping[str, Comparison]
    provenance: Mapping[str, Any]  # version, settings, seed and input checksums

    def _parts(self) -> list[str | Figure]:
        parts: list[str | Figure] = [wrap(text) for text in (self.title, self.note) if text]
        for name, comparison in self.conditions.items():
            if len(self.conditions) > 1:
                parts.append(f"Condition: {printable(name)}")
            parts += comparison._parts()
        return parts

    def _summary(self) -> str:
        return ": ".join(filter(None, [self.title, ", ".join(self.conditions)]))


def results_markdown(results: Results) -> str:
    parts = [f"# {escape_markdown(results.title or 'Comparison')}", escape_markdown(results.note)]
    for name, comparison in results.conditions.items():
        if len(results.conditions) > 1:
            parts.append(f"## {escape_markdown(name)}")
        parts.append(comparison_table(comparison).as_markdown())
        parts += [escape_markdown(verdict(comparison)), escape_markdown(legend(comparison))]
    return "\n\n".join(filter(None, parts)) + "\n"
