"""Whatever `decode` is given, sound or emissions, as a search space."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.hypotheses.emissions import Emissions
from asrlm.core.notes import note
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.audio.recordings import SOUND_SUFFIXES, find_recordings
from asrlm.formats.emissions import EmissionSource, files_of, holds_emissions, open_emissions
from asrlm.formats.emissions.labels import LabelSource
from asrlm.formats.listing import files_in
from asrlm.formats.sources import TranscriptSource, open_references
from asrlm.formats.transcripts import read_transcripts
from asrlm.recognisers.recognition import Failures, Recogniser, set_aside
from asrlm.search.ctc.decoder import DEFAULT_BEAM
from asrlm.search.ctc.space import EmissionSpace
from asrlm.search.lists.space import ListSpace

DecodeSource = EmissionSource  # whose paths may also name sound


@dataclass(frozen=True, kw_only=True)
class Settings:
    recogniser: Recogniser
    scratch: Path
    beam: int | None  # None leaves it to the search
    nbest: int
    list_size: int  # of Whisper's lists
    punctuated: bool
    labels: LabelSource | None
    blank: str | int | None
    frame_shift: float | None
    encoding: str


class Input:
    """Making one checks all that is quick to check. `space` does the long work."""

    def __init__(
        self, source: DecodeSource, ref: TranscriptSource | None, missing: str, settings: Settings
    ) -> None:
        self._settings, self._emissions, self._recordings = settings, None, {}
        self.failures: Failures = {}
        parts: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
        if any(_are_emissions(part, settings.labels) for part in parts):
            self._emissions = open_emissions(
                parts[0] if len(parts) == 1 else parts,
                settings.labels,
                blank=settings.blank,
                frame_shift=settings.frame_shift,
                encoding=settings.encoding,
            )
        elif all(isinstance(part, str | os.PathLike) for part in parts):
            self._recordings = find_recordings(parts, settings.encoding)
        else:
            remedy = "Give paths, a NumPy array, or a mapping from utterance id to array."
            raise AsrlmError("these are neither sound files nor emissions", remedy=remedy)
        utterances = list(self._emissions or self._recordings)
        if ref is None:
            self.references = (
                _references_within(parts, utterances, missing) if self._recordings else None
            )
        else:
            origin = parts[0] if isinstance(parts[0], str | os.PathLike) else None
            unspoken = Transcripts(utterances, Corpus.of([""] * len(utterances)), origin)
            self.references = open_references(ref, unspoken, missing, encoding=settings.encoding)

    @property
    def is_sound(self) -> bool:
        return self._emissions is None

    def check_folder(self, keep: Path) -> None:
        self._settings.recogniser.saved_set(self._recordings, keep)

    def space(self, keep: Path | None = None, *, whole: bool = False) -> EmissionSpace | ListSpace:
        """What cannot be read is set aside in `failures`, unless the `whole` input is needed."""
        settings, recogniser = self._settings, self._settings.recogniser
        failures = None if whole else self.failures
        beam = max(settings.beam or DEFAULT_BEAM, settings.nbest)
        if self._emissions is not None:
            return EmissionSpace(_readable(self._emissions, failures), None, beam)
        if recogniser.is_whisper:
            size, punctuated = settings.list_size, settings.punctuated
            given = None if settings.beam is None else beam
            return ListSpace(recogniser.lists(self._recordings, failures, size, punctuated, given))
        scratch = Path(mkdtemp(dir=settings.scratch))
        return EmissionSpace(
            recogniser.emissions(self._recordings, failures, scratch, keep), None, beam
        )


def files_read(
    source: DecodeSource | None, labels: LabelSource | None, encoding: str
) -> list[Path]:
    """Every file that an `Input` reads for this source, and that no output may replace."""
    parts: list[Any] = list(source) if isinstance(source, list | tuple) else [source]
    if not (paths := [Path(part) for part in parts if isinstance(part, str | os.PathLike)]):
        return []
    if any(_are_emissions(path, labels) for path in paths):
        return files_of(paths, labels)
    beside = [path / name for path in paths for name in ("wav.scp", "segments")]
    sound = {recording.path for recording in find_recordings(paths, encoding).values()}
    return [*paths, *beside, *_reference_files(paths), *sound]


def _are_emissions(source: Any, labels: LabelSource | None) -> bool:
    """A folder that has both sound and arrays is taken for sound, unless labels are given."""
    is_folder = isinstance(source, str | os.PathLike) and os.path.isdir(source)  # noqa: PTH112
    if is_folder and labels is None and files_in(Path(source), SOUND_SUFFIXES, nested=True):
        return False
    return holds_emissions(source)


def _readable(emissions: Emissions, failures: Failures | None) -> Emissions:
    readers = {}
    for utterance in emissions:
        try:
            emissions[utterance]
        except AsrlmError as error:
            set_aside(utterance, error, failures)
        else:
            readers[utterance] = partial(emissions.__getitem__, utterance)
    return Emissions(readers, emissions.labels, emissions.path)


def _reference_files(paths: Sequence[StrPath]) -> list[Path]:
    return [file for path in paths for file in sorted(Path(path).rglob("[!.]*.trans.txt"))]


def _references_within(
    paths: Sequence[StrPath], utterances: list[str], missing: str
) -> Transcripts | None:
    """Those of a LibriSpeech tree. They were not asked for, so where they do not pair with the
    recordings there is no WER, and no refusal."""
    files = _reference_files(paths)
    texts = {u: text for file in files for u, text in read_transcripts(file, format="text").items()}
    if not files:
        return None
    if lacking := [utterance for utterance in utterances if utterance not in texts]:
        note(f"there is no WER, since the *.trans.txt files have no line for {lacking[0]}")
        return None
    if (unheard := len(texts) - len(utterances)) and missing != "deleted":
        note(
            f"there is no WER, since {unheard:,} line(s) of the *.trans.txt files have no "
            "recording. Give --ref, or count their words as errors with --missing deleted."
        )
        return None
    return Transcripts.of(texts)
