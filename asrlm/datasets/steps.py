"""Data as steps, each of which makes some files from a download or from earlier steps' files.

A step runs only if one of its files is missing. It works in a scratch folder, so each file or
folder appears whole or not at all, and none that is there is replaced.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from asrlm.core.errors import AsrlmError
from asrlm.core.notes import note
from asrlm.datasets.download import TRY_AGAIN, Download
from asrlm.formats.files import check_folder


@dataclass(frozen=True)
class Step:
    folder: str  # under the root
    names: Sequence[str]  # what it makes there
    source: "Download | Sequence[Step]"
    # Gets the downloaded file, or else the root; and the scratch folder, to make `names` in.
    build: Callable[[Path, Path], object] = lambda source, scratch: None
    is_genuine: Callable[[Path], bool] = lambda made: True
    extras: Sequence[str] = ()  # kept too, if they come

    def targets(self, root: Path) -> list[Path]:
        return [root / self.folder / name for name in self.names]


def bring(parts: Mapping[str, Sequence[Step]], root: Path, mirror: str | None) -> list[Path]:
    """Make what the parts lack. Returns all their files and folders."""
    seen: set[Path] = set()
    due = {part: list(_due(steps, root, seen)) for part, steps in parts.items()}
    if sizes := [f"{part} ({size})" for part, steps in due.items() if (size := _size(steps))]:
        choice = "; --only PART brings just one" if len(sizes) > 1 else ""
        note(f"downloading into {root}: {', '.join(sizes)}{choice}")
    for steps in due.values():
        for step in steps:
            _run(step, root, mirror)
    return [target for steps in parts.values() for step in steps for target in step.targets(root)]


def _due(steps: Iterable[Step], root: Path, seen: set[Path]) -> Iterator[Step]:
    """Those that must run, each once and after those that it needs."""
    for step in steps:
        if seen.issuperset(targets := step.targets(root)):
            continue
        seen.update(targets)
        for target in filter(Path.exists, targets):
            if not step.is_genuine(target):
                remedy = "Move it away, and fetch again."
                raise AsrlmError("this differs from the published data", path=target, remedy=remedy)
        if not all(map(Path.exists, targets)):
            check_folder(root / step.folder)
            if not isinstance(step.source, Download):
                yield from _due(step.source, root, seen)
            yield step


def _size(steps: Iterable[Step]) -> str:
    sizes = [step.source.megabytes for step in steps if isinstance(step.source, Download)]
    known = math.ceil(sum(filter(None, sizes)))
    return " and ".join([f"{known:,} MB"] * bool(known) + ["of unknown size"] * (None in sizes))


def _run(step: Step, root: Path, mirror: str | None) -> None:
    (folder := root / step.folder).mkdir(parents=True, exist_ok=True)
    # It is on the folder's disk, so what is made in it moves there at once.
    with TemporaryDirectory(prefix=".partial-", dir=folder) as place:
        scratch = Path(place)
        if isinstance(step.source, Download):
            _build_from(step.source.at(mirror), step, scratch)
        else:
            step.build(root, scratch)
        for name in (*step.names, *step.extras):
            if (scratch / name).exists() and not (folder / name).exists():
                (scratch / name).replace(folder / name)


def _build_from(download: Download, step: Step, scratch: Path) -> None:
    file = download.into(scratch)
    try:
        step.build(file, scratch)
    except AsrlmError as error:
        if error.path == file:
            error.path, error.remedy = download.url, TRY_AGAIN
        raise
    for name in step.names:
        if not step.is_genuine(scratch / name):
            cause = f"its {name} differs from the published data"
            raise AsrlmError(cause, path=download.url, remedy=TRY_AGAIN)
