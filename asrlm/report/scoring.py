"""What `asrlm wer` shows, for one system or several."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from asrlm.core.display import Figure, Result, printable
from asrlm.core.names import short_names
from asrlm.core.options.measures import GROUPINGS
from asrlm.formats.files.structured import plain
from asrlm.metrics.breakdown import Confusion
from asrlm.metrics.characters import CharacterErrors
from asrlm.metrics.significance import TOO_FEW, Interval, corrected_for
from asrlm.metrics.wer import AlignedWord, WordErrors, percent
from asrlm.report.table import Table, format_interval, format_rate
from asrlm.report.words import alignment_text

Groups = Mapping[str, WordErrors]
Parts = Iterator[str | Figure]


@dataclass(frozen=True, kw_only=True)
class PairedErrors(WordErrors):
    """A later system's on one group, against the first system's."""

    change: float | None
    change_interval: Interval | None = None  # only for lengths and frequencies
    p_value: float | None = None  # with Holm's correction over the table


@dataclass(frozen=True, kw_only=True)
class SystemScore(WordErrors):
    """A part that was not asked for is None."""

    name: str = field(repr=False)
    signature: str = field(repr=False)
    characters: CharacterErrors | None = field(repr=False)
    has_interval: bool = field(repr=False)  # a single utterance gives none, even if asked
    wer_interval: Interval | None = field(repr=False)
    change: float | None = None  # from the first system
    change_interval: Interval | None = None
    p_value: float | None = None  # with Holm's correction
    by_speaker: Groups | None = None
    by_utterance: Groups | None = None
    by_length: Groups | None = None
    by_frequency: Groups | None = None
    confusions: Mapping[str, list[Confusion]] | None = None
    alignments: Mapping[str, list[AlignedWord]] | None = field(default=None, repr=False)

    @property
    def cer(self) -> float | None:
        return self.characters.cer if self.characters else None

    def record(self) -> dict[str, object]:
        unasked = {f"by_{unit}" for unit in GROUPINGS} | {"confusions"}
        unasked |= {"change", "change_interval", "p_value"} if self.change is None else set()
        record = {k: v for k, v in plain(self).items() if v is not None or k not in unasked}
        record |= plain(self.characters) or {}
        if self.confidence:
            record["confidence"] = self.confidence
        if self.has_interval:
            record["wer_interval"] = self.wer_interval
        if self.alignments is not None:
            record["alignments"] = {
                utterance: [word._asdict() for word in words]
                for utterance, words in self.alignments.items()
            }
        return record

    def groupings(self) -> dict[str, Groups]:
        found = {unit: getattr(self, f"by_{unit}") for unit in GROUPINGS}
        return {unit: groups for unit, groups in found.items() if groups is not None}

    def details(self) -> Parts:
        for utterance, words in (self.alignments or {}).items():
            yield f"{printable(utterance)}\n{alignment_text(words).rstrip()}"
        for kind, confusions in (self.confusions or {}).items():
            rows = [[str(c.count), _pair(c)] for c in confusions]
            yield Table(["count", kind], rows, text_columns=(1,))

    def __str__(self) -> str:
        return Result.__str__(self)

    def _summary(self) -> str:
        return WordErrors.__str__(self)

    def _parts(self) -> list[str | Figure]:
        tables = (
            Table([unit, *_COUNT_HEADERS], [[n, *_count_cells(e)] for n, e in groups.items()])
            for unit, groups in self.groupings().items()
        )
        return [*self.details(), *tables, "\n".join(self._totals())]

    def _totals(self) -> Iterator[str]:
        yield self._summary()
        yield (
            f"SER {percent(self.sentence_error_rate)}: "
            f"{self.sentence_errors:,} of {self.utterances:,} utterances have an error"
        )
        if self.characters:
            yield str(self.characters)
        yield from self.hot_word_lines()
        if self.confidence:
            yield str(self.confidence)
        if self.has_interval:
            ends = " to ".join(map(percent, self.wer_interval or ()))
            yield f"95% interval of the WER: {ends or 'none, from one utterance'}"
        yield f"signature: {self.signature}"


@dataclass(frozen=True)
class Scoring(Result):
    """Systems on one test set. The later ones are compared with the first."""

    systems: Sequence[SystemScore]
    signature: str

    def record(self) -> dict[str, object]:
        if len(self.systems) == 1:
            return {**self.systems[0].record(), "signature": self.signature}
        systems = [{"name": system.name, **system.record()} for system in self.systems]
        return {"systems": systems, "signature": self.signature}

    def _summary(self) -> str:
        return f"WER {', '.join(percent(system.wer) for system in self.systems)}"

    def _parts(self) -> list[str | Figure]:
        if len(self.systems) == 1:
            return self.systems[0]._parts()
        parts: list[str | Figure] = []
        for system in self.systems:
            if details := list(system.details()):
                parts += [f"== {printable(system.name)}", *details]
        parts += map(self._paired, self.systems[0].groupings())
        return [*parts, self._overall(), "\n".join(self._notes())]

    def _paired(self, unit: str) -> Table:
        """A line for each group, with the systems side by side."""
        first, *others = short_names(system.name for system in self.systems)
        tests = ["change", "p"][: 1 if unit in ("speaker", "utterance") else 2]
        headers = [unit, "words", f"{first}\nWER %"]
        headers += [header for name in others for header in (f"{name}\nWER %", *tests)]
        rows, tables = [], [system.groupings()[unit] for system in self.systems]
        for group, errors in tables[0].items():
            rows.append([group, f"{errors.reference_words:,}", format_rate(errors.wer)])
            for later in (table[group] for table in tables[1:]):
                assert isinstance(later, PairedErrors)
                change, _, p_value = _difference_cells(later, absent="-")
                rows[-1] += [format_rate(later.wer), change, p_value][: 1 + len(tests)]
        return Table(headers, rows)

    def _overall(self) -> Table:
        cer = ["CER %"] * bool(self.systems[0].characters)
        cer += ["listed %", "unlisted %"] * bool(self.systems[0].listed)
        headers = ["system", *_COUNT_HEADERS, "95% interval", *cer, "change", "95% interval", "p"]
        rows = [
            [
                system.name,
                *_count_cells(system),
                format_interval(system.wer_interval, ".2f"),
                *([format_rate(system.cer)] if system.characters else []),
                *(format_rate(e.wer) for e in (system.listed, system.unlisted) if e),
                *_difference_cells(system, absent=""),
            ]
            for system in self.systems
        ]
        return Table(headers, rows)

    def _notes(self) -> Iterator[str]:
        for system in self.systems:
            if system.confidence:
                yield f"{printable(system.name)}: {system.confidence}"
        correction = corrected_for(len(self.systems) - 1)
        yield f"Change and p are against the first system{correction and '; p is'}{correction}."
        if self.systems[0].by_length or self.systems[0].by_frequency:
            yield "By length and by frequency, p is corrected for all comparisons of its table."
        if not any(system.change_interval for system in self.systems):
            yield TOO_FEW
        yield f"signature: {self.signature}"


_COUNT_HEADERS = ("utterances", "words", "C", "S", "D", "I", "WER %")


def _count_cells(e: WordErrors) -> list[str]:
    counts = e.utterances, e.reference_words, e.matches, e.substitutions, e.deletions, e.insertions
    return [*(f"{count:,}" for count in counts), format_rate(e.wer)]


def _difference_cells(errors: SystemScore | PairedErrors, absent: str) -> list[str]:
    if errors.change is None:
        return [absent] * 3
    p_value = absent if errors.p_value is None else f"{errors.p_value:.4f}"
    return [f"{100 * errors.change:+.2f}", format_interval(errors.change_interval, "+.2f"), p_value]


def _pair(confusion: Confusion) -> str:
    return " -> ".join(filter(None, (confusion.reference, confusion.hypothesis)))
