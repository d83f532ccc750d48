"""Where output may go: what can be written to, and what must not be replaced."""

import os
import stat
from collections.abc import Collection, Iterable
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.formats.files.suffixes import check_suffix

ANY_WRITE_BIT = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
LINKS_FOLLOWED = 40  # as many as Linux follows


def check_output(
    path: StrPath | None,
    *,
    inputs: Iterable[StrPath | None],
    suffixes: Collection[str] | None = None,
    outputs: Iterable[StrPath | None] = (),
) -> None:
    """Refuse, before any long work, a file that could not be written, that is also one of the
    `inputs` or the other `outputs`, or whose name promises a format not among `suffixes`."""
    if path is None:
        return
    target = Path("/dev/stdout" if str(path) == "-" else path)
    if target.is_dir():
        raise AsrlmError("this is a folder", path=path, remedy="Name a file to write.")
    sources = ("/dev/stdin" if str(source) == "-" else source for source in inputs if source)
    if target.is_file() and any(is_same_file(target, source) for source in sources):
        remedy = "Name another file."
        raise AsrlmError("the output would replace an input", path=path, remedy=remedy)
    if suffixes is not None:
        check_suffix(path, suffixes)
    if is_stream(path):
        return
    if any(is_same_file(target, other) for other in outputs if other):
        raise AsrlmError("two outputs name the same file", path=path, remedy="Name two files.")
    check_unprotected(target)
    check_folder(Path(os.path.realpath(target)).parent)


def check_folder(folder: Path) -> None:
    """Refuse, before any long work, a folder that could not be made or written to."""
    existing = next(place for place in (folder, *folder.resolve().parents) if place.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        cause = "no permission to write here" if existing.is_dir() else "this is not a folder"
        raise AsrlmError(cause, path=existing, remedy="Choose another place for the output.")


def check_unprotected(path: Path) -> None:
    """Renaming a new file over it would succeed whatever its mode, and root may write anywhere."""
    if path.is_file() and not (path.stat().st_mode & ANY_WRITE_BIT and os.access(path, os.W_OK)):
        remedy = "Name another file, or allow writing with chmod +w."
        raise AsrlmError("the file is write-protected", path=path, remedy=remedy)


def is_same_file(first: StrPath, second: StrPath) -> bool:
    """Through symbolic and hard links. Files that do not exist yet compare by name."""
    try:
        return Path(first).samefile(second)
    except (OSError, ValueError):
        return os.path.realpath(first) == os.path.realpath(second)


def is_stream(path: StrPath) -> bool:
    """An open file, a device or a pipe: it is written to, and never replaced."""
    return descriptor(path) is not None or (Path(path).exists() and not Path(path).is_file())


def descriptor(path: StrPath) -> int | None:
    """The open file that a name stands for, as `-`, `/dev/stdout` and `/dev/fd/1` do for 1."""
    if str(path) == "-":
        return 1
    link = Path(path)
    for _ in range(LINKS_FOLLOWED):
        if link.name.isdecimal() and is_same_file(link.parent, "/dev/fd"):
            return int(link.name)
        if not link.is_symlink():
            break
        link = link.parent / link.readlink()
    return None
