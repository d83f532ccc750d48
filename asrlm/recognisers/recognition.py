"""Runs a network over many recordings. One that cannot be read is set aside, and the rest go on."""

import ctypes
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from asrlm.core.errors import AsrlmError, StrPath, import_extra
from asrlm.core.hypotheses.emissions import Emissions
from asrlm.core.hypotheses.nbest import ACOUSTIC, Hypothesis, NBestLists
from asrlm.core.notes import note
from asrlm.core.progress import Advance, progress
from asrlm.formats.audio import Recording, Sound, open_sound
from asrlm.formats.emissions import labels_beside, open_emissions, write_archive, write_utterance
from asrlm.formats.emissions.labels import write_labels
from asrlm.formats.models.pretrained import is_pretrained, load_part
from asrlm.recognisers.ctc import CtcNetwork
from asrlm.recognisers.saved_set import SavedSet
from asrlm.recognisers.whisper import Whisper

DEFAULT_NETWORK = "hf:facebook/wav2vec2-base-960h"

Result = TypeVar("Result")
Failures = dict[str, AsrlmError]  # by utterance. Where there is None, a failure ends the run.


class Recogniser:
    """Loads its network when it is first needed."""

    def __init__(self, source: StrPath | None) -> None:
        self._source = source or DEFAULT_NETWORK
        if not is_pretrained(self._source):
            remedy = "Give hf:NAME for a model on the Hugging Face hub, or a folder with one."
            raise AsrlmError("not an acoustic model", path=source, remedy=remedy)

    @cached_property
    def is_whisper(self) -> bool:
        return bool(load_part("AutoConfig", self._source, extra="audio").model_type == "whisper")

    def emissions(
        self,
        recordings: Mapping[str, Recording],
        failures: Failures | None,
        scratch: Path,
        keep: Path | None,
    ) -> Emissions:
        """Each utterance goes to disk as soon as it is done, so memory holds only one."""
        is_archive = keep is not None and keep.suffix.lower() == ".npz"
        folder = scratch if keep is None or is_archive else keep
        seconds, network = _total_seconds(recordings), self._ctc
        if folder == keep:
            self.saved_set(recordings, folder).write(folder)
        write_labels(labels_beside(folder), network.labels, network.name)
        files = {
            utterance: write_utterance(folder, utterance, frames)
            for utterance, frames in _each(recordings, network.emissions, seconds, failures)
        }
        if keep is not None and is_archive:
            write_archive(keep, files)
            write_labels(labels_beside(keep), network.labels, network.name)
        return open_emissions(list(files.values()), labels_beside(folder))

    def saved_set(self, recordings: Mapping[str, Recording], folder: Path) -> SavedSet:
        """Refuses a folder that holds other emissions."""
        return SavedSet.of(self._ctc.digest, recordings).joined_to(folder)

    def lists(
        self,
        recordings: Mapping[str, Recording],
        failures: Failures | None,
        count: int,
        punctuated: bool,
        beam: int | None,
    ) -> NBestLists:
        seconds = _total_seconds(recordings)
        recognise = partial(self._whisper.hypotheses, count=count, punctuated=punctuated, beam=beam)
        return NBestLists.of(
            Hypothesis(utterance, text, {ACOUSTIC: score})
            for utterance, texts in _each(recordings, recognise, seconds, failures)
            for text, score in texts.items()
        )

    @cached_property
    def _ctc(self) -> CtcNetwork:
        return CtcNetwork(self._source)

    @cached_property
    def _whisper(self) -> Whisper:
        return Whisper(self._source)


def set_aside(utterance: str, error: AsrlmError, failures: Failures | None) -> None:
    if failures is None:
        raise error
    failures[utterance] = error
    note(f"skipping {error}")


def release_freed_memory() -> None:
    """Recordings of many lengths leave holes in glibc's heap, gigabytes of them within minutes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _total_seconds(recordings: Mapping[str, Recording]) -> float:
    """The error of a lone recording is raised here, before any network is loaded."""
    for library in ("av", "soundfile"):
        import_extra(library, extra="audio")
    seconds = 0.0
    for recording in recordings.values():
        with suppress(AsrlmError), open_sound(recording) as sound:
            seconds += sound.seconds
    if not seconds and len(recordings) == 1:
        with open_sound(*recordings.values()):
            pass
    return seconds


def _each(
    recordings: Mapping[str, Recording],
    recognise: Callable[[Sound, Advance], Result],
    seconds: float,
    failures: Failures | None,
) -> Iterator[tuple[str, Result]]:
    with progress("Seconds of sound", round(seconds)) as advance:
        for utterance, recording in recordings.items():
            try:
                with open_sound(recording) as sound:
                    result = recognise(sound, advance)
            except AsrlmError as error:
                if error.path is None:  # no fault of this file's
                    raise
                set_aside(utterance, error, failures)
            else:
                release_freed_memory()
                yield utterance, result
    if failures and len(failures) == len(recordings):
        raise next(iter(failures.values()))
