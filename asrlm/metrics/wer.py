"""Word error rate: (substitutions + deletions + insertions) / reference words, pooled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from asrlm.core.arrays import Integers
from asrlm.core.corpus import Corpus
from asrlm.core.transcripts import Transcripts, check_pairing
from asrlm.metrics.alignment import DELETION, INSERTION, Alignments, align_texts

OPERATIONS = ("match", "substitution", "deletion", "insertion")


@dataclass(frozen=True, kw_only=True)
class WordErrors:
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

    @staticmethod
    def pooled(counts: Integers) -> "WordErrors":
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
        )

    def __str__(self) -> str:
        return (
            f"WER {percent(self.wer)}: {self.errors:,} errors in {self.reference_words:,} words "
            f"(S {self.substitutions:,}, D {self.deletions:,}, I {self.insertions:,})"
        )


def percent(rate: float | None) -> str:
    return "undefined" if rate is None else f"{100 * rate:.2f}%"


class AlignedWord(NamedTuple):
    operation: str
    reference: str | None  # None for an insertion
    hypothesis: str | None  # None for a deletion


@dataclass(frozen=True)
class AlignedTranscripts:
    """A system's output beside its references, in the order of the references."""

    utterances: Sequence[str]
    references: Corpus
    hypotheses: Corpus
    alignments: Alignments

    def word_errors(self) -> WordErrors:
        return WordErrors.pooled(self.alignments.counts)

    def words(self, index: int) -> Iterator[AlignedWord]:
        """The alignment of one utterance, in its own spelling."""
        reference = iter(self.references.sentence(index))
        hypothesis = iter(self.hypotheses.sentence(index))
        operations, offsets, _ = self.alignments
        for operation in operations[offsets[index] : offsets[index + 1]].tolist():
            yield AlignedWord(
                OPERATIONS[operation],
                None if operation == INSERTION else next(reference),
                None if operation == DELETION else next(hypothesis),
            )


def align_transcripts(
    references: Transcripts,
    hypotheses: Transcripts,
    *,
    align: str = "minimum",
    missing: str = "error",
) -> AlignedTranscripts:
    check_pairing(references, hypotheses, missing)
    texts = hypotheses.select(references.utterances)
    alignments = align_texts(references.texts, texts, align)
    return AlignedTranscripts(references.utterances, references.texts, texts, alignments)
