"""The files of a folder that may be input."""

import os
import re
from pathlib import Path

from asrlm.core.errors import AsrlmError

_CLUTTER = re.compile(
    r"\..*|.*(~|\.bak|\.orig)|__MACOSX|(README|LICEN[CS]E)(\.\w+)?|Thumbs\.db|desktop\.ini"
)


def files_under(folder: Path) -> list[Path]:
    """At any depth, in order of name, without hidden files, backups and the like. Links to folders
    are followed once, and a broken link is listed, so that reading it fails."""
    files: list[Path] = []
    seen = set()
    for place, folders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        if (real := os.path.realpath(place)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        files += [Path(place, name) for name in names if not is_clutter(name)]
    return sorted(files)


def is_clutter(name: str) -> bool:
    return bool(_CLUTTER.fullmatch(name))


def _refuse(error: OSError) -> None:
    cause = f"cannot list the folder: {error.strerror}"
    raise AsrlmError(cause, path=error.filename, remedy="Check its owner.")
