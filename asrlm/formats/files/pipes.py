"""A pipe can be read only once, so it is copied to a private file, which is removed at exit."""

import os
import sys
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import BinaryIO

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.progress import progress

STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")
MEBIBYTE = 1 << 20

_copies: dict[Hashable, Path] = {}
_by_name: dict[str, Path] = {}
_inherited: dict[str, Path] = {}  # a worker reads the copies that the command's process made
_temp: ContextVar[StrPath | None] = ContextVar("temp", default=None)


def is_pipe(path: StrPath) -> bool:
    """Standard input, a named pipe, or the shell's `<(...)`."""
    is_fifo = os.path.exists(path) and Path(path).is_fifo()  # noqa: PTH110 (as in `check_exists`)
    return is_fifo or str(path) in STANDARD_INPUT or str(path) in _inherited


def on_disk(path: StrPath) -> Path:
    """The file to open or map for this path: itself, or the copy of a pipe."""
    if not is_pipe(path):
        return Path(path)
    _by_name[str(path)] = _inherited.get(str(path)) or _current_copy(path)
    return _by_name[str(path)]


def check_named_once(paths: Iterable[StrPath]) -> None:
    """Two inputs from one pipe would be the same text, which is never what is meant."""
    seen = set()
    for path in filter(is_pipe, paths):
        if _identity(path) in seen:
            remedy = "Give the other input as a file, or as <(COMMAND)."
            raise AsrlmError("this pipe is named twice", path=path, remedy=remedy)
        seen.add(_identity(path))


@contextmanager
def copying_to(temp: StrPath | None) -> Iterator[None]:
    """New copies go under this folder, and not under the system's temporary one."""
    token = _temp.set(temp)
    try:
        yield
    finally:
        _temp.reset(token)


def copies() -> dict[str, Path]:
    """For `inherit` in another process, to which `-` or `/dev/fd/63` means something else."""
    return dict(_by_name)


def inherit(copies: Mapping[str, Path]) -> None:
    global _inherited
    _inherited = dict(copies)


def _current_copy(path: StrPath) -> Path:
    pipe = _identity(path)
    if str(path) in STANDARD_INPUT:
        if sys.stdin is None:
            raise AsrlmError("standard input is closed", path=path, remedy="Name a file.")
        if pipe not in _copies:
            _copies[pipe] = _copy(sys.stdin.buffer, path)
        return _copies[pipe]
    # A named pipe may get a new writer. Only the first reading waits for one.
    flags = os.O_RDONLY | (os.O_NONBLOCK if pipe in _copies else 0)
    with os.fdopen(os.open(path, flags), "rb") as stream:
        os.set_blocking(stream.fileno(), True)
        if pipe not in _copies or stream.peek():
            copy = _copy(stream, path)
            pipe = _identity(path)  # writing has changed its time
            _copies[pipe] = copy
    return _copies[pipe]


def _identity(path: StrPath) -> Hashable:
    if str(path) in STANDARD_INPUT:
        return sys.stdin
    status = Path(path).stat()
    return status.st_dev, status.st_ino, status.st_mtime_ns


def scratch_folder() -> Path:
    """A new and private one, which is removed at exit."""
    temp = _temp.get()
    return Path(mkdtemp(dir=_folder(None if temp is None else os.fspath(temp)).name))


@cache
def _folder(temp: str | None) -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="asrlm-", dir=temp and Path(temp).absolute())


def _copy(stream: BinaryIO, path: StrPath) -> Path:
    try:
        copy = scratch_folder() / Path(path).name
        with copy.open("wb") as file, progress(f"Reading {path}, MiB") as advance:
            while data := stream.read(MEBIBYTE):
                advance(file.write(data) / MEBIBYTE)
    except OSError as error:
        cause = f"cannot copy the pipe to a temporary file: {error.strerror or error}"
        remedy = "Name a folder that exists and has room, with --temp or TMPDIR."
        raise AsrlmError(cause, path=path, remedy=remedy) from error
    return copy
