"""Measuring transcripts against references."""

from collections.abc import Sequence

from asrlm.core.errors import AsrlmError
from asrlm.core.transcripts import Transcripts
from asrlm.formats.files import UTF8
from asrlm.formats.mismatches import note_mismatches
from asrlm.formats.sources import (
    TranscriptSource,
    is_path,
    open_transcripts,
    paired_in_order,
)
from asrlm.formats.transcripts import read_output
from asrlm.formats.transcripts.lines import without_padding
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
    """Each side is a sentence, a list of sentences, a mapping from id to sentence, or a file."""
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
    """`format` is that of both sides, or `REF,HYP`. `stm` alone leaves the output's open."""
    of_references, comma, of_outputs = map(str.strip, (format or "").partition(","))
    if not comma and of_references != "stm":
        of_outputs = of_references
    references = open_transcripts(reference, format=of_references, encoding=encoding)
    if not references and references.path:
        raise AsrlmError("no transcripts", path=references.path, remedy="Check that it is whole.")
    systems = [
        read_output(output, references, format=of_outputs, encoding=encoding)
        if is_path(output)
        else open_transcripts(output)
        for output in outputs
    ]
    if of_references == of_outputs == "plain":
        references = without_padding(references, min(map(len, systems)))
        systems = [without_padding(system, len(references)) for system in systems]
        if settings.missing == "error":
            systems = [paired_in_order(system, references) for system in systems]
    if not settings.normalisation:  # who normalises has seen to these
        for system in systems:
            note_mismatches(references, system)
    return references, systems
