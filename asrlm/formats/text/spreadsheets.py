"""CSV and TSV files with a header, as scripts and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from asrlm.core import limits
from asrlm.core.errors import AsrlmError, StrPath, list_some, quote
from asrlm.formats.files import read_text
from asrlm.formats.files.numbers import parse_score
from asrlm.formats.ids import is_id
from asrlm.formats.text.manifests import ids_of_files

FILE_NAMES = ("audio_filepath", "wav_filename", "file_name", "filename", "file", "path", "audio")
ID_NAMES = ("utterance", "utterance_id", "utt_id", "uttid", "utt", "key", "id", *FILE_NAMES)
OUTPUT_NAMES = ("hypothesis", "hyp", "prediction", "pred_text", "pred")
REFERENCE_NAMES = ("reference", "ref", "ground_truth")
TEXT_NAMES = ("text", "transcript", "transcription", "sentence", *OUTPUT_NAMES, *REFERENCE_NAMES)
SUMMARY_ROWS = ("total", "totals", "grand total", "sum", "mean", "average")
SUFFIXES = (".csv", ".tsv")
DELIMITERS = "\t;,"
TITLE_LINES = 10  # that may stand above the header
PLAIN_DECIMAL_COMMA = re.compile(r".*,(\d{1,2}|\d{4,})([eE].*)?|\D*(0|\d{4,}),\d+")

Row = tuple[int, list[str]]  # its first line, and its cells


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


def has_header(head: str, *, needs_ids: bool = True) -> bool:
    return any(_header(line, needs_ids) for line in head.split("\n")[:TITLE_LINES])


def is_regular_table(lines: Sequence[str]) -> bool:
    """Unlike prose, whose first line may happen to be `file, text, and so on`."""
    if len(lines) < 2 or not (header := _header(lines[0], needs_ids=True)):
        return False
    width = len(header.names)
    rows = list(filter(None, _reader(lines, header.delimiter, strict=False)))
    return 4 * sum(len(row) >= width and not any(row[width:]) for row in rows) > 3 * len(rows)


def read_sheet(path: StrPath, encoding: str, *, needs_ids: bool = True) -> Sheet:
    lines = read_text(path, encoding=encoding).split("\n")
    filled = (at for at, line in enumerate(lines) if line.strip(DELIMITERS + ' "'))
    titles = list(islice(filled, TITLE_LINES))
    headers = ((at, _header(lines[at], ids)) for ids in (True, needs_ids) for at in titles)
    at, header = next(((at, header) for at, header in headers if header), (0, None))
    if header is None:
        remedy = "Start the file with a line such as: utterance,text,acoustic"
        raise AsrlmError("no header names the id and text columns", path=path, remedy=remedy)
    if repeated := [name for name, times in Counter(header.names).items() if name and times > 1]:
        cause = f"two columns are named {list_some(repeated)}"
        raise AsrlmError(cause, path=path, line=at + 1, remedy="Rename or remove one.")
    (_, first), *body = _rows(lines[at:], at + 1, header, path)
    body = [(line, row) for line, row in body if row != first]  # joined files repeat their header
    columns = {name: [row[at] for _, row in body] for at, name in enumerate(header.names) if name}
    sheet = Sheet(path, [line for line, _ in body], columns)
    is_summary = body and needs_ids and columns[sheet.id_column][-1].lower() in SUMMARY_ROWS
    if is_summary and not columns[sheet.text_column()][-1]:
        raise AsrlmError("a row of totals", path=path, line=body[-1][0], remedy="Remove it.")
    return sheet


def _header(line: str, needs_ids: bool) -> Header | None:
    for delimiter in sorted(DELIMITERS, key=lambda delimiter: delimiter not in line):
        cells: list[str] = next(_reader([line[:10_000].lower()], delimiter, strict=False), [])
        names = [re.sub(r"[\s-]+", "_", cell.strip()) for cell in cells]
        if set(names) & set(TEXT_NAMES) and (set(names) & set(ID_NAMES) or not needs_ids):
            while not names[-1]:
                names.pop()
            return Header(names, delimiter)
    return None


def _reader(lines: Iterable[str], delimiter: str, **options: Any) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    ended = (line.rstrip(" ") + "\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, skipinitialspace=True, **options)


def _rows(lines: list[str], first: int, header: Header, path: StrPath) -> list[Row]:
    try:
        return list(_parsed(lines, first, header, path, csv.QUOTE_MINIMAL))
    except AsrlmError:
        if header.delimiter != "\t" or lines[0].startswith('"'):
            raise
        return list(_parsed(lines, first, header, path, csv.QUOTE_NONE))  # as most TSV is written


def _parsed(
    lines: list[str], first: int, header: Header, path: StrPath, quoting: int
) -> Iterator[Row]:
    def refusal(cause: str) -> AsrlmError:
        remedy = (
            "Quote any cell with a separator, quote or line break in it, and double its quotes."
        )
        return AsrlmError(cause, path=path, line=first + start, remedy=remedy)

    reader = _reader(lines, header.delimiter, strict=True, quoting=quoting)
    start, width = 0, len(header.names)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                if len(cells) < width or any(cells[width:]):
                    raise refusal(f"{len(cells)} cells, but the header has {width}")
                if any(_is_row(line, header) for line in lines[start + 1 : reader.line_num]):
                    raise refusal("cannot read a quote that takes in the next row")
                yield first + start, cells
            start = reader.line_num
    except csv.Error as error:
        raise refusal(f"cannot read {quote(lines[start])} ({error})") from None


def _is_row(line: str, header: Header) -> bool:
    """Rather than the second line of a cell."""
    cells = line.split(header.delimiter)
    starts_as_row = header.delimiter == "\t" or (is_id(cells[0]) and " " not in cells[0])
    return len(cells) >= max(len(header.names), 2) and starts_as_row
