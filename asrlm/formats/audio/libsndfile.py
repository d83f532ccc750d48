"""Uncompressed sound, such as WAV, AIFF and CAF, through soundfile."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from asrlm.core.errors import AsrlmError, import_extra
from asrlm.formats.audio.stream import Stream, damaged

BLOCK = 1 << 16  # samples
MISREAD = ("FLAC", "MP3", "OGG")  # libsndfile may stop before the end of these, with no error
# libsndfile reads what there is of a cut-off file, and says so only in its log.
WRONG_SIZE = re.compile(r"^\s*(?:data|SSND)\s*: (\d+) \(should be (\d+)\)", re.MULTILINE)
WRONG_COUNT = re.compile(r"frame count (\d+) does not match .* of (\d+)")  # in RF64
UNKNOWN_SIZE = 0x7F000000  # and above: what a program writes when it streams a file


@contextmanager
def open_with_libsndfile(path: Path, offset: float) -> Iterator[Stream]:
    soundfile = import_extra("soundfile", extra="audio")
    try:
        # Given a name, soundfile would take its suffix for the format.
        with path.open("rb") as raw, soundfile.SoundFile(raw.fileno(), closefd=False) as file:
            if file.format in MISREAD:
                raise damaged(path, "its header is broken")
            sizes = WRONG_SIZE.search(file.extra_info)
            if sizes and int(sizes[2]) + 1 < int(sizes[1]) < UNKNOWN_SIZE:
                raise damaged(path, f"it has {sizes[2]} of its {sizes[1]} bytes")
            counts = WRONG_COUNT.search(file.extra_info)
            if counts and int(counts[1]) < int(counts[2]):
                raise damaged(path, f"it has {counts[1]} of its {counts[2]} samples")
            if start := round(min(offset * file.samplerate, file.frames)):
                file.seek(start)
            blocks = file.blocks(BLOCK, frames=file.frames - start, dtype="float32", always_2d=True)
            mixed = (block.mean(axis=1) for block in blocks)
            yield Stream(file.samplerate, file.frames / file.samplerate, mixed)
    except soundfile.LibsndfileError as error:
        raise damaged(path, error.error_string) from None
    except OSError as error:
        cause = f"cannot read it ({error.strerror})"
        raise AsrlmError(cause, path=path, remedy="Name a file that you may read.") from None
