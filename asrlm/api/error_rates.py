"""Measuring transcripts against references."""

from asrlm.core.transcripts import Transcripts
from asrlm.formats.files import UTF8
from asrlm.formats.sources import TranscriptSource, open_transcripts
from asrlm.metrics.wer import AlignedWord, WordErrors, align_transcripts


def wer(
    reference: TranscriptSource,
    hypothesis: TranscriptSource,
    *,
    align: str = "minimum",
    missing: str = "error",
    format: str | None = None,
    encoding: str = UTF8,
) -> WordErrors:
    """Each side is a sentence, a list of sentences, a mapping from id to sentence, or a file."""
    references = open_transcripts(reference, format=format, encoding=encoding)
    hypotheses = open_transcripts(hypothesis, format=format, encoding=encoding)
    return align_transcripts(references, hypotheses, align=align, missing=missing).word_errors()


def align(reference: str, hypothesis: str, *, align: str = "minimum") -> list[AlignedWord]:
    """The word-by-word alignment of two sentences."""
    references, hypotheses = (Transcripts.of({"1": text}) for text in (reference, hypothesis))
    return list(align_transcripts(references, hypotheses, align=align).words(0))
