"""Word error rate: (substitutions + deletions + insertions) / reference words, pooled."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Integers, owners
from asrlm.core.display import IF_ANY, Result
from asrlm.core.errors import quote
from asrlm.core.progress import progress
from asrlm.core.sentences.alternations import Marked
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.metrics.alignment import Alignments, align_texts
from asrlm.metrics.confidence import Confidence
from asrlm.metrics.edits import DELETION, INSERTION
from asrlm.metrics.networks import STRICT, Leniency, Reading, align_networks

OPERATIONS = ("match", "substitution", "deletion", "insertion")


@dataclass(frozen=True, kw_only=True)
class WordErrors(Result):
    """Rates are fractions, and None where there is nothing to divide by."""

    wer: float | None
    errors: int
    substitutions: int
    deletions: int
    insertions: int
    matches: int
    reference_words: int
    utterances: int
    sentence_errors: int
    sentence_error_rate: float | None
    error_unit: str = "mixed"  # what a "word" is here
    confidence: Confidence | None = field(default=None, repr=False, compare=False)  # if it has any
    listed: "ListedErrors | None" = field(default=None, metadata=IF_ANY)  # with hot words
    unlisted: "WordErrors | None" = field(default=None, metadata=IF_ANY)

    @staticmethod
    def pooled(counts: Integers, error_unit: str = "mixed") -> "WordErrors":
        """From each utterance's matches, substitutions, deletions and insertions."""
        matches, substitutions, deletions, insertions = counts.sum(axis=0).tolist()
        errors, words = substitutions + deletions + insertions, matches + substitutions + deletions
        wrong = int(np.count_nonzero(counts[:, 1:].any(axis=1)))
        return WordErrors(
            wer=errors / words if words else None,
            errors=errors,
            substitutions=substitutions,
            deletions=deletions,
            insertions=insertions,
            matches=matches,
            reference_words=words,
            utterances=len(counts),
            sentence_errors=wrong,
            sentence_error_rate=wrong / len(counts) if len(counts) else None,
            error_unit=error_unit,
        )

    def hot_word_lines(self) -> Iterator[str]:
        if not (listed := self.listed):
            return
        shares = f"precision {percent(listed.precision)}, recall {percent(listed.recall)}"
        yield f"listed words: {listed}; {shares}"
        yield f"other words: {self.unlisted}"
        for name, counts in (("missed", listed.missed), ("made up", listed.made_up)):
            if counts:
                phrases = (f"{quote(phrase)} {count}" for phrase, count in counts.items())
                yield f"most often {name}: {', '.join(phrases)}"

    def __str__(self) -> str:
        rate, units = ("CER", "characters") if self.error_unit == "char" else ("WER", "words")
        return (
            f"{rate} {percent(self.wer)}: {self.errors:,} errors in {self.reference_words:,} "
            f"{units} (S {self.substitutions:,}, D {self.deletions:,}, I {self.insertions:,})"
        )


@dataclass(frozen=True, kw_only=True)
class ListedErrors(WordErrors):
    """Those on hot words."""

    precision: float | None  # the share of the listed words in the output that are right
    recall: float | None  # and of those in the references
    missed: dict[str, int]  # the commonest phrases that were spoken and not recognised
    made_up: dict[str, int]  # and the reverse


def percent(rate: float | None) -> str:
    return "undefined" if rate is None else f"{100 * rate:.2f}%"


class AlignedWord(NamedTuple):
    operation: str
    reference: str | None  # None for an insertion, and opposite a skipped optional word
    hypothesis: str | None  # None for a deletion, likewise


@dataclass(frozen=True)
class AlignedTranscripts:
    """A system's output beside its references, in the order of the references.

    Of an alternation, the texts hold the branch that was chosen.
    """

    utterances: Sequence[str]
    references: Corpus
    hypotheses: Corpus
    alignments: Alignments
    error_unit: str = "mixed"
    confidence: Confidence | None = None
    listed: ListedErrors | None = None
    unlisted: WordErrors | None = None

    def word_errors(self) -> WordErrors:
        errors = WordErrors.pooled(self.alignments.counts, self.error_unit)
        return replace(
            errors, confidence=self.confidence, listed=self.listed, unlisted=self.unlisted
        )

    def words(self, index: int) -> Iterator[AlignedWord]:
        """The alignment of one utterance, in its own spelling."""
        reference = iter(self.references.sentence(index))
        hypothesis = iter(self.hypotheses.sentence(index))
        operations, offsets, _ = self.alignments
        for operation in operations[offsets[index] : offsets[index + 1]].tolist():
            yield AlignedWord(
                OPERATIONS[operation],
                None if operation == INSERTION else next(reference) or None,
                None if operation == DELETION else next(hypothesis) or None,
            )


def align_pairs(
    utterances: Sequence[str],
    references: Transcripts,
    texts: Corpus,
    alternations: Mapping[str, Marked],
    method: str = "minimum",
    leniency: Leniency = STRICT,
) -> AlignedTranscripts:
    """Align text i with the reference of utterance i. Only pairs with markup leave flat arrays."""
    said = references.select(utterances)
    aligned = AlignedTranscripts(
        utterances, said, texts, align_texts(said, texts, method, leniency.key)
    )
    marked = {*_lenient_rows(said, leniency), *_lenient_rows(texts, leniency)}
    if either := references.alternations.keys() | alternations.keys():
        marked |= {row for row, utterance in enumerate(utterances) if utterance in either}
    readings = {}
    with progress("Aligning", len(marked)) as advance:
        for row in sorted(marked):
            reference = references.alternations.get(utterances[row]) or said.sentence(row)
            hypothesis = alternations.get(utterances[row]) or texts.sentence(row)
            readings[row] = align_networks(reference, hypothesis, method, leniency)
            advance(1)
    return _with_readings(aligned, readings) if readings else aligned


def alignments_of(operations: Integers, offsets: Integers) -> Alignments:
    """With each row's count of each operation."""
    counts = np.bincount(4 * owners(offsets) + operations, minlength=4 * (len(offsets) - 1))
    return Alignments(operations.astype(np.uint8), offsets, counts.reshape(-1, 4))


def _lenient_rows(sentences: Corpus, leniency: Leniency) -> list[int]:
    if not (leniency.optional_words or leniency.fragments):
        return []
    special = [leniency.is_optional(word) or leniency.is_fragment(word) for word in sentences.words]
    rows: list[int] = owners(sentences.offsets)[np.array(special, bool)[sentences.ids]].tolist()
    return rows


def _with_readings(aligned: AlignedTranscripts, readings: dict[int, Reading]) -> AlignedTranscripts:
    order = np.arange(len(aligned.utterances))
    order[list(readings)] = len(order) + np.arange(len(readings))

    def replaced(old: Corpus, rows: Sequence[Sequence[str]]) -> Corpus:
        return Corpus.join([old, Corpus.of_rows(rows)]).take(order)

    references, hypotheses, steps = zip(*readings.values(), strict=True)
    # Operations are ragged like words, so they are spliced the same way.
    old_steps = Corpus(OPERATIONS, aligned.alignments.operations, aligned.alignments.offsets)
    new = replaced(old_steps, [[OPERATIONS[step] for step in row] for row in steps])
    return AlignedTranscripts(
        aligned.utterances,
        replaced(aligned.references, references),
        replaced(aligned.hypotheses, hypotheses),
        alignments_of(new.ids, new.offsets),
    )
