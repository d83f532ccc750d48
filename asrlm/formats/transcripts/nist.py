"""The text of NIST's formats: alternations `{ a / b / @ }`, tags `word;tag` and `;;` comments."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from asrlm.core import limits
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.sentences.alternations import Mark, Marked, first_reading
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.files import read_lines
from asrlm.formats.transcripts.lines import refuse_repeated_ids

COMMENT = ";;"
SPECIAL = re.compile(r"[{}@;]")
TAG = re.compile(r"(?<=[^\\]);.*")
ESCAPED = re.compile(r"\\([;@])")


class Row(NamedTuple):
    utterance: str
    line: int
    tokens: Marked
    speaker: str | None = None
    timed: Sequence[TimedWord] = ()


def uncommented_lines(path: StrPath, encoding: str) -> Iterator[tuple[int, str]]:
    lines = read_lines(path, encoding=encoding)
    return ((number, line) for number, line in lines if not line.startswith(COMMENT))


def parse_text(text: str, path: StrPath, line: int) -> Marked:
    if not SPECIAL.search(text):
        return text.split()
    tokens: list[str | Mark] = []
    depth = 0
    for piece in re.findall(r"[{}]|[^\s{}]+", text):
        depth += (piece == "{") - (piece == "}")
        for part in filter(None, re.split("(/)", piece) if depth else [piece]):
            is_mark = part in ("{", "}") or (part == "/" and depth > 0)
            tokens.append(Mark(part) if is_mark else parse_word(part))
    check_marks(tokens, path, line)
    return tokens


def parse_word(word: str) -> str | Mark:
    word = TAG.sub("", word)
    return Mark.NOTHING if word == Mark.NOTHING.value else ESCAPED.sub(r"\1", word)


def check_marks(tokens: Marked, path: StrPath, line: int) -> None:
    depth, cause = 0, ""
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token in (Mark.OR, Mark.CLOSE) and not depth:
            cause = "an alternation goes on that was never opened"
        elif token in (Mark.OR, Mark.CLOSE) and before in (Mark.OPEN, Mark.OR):
            cause = "an alternation has an empty branch"
        elif (depth := depth + (token is Mark.OPEN) - (token is Mark.CLOSE)) > limits.NESTING:
            cause = f"alternations nest deeper than the limit of {limits.NESTING}"
        if cause:
            break
    if cause or depth:
        remedy = "Write it like { a / b c / @ }, where @ stands for no word."
        raise AsrlmError(
            cause or "an alternation is not closed", path=path, line=line, remedy=remedy
        )


def gather(rows: Iterable[Row], path: StrPath) -> Transcripts:
    rows = list(rows)
    marked = {row.utterance: row.tokens for row in rows if Mark in map(type, row.tokens)}
    transcripts = Transcripts(
        [row.utterance for row in rows],
        Corpus.of(" ".join(first_reading(row.tokens)) for row in rows),
        path,
        np.array([row.line for row in rows], np.int64),
        [row.speaker for row in rows if row.speaker] or None,
        marked,
        timed={row.utterance: row.timed for row in rows if row.timed},
    )
    refuse_repeated_ids(transcripts)
    return transcripts


def rows_of(head: str) -> list[str]:
    return [line for line in head.split("\n") if line and not line.startswith(COMMENT)]
