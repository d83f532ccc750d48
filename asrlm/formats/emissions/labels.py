"""The labels of a CTC network, by column.

JSON maps each label to its column, as `vocab.json` does, or lists the labels in order, bare or
as in pyctcdecode's `alphabet.json`. Text has a label on each line, alone or followed by its column
or its SentencePiece score. Beside emissions that we save, a JSON object also keeps the blank, the
frame length and the network's name.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from asrlm.core.errors import AsrlmError, StrPath, list_some, quote
from asrlm.core.hypotheses.emissions import Labels
from asrlm.formats.files import UTF8, format_suffix, read_text
from asrlm.formats.files.structured import parse_json, plain, validate, write_json

VERSION = 1

LabelSource = StrPath | Sequence[str] | Mapping[str, int]


@dataclass(frozen=True, kw_only=True)
class LabelFile:
    names: tuple[str, ...]
    blank: int | None = None
    frame_shift: float | None = None
    network: str | None = None


def write_labels(path: StrPath, labels: Labels, network: str) -> None:
    write_json(path, {"format_version": VERSION, "network": network, **plain(labels)})


def read_labels(source: LabelSource, encoding: str = UTF8, columns: int = 0) -> LabelFile:
    """Of the vocabularies of several languages, that with this many `columns` is taken."""
    if not isinstance(source, str | PathLike):
        return LabelFile(names=_in_order(_of_one_language(source, columns, None), None))
    text = read_text(source, encoding=encoding)
    if format_suffix(source) != ".json" and not text.lstrip().startswith(('{"', "{\n", '["')):
        return LabelFile(names=_read_lines(text, source))
    document = parse_json(text, source)
    if isinstance(document, dict) and isinstance(document.get("names"), list):
        return validate(document, LabelFile, VERSION, source)
    if isinstance(document, dict) and isinstance(document.get("labels"), list):
        document = document["labels"]
    return LabelFile(names=_in_order(_of_one_language(document, columns, source), source))


def _of_one_language(labels: Any, columns: int, path: StrPath | None) -> Any:
    """A multilingual `vocab.json`, as MMS has, is like {"eng": {"<pad>": 0}, "fra": {...}}."""
    is_nested = isinstance(labels, Mapping) and all(isinstance(v, Mapping) for v in labels.values())
    if not (is_nested and labels):
        return labels
    fitting = {name: v for name, v in labels.items() if len(v) == columns} or labels
    first, *others = fitting.values()
    if any(other != first for other in others):
        raise AsrlmError(
            f"the labels are by language, and {columns} columns do not single out one of "
            f"{list_some(map(str, fitting))}",
            path=path,
            remedy="Save the mapping of the language that was decoded in a file of its own.",
        )
    return first


def _read_lines(text: str, path: StrPath) -> tuple[str, ...]:
    """A line that is one space, alone or before a number, is the space."""
    lines = [line for line in text.split("\n") if line == " " or line.strip(" \t")]
    rows = [line.split() for line in lines]
    is_paired = 2 * sum(len(row) > 1 for row in rows) > len(rows)
    rows = [
        [" ", *row] if line[0].isspace() and len(row) < 1 + is_paired else row
        for line, row in zip(lines, rows, strict=True)
    ]
    is_numbered = all(len(row) == 2 and row[1].isdecimal() for row in rows)
    if is_numbered and len({row[1] for row in rows}) > 1:  # SentencePiece's scores can all be 0
        # k2 lists the disambiguation symbols #0, #1... after the labels.
        labels = [row for row in rows if not (row[0][0] == "#" and row[0][1:].isdecimal())]
        return _in_order({name: int(column) for name, column in labels}, path)
    return _in_order([row[0] for row in rows], path)


def _in_order(labels: Any, path: StrPath | None) -> tuple[str, ...]:
    remedy = 'Give a list of labels, or a mapping like {"<pad>": 0, "|": 1, "A": 2}.'
    if isinstance(labels, Mapping):
        for name, column in labels.items():
            if not isinstance(column, int):
                cause = f"the column of {quote(str(name))} is {quote(repr(column))}, not an integer"
                raise AsrlmError(cause, path=path, remedy=remedy)
        if unused := set(range(len(labels))) - set(labels.values()):
            cause = f"no label has column {min(unused)}, so one is missing or listed twice"
            raise AsrlmError(cause, path=path, remedy=f"Number the columns from 0. {remedy}")
        labels = sorted(labels, key=labels.__getitem__)
    are_names = isinstance(labels, list | tuple) and all(isinstance(n, str) for n in labels)
    if not (are_names and labels):
        raise AsrlmError("these are not the labels of a CTC network", path=path, remedy=remedy)
    return tuple(labels)
