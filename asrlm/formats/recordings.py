"""Which recordings there are: sound files, folders of them, Kaldi's `wav.scp`, or a manifest."""

import math
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.notes import note
from asrlm.formats import audio, manifests
from asrlm.formats.audio import Recording
from asrlm.formats.files import UTF8, check_exists, files_in, format_suffix, read_lines

SOUND_SUFFIXES = audio.SUFFIXES + audio.OTHER_SUFFIXES
MANIFEST_SUFFIXES = (".json", ".jsonl", ".manifest")
SCP_REMEDY = "Each line is an utterance id and the path of a sound file."


def find_recordings(sources: Sequence[StrPath], encoding: str = UTF8) -> dict[str, Recording]:
    """By utterance id. A file that no list names has its own name for an id, less its suffix."""
    files: list[Path] = []
    listed: list[tuple[str, Recording, Path, int | None]] = []
    for path in map(Path, sources):
        check_exists(path)
        if (path / "wav.scp").is_file():  # a data folder of Kaldi's
            listed += _read_scp(path / "wav.scp", encoding)
        elif path.is_dir():
            files += files_in(path, SOUND_SUFFIXES, nested=True)
        elif format_suffix(path) == ".scp":
            listed += _read_scp(path, encoding)
        elif format_suffix(path) in MANIFEST_SUFFIXES:
            listed += _read_manifest(path, encoding)
        else:
            files.append(path)
    stems = Counter(file.stem for file in dict.fromkeys(files))
    for file in dict.fromkeys(files):
        name = file.stem if stems[file.stem] == 1 else file.as_posix()
        listed.append(("_".join(name.split()) or "_", Recording(file), file, None))

    recordings: dict[str, Recording] = {}
    for utterance, recording, path, line in listed:
        if utterance in recordings:
            cause = f"the id {quote(utterance)} is already that of {recordings[utterance].path}"
            raise AsrlmError(cause, path=path, line=line, remedy="Give each recording its own id.")
        recordings[utterance] = recording
    if not recordings:
        remedy = "Give sound files, a wav.scp, a manifest, or emissions as .npy or .npz."
        raise AsrlmError("no recordings", path=next(iter(sources), None), remedy=remedy)
    return recordings


def _read_scp(path: Path, encoding: str) -> Iterator[tuple[str, Recording, Path, int]]:
    if path.with_name("segments").is_file():
        note(f"{path.with_name('segments')} is not read, so each recording is decoded whole")
    for number, line in read_lines(path, encoding=encoding):
        utterance, *rest = line.split(maxsplit=1)
        if not rest:
            raise AsrlmError("no path after the id", path=path, line=number, remedy=SCP_REMEDY)
        if rest[0].endswith("|") or rest[0].startswith("|"):
            cause = f"{quote(rest[0])} is a command, and asrlm runs none"
            remedy = f"Convert the sound first; FLAC and MP3 need no converting. {SCP_REMEDY}"
            raise AsrlmError(cause, path=path, line=number, remedy=remedy)
        name = rest[0][1:-1] if rest[0][0] == rest[0][-1] in "\"'" else rest[0]
        yield utterance, Recording(_locate(name, path)), path, number


def _read_manifest(path: Path, encoding: str) -> Iterator[tuple[str, Recording, Path, int]]:
    """An entry with an `offset` is that part of its file. Alone, a `duration` only describes it."""
    for utterance, (line, entry) in manifests.read_manifest(path, encoding).items():
        if not entry.audio_filepath:
            raise AsrlmError("no audio_filepath", path=path, line=line, remedy=manifests.REMEDY)
        recording = Recording(_locate(entry.audio_filepath, path))
        if entry.offset is not None:
            duration = entry.duration or math.inf
            if not (0 <= entry.offset < math.inf and duration > 0):
                cause = f"no part of a file starts at {entry.offset} and lasts {duration}"
                raise AsrlmError(cause, path=path, line=line, remedy="Give both in seconds.")
            recording = Recording(recording.path, entry.offset, duration)
        yield utterance, recording, path, line


def _locate(name: str, listing: Path) -> Path:
    """A relative path starts beside the list if there is such a file, and else here."""
    beside = listing.parent / name
    return beside if os.path.exists(beside) else Path(os.path.expanduser(name))  # noqa: PTH110, PTH111
