"""Measuring transcripts against references."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from asrlm.api.scoring import score_systems
from asrlm.core.errors import AsrlmError
from asrlm.core.options import with_keywords
from asrlm.core.options.measures import Measures, SideOptions
from asrlm.core.options.scoring import LenientScoring
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.files import is_file
from asrlm.formats.hot_words import open_hot_words
from asrlm.formats.listing import is_path
from asrlm.formats.sources import (
    TranscriptSource,
)
from asrlm.formats.transcripts.mismatches import note_mismatches
from asrlm.formats.transcripts.sides import read_sides
from asrlm.metrics.characters import CharacterErrors
from asrlm.metrics.settings import ScoringSettings
from asrlm.metrics.wer import AlignedWord, WordErrors
from asrlm.report.scoring import Scoring
from asrlm.text.languages import ENGLISH


@with_keywords
def wer(
    reference: TranscriptSource,
    hypothesis: TranscriptSource | Sequence[TranscriptSource] | Mapping[str, TranscriptSource],
    *,
    options: LenientScoring,
    sides: SideOptions,
    measures: Measures,
) -> WordErrors | Scoring:
    """Each side is a sentence, a list of sentences, a mapping from id to sentence, a file or a
    folder. Several systems are a list of files or mappings, or a mapping from names to those.

    `format` and `encoding` are those of both files, or "REF,HYP". An option from `cer` on makes
    the result a `SystemScore`, and several systems make it a `Scoring`.
    """
    settings, several = _settings(options, sides), _systems_of(hypothesis)
    names, sources = zip(*(several or [("", hypothesis)]), strict=True)
    references, outputs = _open_sides(reference, sources, settings, sides)
    if not several and not measures.given():
        return settings.aligned(references, outputs[0], sides.missing).word_errors()
    scoring = score_systems(references, outputs, names, settings, measures, sides)
    return scoring if several else scoring.systems[0]


def _systems_of(hypothesis: Any) -> list[tuple[str, Any]]:
    """With their names; none if these are the sentences of one system."""

    def is_system(item: object) -> bool:
        return isinstance(item, PathLike | Mapping) or (is_path(item) and is_file(str(item)))

    if isinstance(hypothesis, dict) and all(map(is_system, hypothesis.values())):
        return [(str(name), item) for name, item in hypothesis.items()]
    if isinstance(hypothesis, list | tuple) and all(map(is_system, hypothesis)):
        return [
            (f"system {number}" if isinstance(item, Mapping) else str(item), item)
            for number, item in enumerate(hypothesis, 1)
        ]
    return []


@with_keywords
def cer(
    reference: TranscriptSource,
    hypothesis: TranscriptSource,
    *,
    normalise: str | Sequence[str] = (),
    keep_case: bool = False,
    ignore: str | Sequence[str] = (),
    language: str = ENGLISH,
    sides: SideOptions,
) -> CharacterErrors:
    """Like `wer`, over characters. The space between two words is a character."""
    settings = ScoringSettings(
        normalise=normalise, keep_case=keep_case, ignore=ignore, language=language
    )
    references, [output] = _open_sides(reference, [hypothesis], settings, sides)
    return settings.character_errors(references, output, sides.missing)


def align(reference: str, hypothesis: str, *, align: str = "minimum") -> list[AlignedWord]:
    """The word-by-word alignment of two sentences."""
    references, hypotheses = (Transcripts.of({"1": text}) for text in (reference, hypothesis))
    return list(ScoringSettings(align=align).aligned(references, hypotheses).words(0))


def _settings(options: LenientScoring, sides: SideOptions) -> ScoringSettings:
    """With the hot words read."""
    if options.hot_words is None:
        return ScoringSettings.of(options)
    hot_words, join = open_hot_words(options.hot_words, sides.reference_encoding), sides.join
    if (join and hot_words.by_utterance) or (join == "all" and hot_words.by_recording):
        cause = "--join merges utterances that have hot words of their own"
        remedy = "Give one list for all or, with --join recording, one for each recording."
        raise AsrlmError(cause, path=hot_words.path, remedy=remedy)
    return ScoringSettings.of(replace(options, hot_words=hot_words))


def _open_sides(
    reference: TranscriptSource,
    outputs: Sequence[TranscriptSource],
    settings: ScoringSettings,
    sides: SideOptions,
) -> tuple[Transcripts, list[Transcripts]]:
    references, systems = read_sides(reference, outputs, **vars(sides))
    if not settings.normalise:  # who normalises has seen to these
        for system in systems:
            note_mismatches(references, system)
    return references, systems
