"""Measuring transcripts against references."""

from collections.abc import Sequence
from dataclasses import replace

from asrlm.core.errors import AsrlmError
from asrlm.core.options import with_keywords
from asrlm.core.options.scoring import LenientScoring
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.files import UTF8
from asrlm.formats.hot_words import open_hot_words
from asrlm.formats.sources import TranscriptSource
from asrlm.formats.transcripts.mismatches import note_mismatches
from asrlm.formats.transcripts.sides import read_sides
from asrlm.metrics.characters import CharacterErrors
from asrlm.metrics.settings import ScoringSettings
from asrlm.metrics.wer import AlignedWord, WordErrors
from asrlm.text.languages import ENGLISH


@with_keywords
def wer(
    reference: TranscriptSource,
    hypothesis: TranscriptSource,
    *,
    options: LenientScoring,
    missing: str = "error",
    join: str | None = None,
    format: str | None = None,
    encoding: str = UTF8,
) -> WordErrors:
    """Each side is a sentence, a list of sentences, a mapping from id to sentence, a file or a
    folder.

    `format` and `encoding` are those of both files, or "REF,HYP".
    """
    settings = open_settings(options, encoding, join)
    references, [output] = open_sides(
        reference, [hypothesis], settings, missing, format, encoding, join
    )
    return settings.aligned(references, output, missing).word_errors()


def cer(
    reference: TranscriptSource,
    hypothesis: TranscriptSource,
    *,
    missing: str = "error",
    normalise: str | Sequence[str] = (),
    keep_case: bool = False,
    ignore: str | Sequence[str] = (),
    language: str = ENGLISH,
    join: str | None = None,
    format: str | None = None,
    encoding: str = UTF8,
) -> CharacterErrors:
    """Like `wer`, over characters. The space between two words is a character."""
    settings = ScoringSettings(
        normalise=normalise, keep_case=keep_case, ignore=ignore, language=language
    )
    references, [output] = open_sides(
        reference, [hypothesis], settings, missing, format, encoding, join
    )
    return settings.character_errors(references, output, missing)


def align(reference: str, hypothesis: str, *, align: str = "minimum") -> list[AlignedWord]:
    """The word-by-word alignment of two sentences."""
    references, hypotheses = (Transcripts.of({"1": text}) for text in (reference, hypothesis))
    return list(ScoringSettings(align=align).aligned(references, hypotheses).words(0))


def open_settings(options: LenientScoring, encoding: str, join: str | None) -> ScoringSettings:
    """With the hot words read, in the encoding of the references."""
    if options.hot_words is None:
        return ScoringSettings.of(options)
    hot_words = open_hot_words(options.hot_words, encoding.split(",")[0].strip())
    if (join and hot_words.by_utterance) or (join == "all" and hot_words.by_recording):
        cause = "--join merges utterances that have hot words of their own"
        remedy = "Give one list for all or, with --join recording, one for each recording."
        raise AsrlmError(cause, path=hot_words.path, remedy=remedy)
    return ScoringSettings.of(replace(options, hot_words=hot_words))


def open_sides(
    reference: TranscriptSource,
    outputs: Sequence[TranscriptSource],
    settings: ScoringSettings,
    missing: str,
    format: str | None,
    encoding: str,
    join: str | None,
) -> tuple[Transcripts, list[Transcripts]]:
    references, systems = read_sides(reference, outputs, missing, format, encoding, join)
    if not settings.normalise:  # who normalises has seen to these
        for system in systems:
            note_mismatches(references, system)
    return references, systems
