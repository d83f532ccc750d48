"""Measuring transcripts against references."""

from collections.abc import Sequence

from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.files import UTF8
from asrlm.formats.sources import TranscriptSource
from asrlm.formats.transcripts.mismatches import note_mismatches
from asrlm.formats.transcripts.sides import read_sides
from asrlm.metrics.characters import CharacterErrors, character_errors
from asrlm.metrics.normalisation import normalisation_steps
from asrlm.metrics.settings import ScoringSettings
from asrlm.metrics.wer import AlignedWord, WordErrors, align_transcripts


def wer(
    reference: TranscriptSource,
    hypothesis: TranscriptSource,
    *,
    align: str = "minimum",
    missing: str = "error",
    normalise: str | Sequence[str] = (),
    optional_words: bool = False,
    fragments: bool = False,
    format: str | None = None,
    encoding: str = UTF8,
) -> WordErrors:
    """Each side is a sentence, a list of sentences, a mapping from id to sentence, or a file.

    `format` and `encoding` are those of both files, or "REF,HYP".
    """
    settings = ScoringSettings(
        align=align,
        missing=missing,
        normalisation=normalisation_steps(normalise),
        optional_words=optional_words,
        fragments=fragments,
    )
    references, [output] = open_sides(reference, [hypothesis], settings, format, encoding)
    return settings.aligned(references, output).word_errors()


def cer(
    reference: TranscriptSource,
    hypothesis: TranscriptSource,
    *,
    missing: str = "error",
    normalise: str | Sequence[str] = (),
    format: str | None = None,
    encoding: str = UTF8,
) -> CharacterErrors:
    """Like `wer`, over characters. The space between two words is a character."""
    settings = ScoringSettings(missing=missing, normalisation=normalisation_steps(normalise))
    references, [output] = open_sides(reference, [hypothesis], settings, format, encoding)
    return character_errors(settings.aligned(references, output), settings.align)


def align(reference: str, hypothesis: str, *, align: str = "minimum") -> list[AlignedWord]:
    """The word-by-word alignment of two sentences."""
    references, hypotheses = (Transcripts.of({"1": text}) for text in (reference, hypothesis))
    return list(align_transcripts(references, hypotheses, align=align).words(0))


def open_sides(
    reference: TranscriptSource,
    outputs: Sequence[TranscriptSource],
    settings: ScoringSettings,
    format: str | None,
    encoding: str,
) -> tuple[Transcripts, list[Transcripts]]:
    references, systems = read_sides(reference, outputs, settings.missing, format, encoding)
    if not settings.normalisation:  # who normalises has seen to these
        for system in systems:
            note_mismatches(references, system)
    return references, systems
