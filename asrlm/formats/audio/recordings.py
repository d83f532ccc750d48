"""Which recordings there are: sound files, folders of them, Kaldi's lists, or a manifest."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.names import short_names
from asrlm.core.notes import note
from asrlm.formats import audio
from asrlm.formats.audio import Recording
from asrlm.formats.files import UTF8, check_exists, format_suffix, read_lines
from asrlm.formats.listing import files_in
from asrlm.formats.text import manifests

MANIFEST_SUFFIXES = (".json", ".jsonl", ".manifest")
TABLE_SUFFIXES = (".txt", ".csv", ".tsv", ".lst", ".list")
SEGMENTS_REMEDY = "Each line is an utterance id, a recording's id, a start and an end in seconds."
SCP_REMEDY = "Each line is an utterance id and the path of a sound file."

_Listed = tuple[str, Recording, Path, int | None]  # with its id, and the file and line that name it


def find_recordings(sources: Sequence[StrPath], encoding: str = UTF8) -> dict[str, Recording]:
    """By utterance id. A file that no list names has its own name for an id, less its suffix."""
    files: list[Path] = []
    listed: list[_Listed] = []
    for path in map(Path, sources):
        check_exists(path)
        if (path / "wav.scp").is_file():
            listed += _read_kaldi_folder(path, encoding)
        elif path.is_dir():
            files += _sound_in(path)
        elif format_suffix(path) == ".scp":
            if path.with_name("segments").is_file():
                note(f"each recording is decoded whole; for its segments, name {path.parent}/")
            listed += _read_scp(path, encoding)
        elif format_suffix(path) in MANIFEST_SUFFIXES:
            listed += _read_manifest(path, encoding)
        elif format_suffix(path) in TABLE_SUFFIXES:
            remedy = f"List recordings in a *.jsonl manifest or a *.scp file. {SCP_REMEDY}"
            raise AsrlmError("neither sound nor a list that is known", path=path, remedy=remedy)
        else:
            files.append(path)
    files = list(dict.fromkeys(files))
    stems = Counter(file.stem for file in files)
    twins = [file for file in files if stems[file.stem] > 1]
    names = dict(zip(twins, short_names(twins), strict=True))
    for file in files:
        name = names.get(file, file.stem)
        listed.append(("_".join(name.split()) or "_", Recording(file), file, None))
    if not listed:
        remedy = "Give sound files, a wav.scp, a manifest, or emissions as .npy or .npz."
        raise AsrlmError("no recordings", path=next(iter(sources), None), remedy=remedy)
    return _by_id(listed)


def _by_id(listed: Iterable[_Listed]) -> dict[str, Recording]:
    recordings: dict[str, Recording] = {}
    for utterance, recording, path, line in listed:
        if utterance in recordings:
            cause = f"the id {quote(utterance)} is already that of {recordings[utterance].path}"
            raise AsrlmError(cause, path=path, line=line, remedy="Give each recording its own id.")
        recordings[utterance] = recording
    return recordings


def _sound_in(folder: Path) -> list[Path]:
    """A phone's or a browser's file is heard once if it has been converted beside itself."""
    files = files_in(folder, audio.SUFFIXES, nested=True)
    others = {file for file in files if file.suffix.lower() not in audio.RECORDER_SUFFIXES}
    converted = {file.with_suffix("") for file in others}
    return [file for file in files if file in others or file.with_suffix("") not in converted]


def _read_kaldi_folder(folder: Path, encoding: str) -> Iterator[_Listed]:
    """Its utterances are the lines of `segments`, or the recordings if there is no such file."""
    listed, path = _read_scp(folder / "wav.scp", encoding), folder / "segments"
    if not path.is_file():
        yield from listed
        return
    wholes = _by_id(listed)
    for number, line in read_lines(path, encoding=encoding):
        try:
            utterance, name, *times = line.split()
            start, end = map(float, times)
        except ValueError:
            cause = f"{quote(line)} is not a segment"
            raise AsrlmError(cause, path=path, line=number, remedy=SEGMENTS_REMEDY) from None
        if name not in wholes:
            cause = f"wav.scp has no recording {quote(name)}"
            raise AsrlmError(cause, path=path, line=number, remedy=SEGMENTS_REMEDY)
        duration = math.inf if end == -1 else end - start  # Kaldi's mark for "to the end"
        yield utterance, _part_of(wholes[name], start, duration, path, number), path, number


def _read_scp(path: Path, encoding: str) -> Iterator[_Listed]:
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


def _read_manifest(path: Path, encoding: str) -> Iterator[_Listed]:
    """An entry with an `offset` is that part of its file. Alone, a `duration` only describes it."""
    for utterance, (line, entry) in manifests.read_manifest(path, encoding).items():
        if not entry.audio_filepath:
            raise AsrlmError("no audio_filepath", path=path, line=line, remedy=manifests.REMEDY)
        recording = Recording(_locate(entry.audio_filepath, path))
        if entry.offset is not None:
            recording = _part_of(recording, entry.offset, entry.duration or math.inf, path, line)
        yield utterance, recording, path, line


def _part_of(whole: Recording, offset: float, duration: float, path: Path, line: int) -> Recording:
    if not (0 <= offset < math.inf and duration > 0):
        cause = f"no part of a file starts at {offset:g} and lasts {duration:g}"
        raise AsrlmError(cause, path=path, line=line, remedy="Give its times in seconds.")
    return Recording(whole.path, offset, duration)


def _locate(name: str, listing: Path) -> Path:
    """A relative path starts beside the list if there is such a file, and else here."""
    beside = listing.parent / name
    return beside if os.path.exists(beside) else Path(os.path.expanduser(name))  # noqa: PTH110, PTH111
