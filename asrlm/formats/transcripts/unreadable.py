"""Files that are text but hold more than words, and that no reader of ours takes apart."""

import re

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.formats.ids import names_utterance
from asrlm.formats.transcripts.nist import rows_of

AS_LINES = "Write each utterance as a line of `id words...`."
AS_TEXT = "Save its words as plain text."
OTHER_FORMATS = [  # how it starts, what it is, and the remedy
    (r"\[Script Info\]", "SubStation subtitles", "Convert them: `ffmpeg -i FILE out.srt`."),
    (r"#!MLF!#", "an HTK master label file", AS_LINES),
    (r'File type = "ooTextFile', "a Praat TextGrid", AS_LINES),
    (r"(?s:<\?xml.*?)?<(?:tt|Trans|ANNOTATION_DOCUMENT)[\s>]", "a transcript in XML", AS_LINES),
    (r"\{\\rtf1", "rich text", AS_TEXT),
    (r"%PDF-\d", "a PDF", AS_TEXT),
    (r"\\data\\\nngram", "an ARPA model", "Give it as --lm."),
    (r"version https://git-lfs", "a pointer of Git LFS", "Fetch the file with `git lfs pull`."),
    (
        r"(?i:(?:utt_?|utterance_)?id +(?:text|transcript|transcription|sentence)\n)",
        "a table with spaces between its cells",
        "Remove its header.",
    ),
]
JOINED_CELLS = re.compile(r'\S+[,;|]\S|"[^"]*"[\t,;|]|"\S+" "|\( \S+ ".*" \)$')
# After an id: a start and an end, or words and then a score.
MORE_FIELDS = re.compile(r"\S+\s+(?:\d+\.\d+\s+\d+\.\d+\s+\D.*|\D+\s-\d+\.\d+)")


def refuse_unreadable(path: StrPath, head: str) -> None:
    for start, what, remedy in OTHER_FORMATS:
        if re.match(start, head):
            raise AsrlmError(f"{what} cannot be read as words", path=path, remedy=remedy)


def is_table_without_header(head: str) -> bool:
    """As `id words...` lines, `u1,red fox` would lose a word, and a third column add some."""
    rows = [row.strip() for row in rows_of(head)]
    cells = [[cell.strip() for cell in row.split("\t") if cell.strip()] for row in rows]
    widths = set(map(len, cells))
    has_columns = len(rows) > 1 and len(widths) == 1 and min(widths) > 2
    if has_columns and any(" " in row for row in map("".join, cells)):  # so tabs are not its spaces
        return True
    if len(rows) > 1 and all(map(MORE_FIELDS.fullmatch, rows)):
        return True
    # A sentence may start with `Well, ` or with a quotation.
    joined = (JOINED_CELLS.match(row) or _is_id_cell(row.split()[0]) for row in rows)
    return bool(rows) and all(joined)


def _is_id_cell(field: str) -> bool:
    return field.endswith((",", ";", "|")) and names_utterance(field[:-1])
