"""Keeps each finished stage, under a digest of its settings, its input files and the code."""

import dataclasses
import hashlib
import json
import os
from collections.abc import Callable, Sequence, Sized
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

import asrlm
from asrlm.formats.files import check_exists, write_text
from asrlm.formats.files.pipes import on_disk
from asrlm.formats.listing import Listing
from asrlm.search.space import SearchSpace

Stage = TypeVar("Stage")
CACHE_FOLDER = ".cache"
# Settings that may hold the data itself, in place of a path.
DATA_KEYS = (
    *("train", "held_out", "vocabulary", "dev", "dev_ref", "test", "test_ref"),
    *("hot_words", "labels", "speakers"),
)


class Fingerprints:
    """Describes settings as JSON, with each `Path` standing for the files that are read for it."""

    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self.checksum = cache(_digest_of_file)

    def key(self, inputs: object) -> str | None:
        """None if the inputs include an object in memory, whose code and data have no checksum."""
        opaque: list[object] = []

        def leaf(value: object) -> object:
            if isinstance(value, Path):  # a file's name can give its format and an utterance's id
                return value.name, self.checksum_of_all(value)
            opaque.append(value)
            return None

        digest = _digest_of_json([code_digest(), describe(inputs, leaf)])
        return None if opaque else digest

    def checksum_of_all(self, path: Path) -> str:
        """Of the names and contents of the files that are read for this path."""
        return _digest_of_files(self._listing.get(path, [path]), self.checksum)


def describe(value: object, leaf: Callable[[object], object]) -> Any:
    """Settings as JSON. `leaf` describes each file, and any object that is not one of our plans."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [describe(item, leaf) for item in value]
    if isinstance(value, dict):
        return {str(key): describe(item, leaf) for key, item in value.items()}
    is_ours = dataclasses.is_dataclass(value) and type(value).__module__.startswith("asrlm.")
    if not is_ours or isinstance(value, Sized | SearchSpace):
        return leaf(value)
    settings = describe(vars(value), leaf)
    for key in DATA_KEYS:
        if _is_data(getattr(value, key, None)):
            settings[key] = f"in memory, SHA-256 {_digest_of_json(settings[key])}"
    return {"kind": type(value).__name__, **settings}


def _is_data(value: object) -> bool:
    return isinstance(value, str | list | dict) and not isinstance(next(iter(value), None), Path)


class StageCache:
    """With no folder, or for a stage with no key, nothing is kept."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def load(self, key: str | None, kind: type[Stage]) -> Stage | None:
        if self._folder is None or key is None:
            return None
        try:
            return msgspec.convert(json.loads((self._folder / f"{key}.json").read_bytes()), kind)
        except (OSError, ValueError):  # not there yet, or damaged: compute it again
            return None

    def save(self, key: str | None, stage: object) -> None:
        if self._folder is not None and key is not None:
            write_text(self._folder / f"{key}.json", json.dumps(msgspec.to_builtins(stage)))


@cache
def code_digest() -> str:
    return _digest_of_files(sorted(Path(asrlm.__file__).parent.rglob("*.py")), _digest_of_file)


def _digest_of_file(path: Path) -> str:
    check_exists(path)
    with on_disk(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digest_of_files(files: Sequence[Path], checksum: Callable[[Path], str]) -> str:
    root = os.path.commonpath([file.absolute().parent for file in files] or [Path()])
    return _digest_of_json({os.path.relpath(file, root): checksum(file) for file in files})


def _digest_of_json(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
