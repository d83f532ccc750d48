"""NIST's trn: `hi { there / their } (uh) (ann_1)`, with the id last and in brackets."""

import re
from collections.abc import Iterator

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.transcripts.markup import Row, gather, parse_text, uncommented_lines

# Sphinx puts a score after the id.
LINE = re.compile(r"(.*)\(\s*([^\s()]+)(?:\s+-?[0-9]+)?\s*\)")


def read_trn(path: StrPath, encoding: str) -> Transcripts:
    def rows() -> Iterator[Row]:
        for number, line in uncommented_lines(path, encoding):
            if not (match := LINE.fullmatch(line)):
                cause = f"no (id) ends the line {quote(line)}"
                remedy = "A trn line is like `hi there (u1)`. For another format, give --format."
                raise AsrlmError(cause, path=path, line=number, remedy=remedy)
            yield Row(match[2], number, parse_text(match[1], path, number))

    return gather(rows(), path)


def trn_line(utterance: str, text: str) -> str:
    if "(" in utterance or ")" in utterance or re.search(r"[{}]|(?<!\S)@(?!\S)", text):
        cause = f"trn would read a bracket or @ of {quote(utterance)} as markup"
        raise AsrlmError(cause, remedy="Write `id words...` lines: end the name in .txt.")
    escaped = text.replace(";", "\\;")
    return f"{escaped} ({utterance})".lstrip()
