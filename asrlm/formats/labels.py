"""The labels of a CTC network, by column.

JSON maps each label to its column, as `vocab.json` does, or lists the labels in order. Text has a
label on each line, alone or followed by its column or its SentencePiece score. Beside emissions
that we save, a JSON object also keeps the blank, the frame length and the network's name.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from asrlm.core.emissions import Labels
from asrlm.core.errors import AsrlmError, StrPath, quote, suggest
from asrlm.core.notes import note
from asrlm.formats.files import UTF8, format_suffix, read_text
from asrlm.formats.structured import check_version, parse_json, plain, validate, write_json

VERSION = 1
BLANK_NAMES = ("<blank>", "<blk>", "<ctc_blank>", "[blank]", "<pad>", "[pad]", "<eps>", "")
DOUBTFUL_BLANK_NAMES = ("_", "-")  # which may also be letters

LabelSource = StrPath | Sequence[str] | Mapping[str, int]


@dataclass(frozen=True, kw_only=True)
class LabelFile:
    names: tuple[str, ...]
    blank: int | None = None
    frame_shift: float | None = None
    network: str | None = None


def write_labels(path: StrPath, labels: Labels, network: str) -> None:
    write_json(path, {"format_version": VERSION, "network": network, **plain(labels)})


def read_labels(source: LabelSource, encoding: str = UTF8) -> LabelFile:
    if isinstance(source, Mapping) or (
        isinstance(source, Sequence) and not isinstance(source, str)
    ):
        return LabelFile(names=_in_order(source, None))
    text = read_text(source, encoding=encoding)
    if format_suffix(source) != ".json" and not text.lstrip().startswith(('{"', "{\n", '["')):
        return LabelFile(names=_read_lines(text, source))
    document = parse_json(text, source)
    if isinstance(document, dict) and isinstance(document.get("names"), list):
        check_version(document, VERSION, source)
        return validate(document, LabelFile, source)
    return LabelFile(names=_in_order(document, source))


def _read_lines(text: str, path: StrPath) -> tuple[str, ...]:
    """A line that holds only a space is the space. Empty lines are no labels."""
    lines = [line for line in text.split("\n") if line]
    rows = [line.split() for line in lines]
    rows = [
        [" ", *row] if line[0] == " " and len(row) < 2 else row
        for line, row in zip(lines, rows, strict=True)
    ]
    is_numbered = all(len(row) == 2 and row[1].isdecimal() for row in rows)
    if is_numbered and len({row[1] for row in rows}) > 1:  # SentencePiece's scores can all be 0
        # k2 lists the disambiguation symbols #0, #1... after the labels.
        labels = [row for row in rows if not (row[0][0] == "#" and row[0][1:].isdecimal())]
        return _in_order({name: int(column) for name, column in labels}, path)
    return _in_order([line.split()[0] if line.strip() else " " for line in lines], path)


def _in_order(labels: Any, path: StrPath | None) -> tuple[str, ...]:
    remedy = 'Give a list of labels, or a mapping like {"<pad>": 0, "|": 1, "A": 2}.'
    if isinstance(labels, Mapping) and all(isinstance(column, int) for column in labels.values()):
        if unused := set(range(len(labels))) - set(labels.values()):
            cause = f"no label has column {min(unused)}, so one is missing or listed twice"
            raise AsrlmError(cause, path=path, remedy=f"Number the columns from 0. {remedy}")
        labels = sorted(labels, key=labels.__getitem__)
    if not (
        labels and isinstance(labels, list | tuple) and all(isinstance(n, str) for n in labels)
    ):
        raise AsrlmError("these are not the labels of a CTC network", path=path, remedy=remedy)
    return tuple(labels)


def fit_labels(file: LabelFile, columns: int, blank: str | int | None, path: Path | None) -> Labels:
    """Find the blank: the given label or column, or a label with one of its usual names. Labels
    that leave it out are one fewer than the columns, and then it comes last unless it is given."""
    names = list(file.names)
    column = file.blank if blank is None else _column_of(blank, names)
    if column is None:
        column = _named_blank(names, BLANK_NAMES)
        is_listed = column is not None or _named_blank(names, DOUBTFUL_BLANK_NAMES[:1]) is not None
    else:
        is_listed = blank in names or _named_blank(names, BLANK_NAMES) is not None
    if not is_listed and columns == len(names) + 1:
        if column is None:
            column = len(names)
            note(f"no label is the blank, so it is taken to be the last column, {column}")
        names.insert(column, BLANK_NAMES[0])
    check_columns(columns, len(names), path)
    if column is None:
        column = _named_blank(names, DOUBTFUL_BLANK_NAMES)
    if column is None or not 0 <= column < columns:
        cause = "no label is named like a blank" if column is None else f"no column {column}"
        remedy = f"Give the blank's label or its column, 0 to {columns - 1}, with --blank."
        raise AsrlmError(cause, path=path, remedy=remedy)
    labels = Labels(names=tuple(names), blank=column)
    return replace(labels, frame_shift=file.frame_shift or labels.frame_shift)


def check_columns(columns: int, labels: int, path: StrPath | None) -> None:
    if columns != labels:
        raise AsrlmError(
            f"the scores have {columns} columns, but there are {labels} labels, the blank included",
            path=path,
            remedy="Give the labels of the same network, and arrays shaped (frames, labels).",
        )


def _column_of(blank: str | int, names: list[str]) -> int:
    if isinstance(blank, int) or blank.isdecimal():
        return int(blank)
    if blank not in names:
        raise AsrlmError(f"no label {quote(blank)}", remedy=suggest(blank, names))
    return names.index(blank)


def _named_blank(names: list[str], usual: Sequence[str]) -> int | None:
    lowered = [name.lower() for name in names]
    return next((lowered.index(name) for name in usual if name in lowered), None)
