"""NIST's trn: `hi { there / their } (uh) (ann_1)`, with the id last and in brackets."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.ids import all_ids, names_utterance
from asrlm.formats.transcripts.nist import Row, gather, parse_text, rows_of, uncommented_lines

# Sphinx puts a score after the id.
LINE = re.compile(r"(.*)\(\s*([^\s()]+)(?:\s+-?[0-9]+)?\s*\)")


def final_ids(rows: Sequence[str]) -> set[str]:
    return {match[2] for match in map(LINE.fullmatch, rows) if match}


def recognises(path: Path, head: str) -> bool:
    """In `u1 hi (laughs)` the id is the first word."""
    ids = final_ids(rows := rows_of(head))
    return 2 * len(ids) > len(rows) and (any(map(names_utterance, ids)) or not _is_keyed(rows))


def may_be_keyed_text(path: Path, head: str) -> bool:
    """As `u1 hi (take_2)`, which has an id at either end."""
    return recognises(path, head) and _is_keyed(rows_of(head))


def _is_keyed(rows: Sequence[str]) -> bool:
    firsts = [row.split()[0] for row in rows]
    return all_ids(firsts, lambda word: names_utterance(word) and not word.startswith("("))


def read_trn(path: StrPath, encoding: str) -> Transcripts:
    def rows() -> Iterator[Row]:
        for number, line in uncommented_lines(path, encoding):
            if not (match := LINE.fullmatch(line)):
                cause = f"no (id) ends the line {quote(line)}"
                remedy = "A trn line is like `hi there (u1)`. For another format, give --format."
                raise AsrlmError(cause, path=path, line=number, remedy=remedy)
            yield Row(match[2], number, parse_text(match[1], path, number))

    return gather(rows(), path)
