"""Our own format: JSON Lines, one hypothesis to a line, each utterance's best first.

    {"utterance": "u1", "text": "red fox", "scores": {"acoustic": -12.0, "old_lm": -9.0}}

Scores are natural logs, and null is the log of zero. Other keys are ignored.
"""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from asrlm.core.arrays import owners
from asrlm.core.errors import StrPath
from asrlm.core.nbest import Hypothesis, NBestLists
from asrlm.formats.files import read_lines, write_lines
from asrlm.formats.options import ReadOptions
from asrlm.formats.structured import expect, parse_json, plain

OWN_KEY = re.compile(r'\{.*"(utterance|scores)"\s*:')
REMEDY = 'Each line is like {"utterance": "u1", "text": "red fox", "scores": {"acoustic": -12.0}}.'


@dataclass
class _Line:
    utterance: str | int
    text: str
    scores: dict[str, float | None]


def recognises(path: Path, head: str) -> bool:
    first_line = head.partition("\n")[0]
    return path.is_file() and bool(OWN_KEY.match(first_line))


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    for number, text in read_lines(path, encoding=options.encoding):
        what = "a hypothesis with numbers for scores"
        line = expect(parse_json(text, path, number), _Line, what, path, number, remedy=REMEDY)
        scores = {name: -math.inf if s is None else s for name, s in line.scores.items()}
        yield Hypothesis(str(line.utterance), line.text, scores, number)


def records(lists: NBestLists) -> Iterator[object]:
    for row, (owner, text) in enumerate(zip(owners(lists.offsets), lists.texts, strict=True)):
        scores = {name: column[row] for name, column in lists.columns.items()}
        yield plain(_Line(lists.utterances[owner], text, scores))


def lines(lists: NBestLists) -> Iterator[str]:
    return (json.dumps(record, ensure_ascii=False) for record in records(lists))


def write(path: StrPath, lists: NBestLists) -> None:
    write_lines(path, lines(lists))
