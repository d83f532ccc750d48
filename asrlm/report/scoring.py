"""What `asrlm wer` shows, for one system or several."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from asrlm.formats.files.structured import plain
from asrlm.metrics.breakdown import Confusion
from asrlm.metrics.characters import CharacterErrors
from asrlm.metrics.significance import TOO_FEW, Difference, Interval, corrected_for
from asrlm.metrics.wer import AlignedTranscripts, WordErrors, percent
from asrlm.report.table import Table, printable
from asrlm.report.words import alignment_text


@dataclass(frozen=True, kw_only=True)
class SystemScore:
    """A part that was not asked for is None."""

    name: str
    words: WordErrors
    characters: CharacterErrors | None
    has_interval: bool  # whether one was asked for; a single utterance gives none
    interval: Interval | None
    difference: Difference | None  # from the first system, with Holm's correction
    groups: Mapping[str, Mapping[str, WordErrors]]  # under `speaker` and `utterance`
    confusions: Mapping[str, list[Confusion]] | None
    aligned: AlignedTranscripts | None

    def record(self) -> dict[str, Any]:
        record: dict[str, Any] = plain(self.words) | (plain(self.characters) or {})
        if self.words.confidence:
            record["confidence"] = self.words.confidence
        if self.has_interval:
            record["wer_interval"] = self.interval
        if self.difference:
            record |= zip(("change", "change_interval", "p_value"), self.difference, strict=True)
        record |= {f"by_{unit}": groups for unit, groups in self.groups.items()}
        if self.confusions:
            record["confusions"] = self.confusions
        if aligned := self.aligned:
            record["alignments"] = {
                utterance: [word._asdict() for word in aligned.words(index)]
                for index, utterance in enumerate(aligned.utterances)
            }
        return record

    def details(self) -> Iterator[str]:
        if aligned := self.aligned:
            for index, utterance in enumerate(aligned.utterances):
                yield f"{printable(utterance)}\n{alignment_text(aligned.words(index))}"
        for unit, groups in self.groups.items():
            rows = [[name, *_count_cells(errors)] for name, errors in groups.items()]
            yield Table([unit, *_COUNT_HEADERS], rows).as_text() + "\n"
        for kind, confusions in (self.confusions or {}).items():
            rows = [[str(c.count), _pair(c)] for c in confusions]
            yield Table(["count", kind], rows, text_columns=(1,)).as_text() + "\n"

    def summary(self) -> Iterator[str]:
        words = self.words
        yield str(words)
        yield (
            f"SER {percent(words.sentence_error_rate)}: "
            f"{words.sentence_errors:,} of {words.utterances:,} utterances have an error"
        )
        if self.characters:
            yield str(self.characters)
        yield from words.hot_word_lines()
        if words.confidence:
            yield str(words.confidence)
        if self.has_interval:
            ends = " to ".join(map(percent, self.interval or ()))
            yield f"95% interval of the WER: {ends or 'none, from one utterance'}"


@dataclass(frozen=True)
class Scoring:
    systems: Sequence[SystemScore]
    signature: str

    def record(self) -> dict[str, Any]:
        if len(self.systems) == 1:
            return {**self.systems[0].record(), "signature": self.signature}
        systems = [{"name": system.name, **system.record()} for system in self.systems]
        return {"systems": systems, "signature": self.signature}

    def lines(self) -> Iterator[str]:
        for system in self.systems:
            for index, detail in enumerate(system.details()):
                if not index and len(self.systems) > 1:
                    yield f"== {printable(system.name)}"
                yield detail
        yield from self.systems[0].summary() if len(self.systems) == 1 else self._comparison()
        yield f"signature: {self.signature}"

    def _comparison(self) -> Iterator[str]:
        cer = ["CER %"] * bool(self.systems[0].characters)
        cer += ["listed %", "unlisted %"] * bool(self.systems[0].words.listed)
        headers = ["system", *_COUNT_HEADERS, "95% interval", *cer, "change", "95% interval", "p"]
        rows = [
            [
                system.name,
                *_count_cells(system.words),
                _range(system.interval, ".2f"),
                *([_points(system.characters.cer)] if system.characters else []),
                *(_points(e.wer) for e in (system.words.listed, system.words.unlisted) if e),
                *_difference_cells(system.difference),
            ]
            for system in self.systems
        ]
        yield Table(headers, rows).as_text()
        for system in self.systems:
            if system.words.confidence:
                yield f"{printable(system.name)}: {system.words.confidence}"
        correction = corrected_for(len(self.systems) - 1)
        yield f"\nChange and p are against the first system{correction and '; p is'}{correction}."
        if not any(system.difference and system.difference.interval for system in self.systems):
            yield TOO_FEW


_COUNT_HEADERS = ("utterances", "words", "C", "S", "D", "I", "WER %")


def _count_cells(e: WordErrors) -> list[str]:
    counts = e.utterances, e.reference_words, e.matches, e.substitutions, e.deletions, e.insertions
    return [*(f"{count:,}" for count in counts), _points(e.wer)]


def _difference_cells(difference: Difference | None) -> list[str]:
    if difference is None:
        return ["", "", ""]
    change, interval, p_value = difference
    return [f"{100 * change:+.2f}", _range(interval, "+.2f"), f"{p_value:.4f}"]


def _points(rate: float | None) -> str:
    return percent(rate).removesuffix("%")


def _range(interval: Interval | None, style: str) -> str:
    return " to ".join(format(100 * end, style) for end in interval or ()) or "-"


def _pair(confusion: Confusion) -> str:
    return " -> ".join(filter(None, (confusion.reference, confusion.hypothesis)))
