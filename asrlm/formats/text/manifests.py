"""JSON Lines manifests, as NeMo's: `{"audio_filepath": "u1.wav", "text": "hi"}`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.formats.files.structured import expect, read_json_values

OWN_KEY = re.compile(r'[\[{].*"(audio_filepath|id)"\s*:', re.DOTALL)
LIST_KEY = re.compile(r'"input1?"\s*:')
REMEDY = 'Each line is like {"audio_filepath": "u1.wav", "text": "hi"}.'


@dataclass
class Entry:
    audio_filepath: str | None = None
    id: str | int | None = None
    offset: float | None = None
    duration: float | None = None


def recognises(path: Path, head: str) -> bool:
    """HyPoradise's lists may have an `id` too, and hold their text under `input`."""
    return bool(OWN_KEY.match(head)) and (not LIST_KEY.search(head) or '"text"' in head)


def read_manifest(path: StrPath, encoding: str) -> dict[str, tuple[int, Entry]]:
    return entries_of(read_json_values(path, encoding), path)


def entries_of(values: Iterable[tuple[int, Any]], path: StrPath) -> dict[str, tuple[int, Entry]]:
    """Utterance id -> its line number and entry."""
    rows = [
        (line, expect(value, Entry, "a manifest entry", path, line, remedy=REMEDY))
        for line, value in values
    ]
    entries: dict[str, tuple[int, Entry]] = {}
    for utterance, (line, entry) in zip(_ids([entry for _, entry in rows]), rows, strict=True):
        if not utterance:
            raise AsrlmError("no audio_filepath and no id", path=path, line=line, remedy=REMEDY)
        if utterance in entries:
            cause = f"{quote(utterance)} already stands on line {entries[utterance][0]}"
            raise AsrlmError(cause, path=path, line=line, remedy="Give each utterance one line.")
        entries[utterance] = line, entry
    return entries


def ids_of_files(files: Sequence[str]) -> list[str]:
    """Each audio file's name, less its suffix; or its whole path, if two files share a name."""
    names = [PureWindowsPath(file).stem for file in files]  # which takes either kind of slash
    return ["_".join(id.split()) for id in (names if len(set(names)) == len(set(files)) else files)]


def _ids(entries: Sequence[Entry]) -> list[str]:
    """The `id`; else that of the audio file, with the offset where a file has several entries."""
    names = ids_of_files([entry.audio_filepath or "" for entry in entries])
    if len(set(names)) < len(names):
        names = [n and f"{n}-{e.offset or 0:.3f}" for n, e in zip(names, entries, strict=True)]
    ids = [n if e.id is None else str(e.id) for n, e in zip(names, entries, strict=True)]
    return ["_".join(utterance.split()) for utterance in ids]
