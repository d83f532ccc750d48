"""Runs a network over many recordings. One that cannot be read is set aside, and the rest go on."""

import ctypes
import shutil
import sys
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from asrlm.core.errors import AsrlmError, import_extra
from asrlm.core.hypotheses.emissions import Emissions
from asrlm.core.notes import note
from asrlm.core.progress import Advance, progress
from asrlm.formats.audio import Recording, Sound, open_sound
from asrlm.formats.emissions import labels_beside, open_emissions, write_archive, write_utterance
from asrlm.formats.emissions.labels import write_labels
from asrlm.formats.files.pipes import scratch_folder
from asrlm.recognisers.ctc import CtcNetwork
from asrlm.recognisers.saved_set import SavedSet

Result = TypeVar("Result")
Failures = dict[str, AsrlmError]  # by utterance. Where there is None, a failure ends the run.


class Batch:
    """Recordings to hear. The error of a lone one is raised here, before a network is loaded."""

    def __init__(self, recordings: Mapping[str, Recording], failures: Failures | None) -> None:
        self.recordings, self._failures, self._seconds = recordings, failures, 0.0
        for library in ("av", "soundfile"):
            import_extra(library, extra="audio")
        for recording in recordings.values():
            with suppress(AsrlmError), open_sound(recording) as sound:
                self._seconds += sound.seconds
        if not self._seconds and len(recordings) == 1:
            with open_sound(*recordings.values()):
                pass

    def map(self, recognise: Callable[[Sound, Advance], Result]) -> Iterator[tuple[str, Result]]:
        with progress("Seconds of sound", round(self._seconds)) as advance:
            for utterance, recording in self.recordings.items():
                try:
                    with open_sound(recording) as sound:
                        result = recognise(sound, advance)
                except AsrlmError as error:
                    if error.path is None:  # no fault of this file's
                        raise
                    set_aside(utterance, error, self._failures)
                else:
                    release_freed_memory()
                    yield utterance, result
        if self._failures and len(self._failures) == len(self.recordings):
            raise next(iter(self._failures.values()))


def emissions_of(network: CtcNetwork, batch: Batch, keep: Path | None) -> Emissions:
    """Each utterance goes to disk as soon as it is done, so memory holds only one. Files that are
    not to be kept last as long as the result."""
    is_archive = keep is not None and keep.suffix.lower() == ".npz"
    folder = scratch_folder() if keep is None or is_archive else keep
    if folder == keep:
        SavedSet.of(network.digest, batch.recordings).joined_to(folder).write(folder)
    write_labels(labels_beside(folder), network.labels, network.name)
    files = {u: write_utterance(folder, u, frames) for u, frames in batch.map(network.emissions)}
    if keep is not None and is_archive:
        write_archive(keep, files)
        write_labels(labels_beside(keep), network.labels, network.name)
    emissions = open_emissions(list(files.values()), labels_beside(folder))
    if folder != keep:
        weakref.finalize(emissions, shutil.rmtree, folder, ignore_errors=True)
    return emissions


def set_aside(utterance: str, error: AsrlmError, failures: Failures | None) -> None:
    if failures is None:
        raise error
    failures[utterance] = error
    note(f"skipping {error}")


def release_freed_memory() -> None:
    """Recordings of many lengths leave holes in glibc's heap, gigabytes of them within minutes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
