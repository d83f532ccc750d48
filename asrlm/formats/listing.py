"""Which files are read for a path that a user names: by readers, cache keys and output guards."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TypeGuard

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.files import COMPRESSED_SUFFIXES, format_suffix, is_file

Listing = dict[Path, list[Path]]

RECORDING_SUFFIXES = {  # by the transcript format that picks them from a folder
    "plain": ".txt",
    "ctm": ".ctm",
    "srt": ".srt",
    "vtt": ".vtt",
    "nlp": ".nlp",
    "whisper": ".json",
}

_SUFFIXES = re.compile(
    r"\S\.(te?xt|gz|bz2|xz|zst|trn|stm|ctm|srt|vtt|nlp|jsonl?|[ct]sv|ref|hyp)\Z", re.I
)
_CLUTTER = re.compile(
    r"\..*|.*(~|\.bak|\.orig)|__MACOSX|(README|LICEN[CS]E)(\.\w+)?|Thumbs\.db|desktop\.ini"
)


def is_path(source: object) -> TypeGuard[StrPath]:
    """A string is text, unless it names a file or looks like the name of one."""
    if not isinstance(source, str):
        return isinstance(source, os.PathLike)
    if is_file(source) or "\n" in source:
        return is_file(source)
    has_folder = bool({"/", "\\"} & set(source)) and not {"<", ">"} & set(source)
    in_folder = has_folder and (" " not in source or os.path.isdir(os.path.dirname(source)))  # noqa: PTH112, PTH120
    return in_folder or bool(_SUFFIXES.search(source))


def list_text(*sources: object) -> Listing:
    """For text and transcripts. Sentences in memory have no files."""
    listing: Listing = {}
    for source in sources:
        named = source.path if isinstance(source, Transcripts) else source
        items: Any = named if isinstance(named, list | tuple) else [named]
        for path in map(Path, items if items and is_path(items[0]) else ()):
            listing[path] = _files_of(path) if os.path.isdir(path) else [path]  # noqa: PTH112
    return listing


def text_files(*sources: object) -> list[Path]:
    return [file for files in list_text(*sources).values() for file in files]


def librispeech_files(folder: Path) -> list[Path]:
    """Every `SPEAKER-CHAPTER.trans.txt` under a folder."""
    texts = files_in(folder, (".txt", *COMPRESSED_SUFFIXES), nested=True)
    return [file for file in texts if ".trans.txt" in file.name]


def recording_files(folder: Path, kind: str | None = None) -> list[Path]:
    """The transcripts of a folder that has a recording in each file."""
    suffixes = [RECORDING_SUFFIXES[kind]] if kind else list(RECORDING_SUFFIXES.values())
    files = files_in(folder, (*suffixes, *COMPRESSED_SUFFIXES), nested=False)
    return [file for file in files if format_suffix(file) in suffixes]


def _files_of(folder: Path) -> list[Path]:
    return librispeech_files(folder) or recording_files(folder)


def files_in(folder: Path, suffixes: Collection[str], *, nested: bool) -> list[Path]:
    """In order of name, without hidden files, such as the `._NAME` that macOS leaves."""
    found = _walk(folder) if nested else (path for path in folder.iterdir() if not path.is_dir())
    return sorted(file for file in found if file.name[0] != "." and file.suffix.lower() in suffixes)


def files_under(folder: Path) -> list[Path]:
    """At any depth, in order of name, without hidden files, backups and the like."""
    return sorted(file for file in _walk(folder) if not is_clutter(file.name))


def is_clutter(name: str) -> bool:
    return bool(_CLUTTER.fullmatch(name))


def _walk(folder: Path) -> Iterator[Path]:
    """Links to folders are followed once. A broken link is listed, so that reading it fails."""
    seen = set()
    for place, folders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        if (real := os.path.realpath(place)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        yield from (Path(place, name) for name in names)


def _refuse(error: OSError) -> None:
    cause = f"cannot list the folder: {error.strerror}"
    raise AsrlmError(cause, path=error.filename, remedy="Check its owner.")
