"""What the formats that come as folders share: a file for each utterance, or tables keyed by id."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from asrlm.core.errors import AsrlmError, list_some, quote
from asrlm.core.hypotheses.nbest import ACOUSTIC, Hypothesis
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.audio import is_sound
from asrlm.formats.files import (
    COMPRESSED_SUFFIXES,
    check_exists,
    format_suffix,
    read_first_lines,
    read_lines,
)
from asrlm.formats.files.suffixes import id_of_file
from asrlm.formats.listing import files_under, is_clutter

Table = dict[str, tuple[int, str]]  # id -> its line number, and the rest of that line

LIST_SUFFIXES = (".hyp", ".json", ".jsonl", ".nbest", ".score", ".txt")
SRILM_LATTICE_SUFFIXES = (".htk", ".slf", ".lat", ".pfsg")  # a list may be `u1.htk.gz`
TRIED_FILES = 20
REDO = "The folder is incomplete or mixes two runs; copy or decode it again."


def list_files(path: Path) -> tuple[list[Path], list[Path]]:
    """A folder's files with the commonest suffix, and the others, such as logs or sound."""
    check_exists(path)
    if not path.is_dir():
        return [path], []
    files = sorted(f for f in path.iterdir() if not (f.is_dir() or is_clutter(f.name)))
    by_suffix = defaultdict(list)
    for file in [f for f in files if not is_sound(f)] or files:
        by_suffix[format_suffix(file) if format_suffix(file) in LIST_SUFFIXES else ""].append(file)
    kinds = [kind for kind in (*LIST_SUFFIXES, "") if kind in by_suffix]
    lists = max(map(by_suffix.__getitem__, kinds), key=len, default=[])
    return lists, sorted(set(files) - set(lists))


def utterance_files(path: Path, is_list: Callable[[str], bool], encoding: str) -> list[Path]:
    """The one file; or a folder's files with the commonest suffix, and at any depth the others
    whose first lines are those of a list."""
    usual = set(list_files(path)[0])
    if not path.is_dir():
        return [path]
    return [f for f in files_under(path) if f in usual or is_list(head_if_text(f, encoding))]


def read_each(
    files: Iterable[Path], read: Callable[[str, Path], list[Hypothesis]]
) -> Iterator[Hypothesis]:
    """`read` takes an utterance's id and file. In a file with no hypotheses, nothing was heard."""
    seen: dict[str, Path] = {}
    unheard: list[str] = []  # until a list shows which columns there are
    zeros: dict[str, float] = {}
    for file in files:
        utterance = id_of_file(file, LIST_SUFFIXES + SRILM_LATTICE_SUFFIXES)
        if seen.setdefault(utterance, file) != file:
            cause = f"{seen[utterance]} is also the list of {quote(utterance)}"
            raise AsrlmError(cause, path=file, remedy="Keep one of the two files.")
        if hypotheses := read(utterance, file):
            zeros = dict.fromkeys(hypotheses[0].scores, 0.0)
            yield from (Hypothesis(earlier, "", zeros) for earlier in unheard)
            yield from hypotheses
            unheard = []
        else:
            unheard.append(utterance)
    yield from (Hypothesis(last, "", zeros or {ACOUSTIC: 0.0}) for last in unheard)


def head_if_text(file: Path, encoding: str) -> str:
    with suppress(AsrlmError):  # a folder may hold anything beside its format's files
        return "" if is_sound(file) else read_first_lines(file, encoding=encoding)
    return ""


def first_lines_of(path: Path, encoding: str) -> str:
    """Of a file, or of a folder's first list that is not empty."""
    if not path.is_dir():
        return read_first_lines(path, encoding=encoding)
    heads = (head_if_text(file, encoding) for file in list_files(path)[0][:TRIED_FILES])
    return next(filter(None, heads), "")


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
