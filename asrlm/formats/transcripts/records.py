"""Transcripts in named fields: manifests, spreadsheets, and n-best files that hold references."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from asrlm.core.errors import AsrlmError, StrPath, list_some
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.files.structured import expect, read_json_values
from asrlm.formats.text import manifests
from asrlm.formats.text.spreadsheets import (
    ID_NAMES,
    OUTPUT_NAMES,
    REFERENCE_NAMES,
    TEXT_NAMES,
    read_sheet,
)
from asrlm.formats.transcripts.lines import refuse_repeated_ids

SPEAKER_NAMES = ("speaker", "speaker_id", "client_id")


class Table(NamedTuple):
    path: StrPath
    lines: Sequence[int]
    utterances: Sequence[str]
    rows: Sequence[dict[str, Any]]


def _manifest(path: StrPath, encoding: str, *, needs_ids: bool) -> Table:
    values = list(read_json_values(path, encoding))
    rows = [
        expect(v, dict, "a manifest entry", path, n, remedy=manifests.REMEDY) for n, v in values
    ]
    utterances = list(manifests.entries_of(values, path)) if needs_ids else []
    rows = [{key.lower(): value for key, value in row.items()} for row in rows]
    return Table(path, [line for line, _ in values], utterances, rows)


def _spreadsheet(path: StrPath, encoding: str, *, needs_ids: bool) -> Table:
    sheet = read_sheet(path, encoding, needs_ids=needs_ids)
    cells = zip(*sheet.columns.values(), strict=True)
    rows = [dict(zip(sheet.columns, row, strict=True)) for row in cells]
    return Table(path, sheet.lines, sheet.utterances() if needs_ids else [], rows)


TABLES = {"manifest": _manifest, "csv": _spreadsheet}


def read_table(kind: str, path: StrPath, encoding: str, *, as_output: bool = False) -> Transcripts:
    """A system's answers often stand beside the references, so one file can be both sides."""
    table = TABLES[kind](path, encoding, needs_ids=True)
    preferred = OUTPUT_NAMES if as_output else REFERENCE_NAMES
    name, texts = texts_of(table, preferred)
    unread = {
        key
        for row in (table.rows if name not in preferred else ())
        for key, value in row.items()
        if isinstance(value, str) and " " in value and key != name
    }
    transcripts = Transcripts(
        table.utterances,
        Corpus.of(texts),
        path,
        np.array(table.lines, np.int64),
        _speakers(table),
        column=name,
        unread_columns=sorted(unread - {*ID_NAMES, *REFERENCE_NAMES, *SPEAKER_NAMES}),
    )
    refuse_repeated_ids(transcripts)
    return transcripts


def _speakers(table: Table) -> list[str] | None:
    for name in SPEAKER_NAMES:
        if all(row.get(name) not in (None, "") for row in table.rows):
            return [str(row[name]) for row in table.rows]
    return None


def texts_of(table: Table, preferred: Sequence[str]) -> tuple[str, list[str]]:
    """The name and cells of the preferred column, or else of any that holds texts."""
    filled = {key for row in table.rows for key, value in row.items() if value is not None}
    if len(rivals := [name for name in preferred if name in filled]) > 1:
        cause = f"each of the columns {list_some(rivals)} may be meant"
        raise AsrlmError(cause, path=table.path, remedy="Rename or remove all but one.")
    name = next((name for name in (*rivals, *TEXT_NAMES) if name in filled), "text")
    for line, row in zip(table.lines, table.rows, strict=True):
        if not isinstance(row.get(name), str):
            cause = f"no {name} in quotes"
            raise AsrlmError(cause, path=table.path, line=line, remedy=manifests.REMEDY)
    return name, [row[name] for row in table.rows]


def references_in(
    read: Callable[[StrPath, str], dict[str, str]],
) -> Callable[[StrPath, str], Transcripts]:
    return lambda path, encoding: replace(Transcripts.of(read(path, encoding)), path=path)


def refuse(path: StrPath, encoding: str) -> Transcripts:
    """Scoring such a file's references against themselves would give a WER of 0."""
    remedy = "Score the lists with `asrlm rescore FILE --ref FILE`."
    raise AsrlmError("these are n-best lists, not one system's output", path=path, remedy=remedy)
