"""What results call a file. An absolute path would show the user's name and folders."""

from collections.abc import Iterable
from pathlib import Path

from asrlm.core.errors import StrPath


def short_names(paths: Iterable[StrPath]) -> list[str]:
    """A path below the working folder stays as typed. Any other keeps only as many of its last
    parts as tell it from the rest."""
    given = list(map(Path, paths))
    distinct = {path.parts[bool(path.anchor) :] for path in given}

    def shortened(path: Path) -> str:
        parts = path.parts[bool(path.anchor) :]
        if not path.anchor and ".." not in parts:
            return path.as_posix()
        lengths = range(1, len(parts))
        unique = (n for n in lengths if sum(o[-n:] == parts[-n:] for o in distinct) == 1)
        return "/".join(parts[-next(unique, len(parts)) :])

    return list(map(shortened, given))
