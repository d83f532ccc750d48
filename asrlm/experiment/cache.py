"""Keeps each finished stage, under a digest of its settings, its input files and the code."""

import dataclasses
import hashlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

import asrlm
from asrlm.formats.files import check_exists, write_text

Stage = TypeVar("Stage")


class Fingerprints:
    """Describes settings as JSON, with each `Path` standing for its contents."""

    def __init__(self) -> None:
        self.checksums: dict[str, str | None] = {}  # SHA-256, of every path that was described

    def key(self, inputs: object) -> str | None:
        """None if the inputs include a pipe or an object in memory, which have no checksum."""
        opaque: list[object] = []
        description = json.dumps([code_digest(), self._describe(inputs, opaque, contents=True)])
        return None if opaque else hashlib.sha256(description.encode()).hexdigest()

    def settings(self, inputs: object) -> Any:
        return self._describe(inputs, [], contents=False)

    def _describe(self, value: object, opaque: list[object], *, contents: bool) -> Any:
        def describe(item: object) -> Any:
            return self._describe(item, opaque, contents=contents)

        if isinstance(value, Path):
            if self._checksum(value) is None:
                opaque.append(value)
            return [value.suffixes, self._checksum(value)] if contents else str(value)
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list | tuple):
            return list(map(describe, value))
        if isinstance(value, dict):
            return {str(key): describe(item) for key, item in value.items()}
        if dataclasses.is_dataclass(value) and type(value).__module__.startswith("asrlm."):
            fields = {f.name: describe(getattr(value, f.name)) for f in dataclasses.fields(value)}
            return {"kind": type(value).__name__, **fields}
        opaque.append(value)
        return f"a {type(value).__name__} in memory"

    def _checksum(self, path: Path) -> str | None:
        if str(path) not in self.checksums:
            check_exists(path)
            if path.is_dir():
                files = sorted(file for file in path.rglob("*") if file.is_file())
                self.checksums[str(path)] = _digest_of_files(files, path)
            else:
                self.checksums[str(path)] = _digest_of_file(path) if path.is_file() else None
        return self.checksums[str(path)]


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
    package = Path(asrlm.__file__).parent
    return _digest_of_files(sorted(package.rglob("*.py")), package)


def _digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digest_of_files(files: Iterable[Path], root: Path) -> str:
    listing = {file.relative_to(root).as_posix(): _digest_of_file(file) for file in files}
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()
