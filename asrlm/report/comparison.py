"""A recipe's comparisons, each with its table and the sentences under it, as text or Markdown."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from asrlm.metrics.significance import TOO_FEW, corrected_for
from asrlm.report.rows import Row, System
from asrlm.report.table import Table, escape_markdown, printable
from asrlm.search.tuning.folds import ON_DEV, ON_ITSELF

OTHER_VOCABULARY = "\u2020"
TEXT_WIDTH = 100


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """All models on one pair of dev and test sets."""

    first_pass_wer: float | None
    oracle_wer: float | None
    rows: Sequence[Row]
    first_pass: System
    oracle: System
    dev_choice: str  # the row with the fewest dev errors
    indistinguishable: Sequence[str]  # from that row, on the test set
    resampled: str  # "speakers" or "utterances"
    tuning: str = ON_DEV  # or how it went for a test set that shares utterances with dev
    sentences_left_out: int = 0  # of the training texts, since they hold references
    signature: str = ""  # how the test errors were counted
    is_scored_as_usual: bool = field(default=True, repr=False)

    @property
    def choice(self) -> Row:
        return next(row for row in self.rows if row.name == self.dev_choice)

    def __str__(self) -> str:
        table = comparison_table(self).as_text()
        return "\n\n".join([table, wrap(verdict(self)), wrap(legend(self))])


def comparison_table(comparison: Comparison) -> Table:
    rows, first_pass, oracle = comparison.rows, comparison.first_pass, comparison.oracle
    columns = list(dict.fromkeys(name for row in rows for name in row.weights.column_weights))
    of_model = ["PPL\nno OOV", "PPL", "bits/\nchar", "OOV\n%", "LM\nweight"]
    of_model += [*(f"{name}\nweight" for name in columns), "word\nbonus", "OOV\npenalty"]
    of_errors = ["dev\nWER", "test\nWER", "S", "D", "I", "change,\n95% interval", "p"]
    blank = [""] * len(of_model)
    cells = [[first_pass.name, *blank, *_error_cells(first_pass), "", ""]]
    for row in rows:
        test = _interval(row), format_p(row.p_value)
        cells.append([row.name, *_model_cells(row, columns), *_error_cells(row), *test])
    cells.append([oracle.name, *blank, *_error_cells(oracle), _interval(oracle), ""])
    return Table(["model", *of_model, *of_errors], cells)


def verdict(comparison: Comparison) -> str:
    choice = comparison.choice
    before, after = format_rate(comparison.first_pass_wer), format_rate(choice.wer)
    sentence = f"Dev picks {choice.name}, which takes test WER from {before}% to {after}%"
    if choice.gap_closed and choice.gap_closed > 0 and choice.change < 0:
        sentence += f", {choice.gap_closed:.0%} of the way to the oracle"
    if tied := comparison.indistinguishable:
        sentence += f"; on test it cannot be told apart from {_listing(tied)}"
    elif len(comparison.rows) > 1:
        sentence += "; on test every other model differs from it"
    correction = corrected_for(len(comparison.rows) - 1)
    return f"{sentence}{correction and ','}{correction}."


def legend(comparison: Comparison) -> str:
    correction = corrected_for(len(comparison.rows))
    text = (
        "PPL is the perplexity of the test references, and WER is in percent. "
        f"{_tuning(comparison)} Interval and p are against the first pass, by a sign-flip test "
        f"over {comparison.resampled}{correction and '; p alone is'}{correction}."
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


def _model_cells(row: Row, columns: list[str]) -> list[str]:
    mark, weights = "" if row.shares_vocabulary else OTHER_VOCABULARY, row.weights
    others = [weights.column_weights.get(name, 0) for name in columns]
    return [
        *(_perplexity(value, mark) for value in (row.perplexity_without_oov, row.perplexity)),
        "-" if math.isnan(row.bits_per_character) else f"{row.bits_per_character:.3f}",
        format_rate(row.oov_rate),
        " ".join(map(_weight, weights.lm_weights)),
        *map(_weight, [*others, weights.word_bonus, weights.oov_penalty]),
    ]


def _error_cells(system: System) -> list[str]:
    counts = (system.substitutions, system.deletions, system.insertions)
    return [format_rate(system.dev_wer), format_rate(system.wer), *map(str, counts)]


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
class Results:
    """A recipe's comparisons, and what is needed to repeat them."""

    title: str
    note: str  # shown wherever the numbers are
    conditions: Mapping[str, Comparison]
    provenance: Mapping[str, Any]  # version, settings, seed and input checksums

    def __str__(self) -> str:
        parts = [wrap(text) for text in (self.title, self.note) if text]
        for name, comparison in self.conditions.items():
            if len(self.conditions) > 1:
                parts.append(f"Condition: {printable(name)}")
            parts.append(str(comparison))
        return "\n\n".join(parts)


def results_markdown(results: Results) -> str:
    parts = [f"# {escape_markdown(results.title or 'Comparison')}", escape_markdown(results.note)]
    for name, comparison in results.conditions.items():
        if len(results.conditions) > 1:
            parts.append(f"## {escape_markdown(name)}")
        parts.append(comparison_table(comparison).as_markdown())
        parts += [escape_markdown(verdict(comparison)), escape_markdown(legend(comparison))]
    return "\n\n".join(filter(None, parts)) + "\n"
