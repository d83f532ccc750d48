"""CSV and TSV files with a header, as scripts and spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from asrlm.core.errors import AsrlmError, StrPath, list_some, quote
from asrlm.formats.files import read_blocks
from asrlm.formats.manifests import ids_of_files
from asrlm.formats.numbers import parse_score

FILE_NAMES = ("audio_filepath", "wav_filename", "file_name", "filename", "file", "path", "audio")
ID_NAMES = ("utterance", "utterance_id", "utt_id", "uttid", "utt", "key", "id", *FILE_NAMES)
OUTPUT_NAMES = ("hypothesis", "hyp", "prediction", "pred_text", "pred")
REFERENCE_NAMES = ("reference", "ref", "ground_truth")
TEXT_NAMES = ("text", "transcript", "transcription", "sentence", *OUTPUT_NAMES, *REFERENCE_NAMES)
SUMMARY_ROWS = ("total", "totals", "grand total", "sum", "mean", "average")
DELIMITERS = "\t;,"
TITLE_LINES = 10  # that may stand above the header
PLAIN_DECIMAL_COMMA = re.compile(r".*,(\d{1,2}|\d{4,})([eE].*)?|\D*(0|\d{4,}),\d+")


class Header(NamedTuple):
    names: list[str]
    delimiter: str


@dataclass(frozen=True)
class Sheet:
    path: StrPath
    lines: Sequence[int]
    columns: Mapping[str, Sequence[str]]

    def find(self, names: Iterable[str]) -> str | None:
        """The first of these names that heads a column."""
        return next((name for name in names if name in self.columns), None)

    @property
    def id_column(self) -> str:
        return next(name for name in ID_NAMES if name in self.columns)

    def text_column(self, preferred: Iterable[str] = ()) -> str:
        """One table may hold both the references and a system's output."""
        return next(name for name in (*preferred, *TEXT_NAMES) if name in self.columns)

    def utterances(self) -> list[str]:
        cells = list(self.columns[self.id_column])
        return ids_of_files(cells) if self.id_column in FILE_NAMES else cells

    def numbers(self, name: str, factor: float = 1.0) -> list[float]:
        """Commas are decimal if one cell proves it. Alone, `1,234` could be either: refused."""
        cells = self.columns[name]
        if any(map(PLAIN_DECIMAL_COMMA.fullmatch, cells)) and not any("." in c for c in cells):
            cells = [cell.replace(",", ".") for cell in cells]
        pairs = zip(cells, self.lines, strict=True)
        return [parse_score(cell, self.path, line, factor) for cell, line in pairs]


def has_header(head: str) -> bool:
    return any(map(_header, head.split("\n")[:TITLE_LINES]))


def read_sheet(path: StrPath, encoding: str) -> Sheet:
    lines = [
        (number, line)
        for block in read_blocks(path, encoding=encoding)
        for number, line in enumerate(block.text.split("\n"), block.first_line)
        if line.strip(DELIMITERS + ' "')
    ]
    headers = [(at, _header(line)) for at, (_, line) in enumerate(lines[:TITLE_LINES])]
    at, header = next(((at, header) for at, header in headers if header), (0, None))
    if header is None:
        remedy = "Start the file with a line such as: utterance,text,acoustic"
        raise AsrlmError("no header names the id and text columns", path=path, remedy=remedy)
    named = [name for name in header.names if name]
    if repeated := {name for name in named if named.count(name) > 1}:
        cause = f"two columns are named {list_some(sorted(repeated))}"
        raise AsrlmError(cause, path=path, line=lines[at][0], remedy="Rename or remove one.")
    # Files that were joined end to end repeat their header.
    body = [(number, line) for number, line in lines[at + 1 :] if line != lines[at][1]]
    rows = [_row(line, header, path, number) for number, line in body]
    columns = {name: [row[at] for row in rows] for at, name in enumerate(header.names) if name}
    sheet = Sheet(path, [number for number, _ in body], columns)
    ids, texts = columns[sheet.id_column], columns[sheet.text_column()]
    if rows and ids[-1].lower() in SUMMARY_ROWS and not texts[-1]:
        raise AsrlmError("a row of totals", path=path, line=body[-1][0], remedy="Remove it.")
    return sheet


def _header(line: str) -> Header | None:
    for delimiter in DELIMITERS:
        cells = line[:10_000].lower().split(delimiter)
        names = [re.sub(r"[\s-]+", "_", cell.strip().strip('"').strip()) for cell in cells]
        if set(names) & set(ID_NAMES) and set(names) & set(TEXT_NAMES):
            while not names[-1]:
                names.pop()
            return Header(names, delimiter)
    return None


def _row(line: str, header: Header, path: StrPath, number: int) -> list[str]:
    """A row is one line, so that a stray quote cannot swallow the rows after it."""
    remedy = "Keep each row on one line, and quote any cell with a separator or quote in it."
    try:
        [cells] = csv.reader(
            [line.rstrip(" ")], delimiter=header.delimiter, strict=True, skipinitialspace=True
        )
    except csv.Error as error:
        if header.delimiter != "\t":
            cause = f"cannot read {quote(line)} ({error})"
            raise AsrlmError(cause, path=path, line=number, remedy=remedy) from None
        cells = line.split("\t")  # most TSV is written with no quoting at all
    cells, width = [cell.strip() for cell in cells], len(header.names)
    if len(cells) < width or any(cells[width:]):
        cause = f"{len(cells)} cells, but the header has {width}"
        raise AsrlmError(cause, path=path, line=number, remedy=remedy)
    return cells
