"""What the formats that come as folders share: a file for each utterance, or tables keyed by id."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from asrlm.core.errors import AsrlmError, list_some, quote
from asrlm.core.notes import note
from asrlm.formats.audio import SUFFIXES as SOUND_SUFFIXES
from asrlm.formats.files import (
    COMPRESSED_SUFFIXES,
    check_exists,
    format_suffix,
    read_first_lines,
    read_lines,
)
from asrlm.formats.options import ReadOptions

Table = dict[str, tuple[int, str]]  # id -> its line number, and the rest of that line

LIST_SUFFIXES = (".hyp", ".json", ".jsonl", ".nbest", ".score", ".txt")
TRIED_FILES = 20
REDO = "The folder is incomplete or mixes two runs; copy or decode it again."


def list_files(path: Path) -> tuple[list[Path], list[Path]]:
    """A folder's files with the commonest suffix, and the others, such as a README or sound."""
    check_exists(path)
    if not path.is_dir():
        return [path], []
    files = sorted(f for f in path.iterdir() if f.is_file() and not f.name.startswith("."))
    by_suffix = defaultdict(list)
    for file in [f for f in files if f.suffix.lower() not in SOUND_SUFFIXES] or files:
        by_suffix[format_suffix(file) if format_suffix(file) in LIST_SUFFIXES else ""].append(file)
    kinds = [kind for kind in (*LIST_SUFFIXES, "") if kind in by_suffix]
    lists = max(map(by_suffix.__getitem__, kinds), key=len, default=[])
    return lists, sorted(set(files) - set(lists))


def utterance_files(path: Path) -> dict[str, Path]:
    """Each file of a folder, or the one file, under its name less the usual suffixes."""
    lists, others = list_files(path)
    if others:
        note(f"{path}: not read as lists: {list_some(file.name for file in others)}")
    files: dict[str, Path] = {}
    for file in lists:
        name = file
        while name.suffix.lower() in (*COMPRESSED_SUFFIXES, *LIST_SUFFIXES):
            name = name.with_suffix("")
        utterance = "_".join(name.name.split())
        if files.setdefault(utterance, file) != file:
            cause = f"{files[utterance].name} is also the list of {quote(utterance)}"
            raise AsrlmError(cause, path=file, remedy="Keep one of the two files.")
    return files


def first_lines_of(path: Path, encoding: str) -> str:
    """Of a file, or of a folder's first list that is not empty."""
    if not path.is_dir():
        return read_first_lines(path, encoding=encoding)
    for file in list_files(path)[0][:TRIED_FILES]:
        with suppress(AsrlmError):  # a folder may hold anything beside its format's files
            if head := read_first_lines(file, encoding=encoding):
                return head
    return ""


def note_empty(file: Path) -> None:
    note(f"{file}: no hypotheses, so the utterance is left out")


def find_file(folder: Path, name: str) -> Path:
    """The file of that name, or else its compressed copy."""
    copies = (folder / f"{name}{suffix}" for suffix in ("", *COMPRESSED_SUFFIXES))
    return next((copy for copy in copies if copy.exists()), folder / name)


def read_table(path: Path, options: ReadOptions) -> Table:
    table: Table = {}
    for number, line in read_lines(path, encoding=options.encoding):
        key, *rest = line.split(maxsplit=1)
        if key in table:
            cause = f"the id {quote(key)} already stands on line {table[key][0]}"
            raise AsrlmError(cause, path=path, line=number, remedy=REDO)
        table[key] = number, "".join(rest)
    return table


def check_covered(table: Table, path: Path, other: Table, where: Path) -> None:
    if absent := [key for key in table if key not in other]:
        cause = f"{where} has no line for {list_some(absent)}"
        raise AsrlmError(cause, path=path, line=table[absent[0]][0], remedy=REDO)
