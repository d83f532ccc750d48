"""A result folder may hold the user's files too. A manifest of digests says which ones asrlm wrote,
and only those are replaced or deleted."""

import hashlib
import json
import shutil
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from asrlm.core.errors import AsrlmError, StrPath, list_some
from asrlm.core.notes import note
from asrlm.formats.files import check_folder, check_output, create
from asrlm.formats.files.structured import write_json
from asrlm.formats.files.targets import check_unprotected, is_same_file
from asrlm.report.folder import RECIPE_FILE, file_names, places
from asrlm.report.tex import OPENING

MANIFEST = ".asrlm-files.json"
LOCK = ".asrlm-lock"
VERSION = 1
PLOTS = (".svg", ".pdf")

Manifest = dict[str, list[str]]  # a file has two digests while it is being replaced
NOT_OURS = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


class _ManifestFile(msgspec.Struct):
    format_version: int
    files: Manifest


@contextmanager
def result_folder(
    folder: Path, names: Iterable[str], inputs: Iterable[StrPath]
) -> Iterator["ResultFolder"]:
    """Lock the folder for one run. Refuse at once if files of these names may not be written."""
    check_folder(folder)
    new = list(takewhile(lambda place: not place.exists(), (folder, *folder.parents)))
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / LOCK).acquire(blocking=False)
    except Timeout:
        remedy = "Wait until it ends, or name another folder with --out."
        raise AsrlmError("another run is writing here", path=folder, remedy=remedy) from None
    try:
        with held:
            result = ResultFolder(folder, list(inputs))
            result.check(names)
            yield result
    except BaseException:
        with suppress(OSError):  # a run that kept nothing leaves no folder
            if new and {file.name for file in folder.iterdir()} <= {LOCK}:
                (folder / LOCK).unlink(missing_ok=True)
                for place in new:
                    place.rmdir()
        raise


class ResultFolder:
    def __init__(self, folder: Path, inputs: list[StrPath]) -> None:
        self._folder, self._inputs = folder, inputs
        try:
            stored = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_ManifestFile)
            self._manifest = stored.files
            self._unverified: list[str] = []
        except (OSError, msgspec.MsgspecError):
            # Without digests a small edit would not show, so a copy of them is kept.
            self._unverified = unlisted_files(folder)
            self._manifest = {name: [self._digest(name)] for name in self._unverified}

    def check(self, names: Iterable[str]) -> None:
        for name in names:
            path = self._folder / name
            check_output(path, inputs=self._inputs)
            if (path.exists() or path.is_symlink()) and not self._is_ours(name):
                cause = "asrlm did not write this file, or it has been edited since"
                remedy = "Move it away, or name another folder with --out."
                raise AsrlmError(cause, path=path, remedy=remedy)

    def replace(self, write: Callable[[Path], None]) -> None:
        """`write` fills an empty folder, whose files then take the place of the last run's."""
        with TemporaryDirectory(prefix=".partial-", dir=self._folder) as scratch:
            write(Path(scratch))
            files = (file for file in sorted(Path(scratch).rglob("*")) if file.is_file())
            made = {file.relative_to(scratch).as_posix(): file for file in files}
            self.check(made)
            self._keep_unverified()
            new = {name: [_digest(file)] for name, file in made.items()}
            stale = [name for name in self._manifest if name not in new and self._is_ours(name)]
            both = {name: new[name] + self._manifest.get(name, []) for name in new}
            self._write_manifest(self._manifest | both)
            for name, file in made.items():
                with create(self._folder / name) as stream:
                    stream.write(file.read_bytes())
        # An old plot would pass for this run's. An old row may be all that is left of a long run.
        kept = {name: self._manifest[name] for name in stale if not name.endswith(PLOTS)}
        for name in set(stale) - kept.keys():
            self._delete(self._folder / name)
        self._write_manifest(kept | new)
        if rows := list_some(sorted({Path(name).stem for name in kept if name != RECIPE_FILE})):
            note(f"{self._folder} also holds the files of rows that this run lacks: {rows}")

    def _is_ours(self, name: str) -> bool:
        is_inside = not Path(name).is_absolute() and ".." not in Path(name).parts
        return is_inside and self._digest(name) in self._manifest.get(name, ())

    def _digest(self, name: str) -> str:
        return _digest(self._folder / name) if (self._folder / name).is_file() else ""

    def _delete(self, path: Path) -> None:
        if any(is_same_file(path, source) for source in self._inputs):
            return
        with suppress(AsrlmError, OSError):  # it is write-protected, or its folder holds more
            check_unprotected(path)
            path.unlink()
            for parent in takewhile(lambda parent: parent != self._folder, path.parents):
                parent.rmdir()

    def _keep_unverified(self) -> None:
        if not self._unverified:
            return
        earlier = Path(mkdtemp(prefix="earlier-", dir=self._folder))
        for name in filter(self._is_ours, self._unverified):
            (earlier / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self._folder / name, earlier / name)
        note(f"the results that were here are now in {earlier}")

    def _write_manifest(self, manifest: Manifest) -> None:
        write_json(self._folder / MANIFEST, {"format_version": VERSION, "files": manifest})


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def unlisted_files(folder: Path) -> list[str]:
    """Ours in a folder with no manifest, such as one of version 0.1.0: those that agree with its
    results.json, if that is asrlm's."""
    with suppress(*NOT_OURS):
        results = json.loads((folder / "results.json").read_bytes())
        if results["provenance"]["code_sha256"]:
            return [name for name, agrees in _agreement(folder, results) if agrees]
    return []


def _agreement(folder: Path, results: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    def read(name: str) -> bytes:
        return (folder / name).read_bytes() if (folder / name).is_file() else b""

    page, conditions = read("report.html"), results.get("conditions", {"": results})
    yield "results.json", True
    yield "results.csv", read("results.csv").startswith(b"condition,name,smoothing,order,")
    yield "results.md", b"| first pass" in read("results.md")
    yield "results.tex", read("results.tex").startswith(OPENING.encode())
    recipe = hashlib.sha256(read(RECIPE_FILE)).hexdigest()
    yield RECIPE_FILE, recipe == results["provenance"].get("recipe_sha256")
    yield "report.html", f"Made by asrlm {results['provenance']['version']},".encode() in page
    for place, table in zip(places(conditions), conditions.values(), strict=True):
        for plot in (folder / place).glob("plots/*.svg"):
            name = f"{place}plots/{plot.name}"
            yield name, b"base64," + b64encode(read(name)) + b'"' in page
            yield (name := f"{place}plots/{plot.stem}.pdf"), b"/Creator (asrlm)" in read(name)
        systems = [table["first_pass"], table["oracle"], *table["rows"]]
        for stem, system in zip(file_names(s["name"] for s in systems), systems, strict=True):
            lines = read(name := f"{place}transcripts/{stem}.txt").count(b"\n")
            yield name, lines == system["utterances"]
            with suppress(*NOT_OURS):
                weights = json.loads(read(name := f"{place}weights/{stem}.json"))
                yield name, system["weights"].items() <= weights.items()
