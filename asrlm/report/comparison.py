"""A recipe's comparisons, each with its table and the sentences under it, as text or Markdown."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from asrlm.core.display import Figure, Result, printable, wrap
from asrlm.formats.files.structured import plain
from asrlm.metrics.confidence import Confidence
from asrlm.metrics.significance import TOO_FEW, corrected_for
from asrlm.report.columns import OTHER_VOCABULARY, comparison_table
from asrlm.report.rows import BonusOnly, Row, System
from asrlm.report.table import escape_markdown, format_rate
from asrlm.search.tuning.folds import ON_DEV, ON_ITSELF

FORMAT_VERSION = 1  # of `results.json`
MOST_NAMES = 5  # in a sentence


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


def verdict(comparison: Comparison) -> str:
    choice = comparison.choice
    before, after = format_rate(comparison.first_pass_wer), format_rate(choice.wer)
    sentence = f"Dev picks {choice.name}, which takes test WER from {before}% to {after}%"
    if choice.gap_closed and choice.gap_closed > 0 and choice.errors < comparison.first_pass.errors:
        sentence += f", {choice.gap_closed:.0%} of the way to the oracle"
    return f"{sentence}; on test {ties(comparison)}." if comparison.rows[1:] else f"{sentence}."


def ties(comparison: Comparison) -> str:
    """Which of the other rows differ from dev's choice."""
    tied, rivals = comparison.indistinguishable, len(comparison.rows) - 1
    others = [r.name for r in comparison.rows if r is not comparison.choice and r.name not in tied]
    if len(tied) > MOST_NAMES:
        count = len(tied) if others else "any"
        clause = f"it cannot be told apart from {count} of the {rivals} other models"
        if 0 < len(others) <= MOST_NAMES:
            clause += f", and differs from {_listing(others)}"
    elif tied:
        clause = f"it cannot be told apart from {_listing(tied)}"
    else:
        clause = "every other model differs from it"
    correction = corrected_for(rivals)
    return f"{clause}{correction and ','}{correction}"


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
        if row.unit != "word":
            unit = "character" if row.unit == "char" else row.unit
            text += f" The PPL of {row.name} is for each {unit}."
        if row.why_no_perplexity:
            text += f" {row.name} has no perplexity: {row.why_no_perplexity}."
            text += " Dev passes it over." * (row.is_improper and row is not comparison.choice)
    if not comparison.is_scored_as_usual:
        text += f" Signature: {comparison.signature}"
    return text


def _tuning(comparison: Comparison) -> str:
    if comparison.tuning == ON_DEV:
        return "Weights are tuned on dev."
    if comparison.tuning == ON_ITSELF:
        return f"Dev is a single utterance of the test set, so that one is {ON_ITSELF}."
    return (
        f"Dev and test share utterances, so test WER is {comparison.tuning}; "
        "the weights shown and dev WER are those of all of dev."
    )


def _listing(names: Iterable[str]) -> str:
    *most, last = names
    return f"{', '.join(most)} and {last}" if most else last


@dataclass(frozen=True, kw_only=True)
class Results(Result):
    """A recipe's comparisons, and what is needed to repeat them."""

    title: str
    note: str  # shown wherever the numbers are
    conditions: Mapping[str, Comparison]
    provenance: Mapping[str, Any]  # version, settings, seed and input checksums

    def record(self) -> dict[str, Any]:
        """The keys of a lone condition stand at the top."""
        document: dict[str, Any] = {"format_version": FORMAT_VERSION, **plain(self)}
        if len(self.conditions) == 1:
            document.update(*document.pop("conditions").values())
        return document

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
    title, note = (escape_markdown(" ".join(t.split())) for t in (results.title, results.note))
    parts = [f"# {title or 'Comparison'}", note]
    for name, comparison in results.conditions.items():
        if len(results.conditions) > 1:
            parts.append(f"## {escape_markdown(name)}")
        parts.append(comparison_table(comparison).as_markdown())
        parts += [escape_markdown(verdict(comparison)), escape_markdown(legend(comparison))]
    return "\n\n".join(filter(None, parts)) + "\n"
