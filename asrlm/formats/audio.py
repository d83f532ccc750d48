"""Sound files, read a block at a time and mixed down to one channel."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from asrlm.core.arrays import Floats
from asrlm.core.errors import AsrlmError, import_extra
from asrlm.core.notes import note
from asrlm.formats.files import check_exists

SUFFIXES = (
    ".wav",
    ".flac",
    ".mp3",
    ".ogg",
    ".oga",
    ".opus",
    ".aif",
    ".aiff",
    ".au",
    ".sph",
    ".caf",
)
OTHER_SUFFIXES = (".m4a", ".aac", ".wma", ".webm", ".amr")  # named and refused, not passed over
RATES = range(1000, 768_001)

# libsndfile reads what there is of a cut-off file, and says so only in its log.
_WRONG_SIZE = re.compile(r"^\s*(?:data|SSND)\s*: (\d+) \(should be (\d+)\)", re.MULTILINE)
_UNKNOWN_SIZE = 0x7FFF0000  # and above: what a program writes when it streams a file
_UNENDED_OGG = "Junk after the last page"


class Recording(NamedTuple):
    path: Path
    offset: float = 0.0  # in seconds
    duration: float = math.inf


class Sound:
    def __init__(self, file: Any, recording: Recording) -> None:
        self._file, self._path, self.rate = file, recording.path, int(file.samplerate)
        start = min(round(recording.offset * self.rate), file.frames)
        self._left = round(min(file.frames - start, recording.duration * self.rate))
        self.seconds = self._left / self.rate
        if self.rate not in RATES:
            raise _damaged(self._path, f"it claims {self.rate:,} samples a second")
        if not self._left:
            remedy = "Record or copy it again, and check its offset if it has one."
            raise AsrlmError("there is no sound in it", path=self._path, remedy=remedy)
        sizes = _WRONG_SIZE.search(file.extra_info)
        if sizes and int(sizes[2]) + 1 < int(sizes[1]) < _UNKNOWN_SIZE:
            raise _damaged(self._path, f"it has {sizes[2]} of its {sizes[1]} bytes")
        if _UNENDED_OGG in file.extra_info:
            raise _damaged(self._path, "it ends early")
        if start:
            file.seek(start)

    def read(self, count: int) -> Floats:
        """The next samples: fewer than asked for only at the end."""
        wanted = min(count, self._left)
        channels = self._file.read(wanted, dtype="float32", always_2d=True)
        self._left -= len(channels)
        if len(channels) < wanted:
            if self._file.format != "MP3":  # whose stated length may be a guess
                raise _damaged(self._path, "it ends early")
            if self._left > self.rate:
                note(f"{self._path} may be cut off: {self._left // self.rate} s of it are missing")
        if not np.isfinite(channels).all():
            raise _damaged(self._path, "a sample is NaN or infinite")
        samples: Floats = channels.mean(axis=1)
        return samples


@contextmanager
def open_sound(recording: Recording) -> Iterator[Sound]:
    soundfile, path = import_extra("soundfile", extra="audio"), recording.path
    check_exists(path)
    if path.is_file() and not path.stat().st_size:
        raise AsrlmError("the file is empty", path=path, remedy="Record or copy it again.")
    try:
        with soundfile.SoundFile(path.absolute()) as file:
            yield Sound(file, recording)
    except soundfile.SoundFileError as error:
        raise _damaged(path, getattr(error, "error_string", str(error)).rstrip(".")) from None
    except TypeError:  # soundfile takes *.raw for bare samples, and asks for their rate
        if path.suffix.lower() != ".raw":
            raise
        raise _damaged(path, "it has no header") from None


def _damaged(path: Path, reason: str) -> AsrlmError:
    return AsrlmError(
        f"damaged, or not sound in a known format ({reason})",
        path=path,
        remedy="Copy it again, or convert it to WAV or FLAC.",
    )
