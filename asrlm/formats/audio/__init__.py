"""Sound files, read a block at a time and mixed down to one channel."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError
from asrlm.formats.audio.ffmpeg import open_with_ffmpeg
from asrlm.formats.audio.libsndfile import open_with_libsndfile
from asrlm.formats.audio.stream import Stream, damaged
from asrlm.formats.files import check_exists
from asrlm.formats.files.pipes import on_disk

# What phones and browsers record. People often keep a converted copy beside such a file.
RECORDER_SUFFIXES = (".m4a", ".m4b", ".mp4", ".aac", ".wma", ".webm", ".weba", ".mka", ".amr")
SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".au", ".sph", ".caf"),
    *RECORDER_SUFFIXES,
)
RATES = range(1000, 768_001)


def is_sound(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


class Recording(NamedTuple):
    path: Path
    offset: float = 0.0  # in seconds
    duration: float = math.inf


class Sound:
    def __init__(self, stream: Stream, recording: Recording) -> None:
        self._blocks, self._path, self.rate = stream.blocks, recording.path, stream.rate
        if self.rate not in RATES:
            raise damaged(self._path, f"it claims {self.rate:,} samples a second")
        # An estimate, for showing progress.
        self.seconds = min(max(stream.seconds - recording.offset, 0), recording.duration)
        self._left = round(min(recording.duration * self.rate, 2**62))
        self._held = next(filter(len, self._blocks), np.zeros(0, np.float32))
        if not (self._left and len(self._held)):
            remedy = "Record or copy it again, and check its offset if it has one."
            raise AsrlmError("there is no sound in it", path=self._path, remedy=remedy)

    def read(self, count: int) -> Floats:
        """The next samples: fewer than asked for only at the end."""
        count, blocks, held = min(count, self._left), [self._held], len(self._held)
        while held < count and (block := next(self._blocks, None)) is not None:
            blocks.append(block)
            held += len(block)
        joined: Floats = np.concatenate(blocks)
        samples, self._held = joined[:count], joined[count:]
        self._left -= len(samples)
        if not np.isfinite(samples).all():
            raise damaged(self._path, "a sample is NaN or infinite")
        return samples


@contextmanager
def open_sound(recording: Recording) -> Iterator[Sound]:
    check_exists(recording.path)
    path, offset = on_disk(recording.path), recording.offset
    try:
        if path.is_file() and not path.stat().st_size:
            raise AsrlmError("the file is empty", path=path, remedy="Record or copy it again.")
        with ExitStack() as stack:
            stream = stack.enter_context(open_with_ffmpeg(path, offset))
            stream = stream or stack.enter_context(open_with_libsndfile(path, offset))
            yield Sound(stream, recording)
    except AsrlmError as error:
        if error.path == path:
            error.path = recording.path  # the pipe, and not its copy
        raise
