"""Our own format: JSON Lines, one hypothesis to a line, each utterance's best first.

    {"utterance": "u1", "text": "red fox", "scores": {"acoustic": -12.0, "old_lm": -9.0}}

Scores are natural logs, and null is the log of zero. Other keys are ignored. The same objects may
also be indented, or the items of one JSON list.
"""

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from asrlm.core.compute.arrays import owners
from asrlm.core.errors import StrPath
from asrlm.core.hypotheses.nbest import Hypothesis, NBestLists
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.files import read_first_lines, read_lines, write_lines
from asrlm.formats.files.structured import expect, parse_json, plain, read_json_values

OWN_KEY = re.compile(r'"(utterance|scores)"\s*:')
SPREAD_OUT = re.compile(r"\[|\{\n")
REMEDY = 'Each line is like {"utterance": "u1", "text": "red fox", "scores": {"acoustic": -12.0}}.'


@dataclass
class _Line:
    utterance: str | int
    text: str
    scores: dict[str, float | None]


def recognises(path: Path, head: str) -> bool:
    if SPREAD_OUT.match(head):  # as other formats are, which may have one of the two keys
        return not path.is_dir() and len(set(OWN_KEY.findall(head))) == 2
    return not path.is_dir() and head[:1] == "{" and bool(OWN_KEY.search(head.partition("\n")[0]))


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    for number, value in _values(path, options.encoding):
        what = "a hypothesis with numbers for scores"
        line = expect(value, _Line, what, path, number, remedy=REMEDY)
        yield Hypothesis(str(line.utterance), line.text, with_zeros(line.scores), number)


def with_zeros(scores: Mapping[str, float | None]) -> dict[str, float]:
    return {name: -math.inf if score is None else score for name, score in scores.items()}


def _values(path: Path, encoding: str) -> Iterator[tuple[int, object]]:
    """Line by line where that can be, so that memory does not grow with the file."""
    if SPREAD_OUT.match(read_first_lines(path, encoding=encoding)):
        return read_json_values(path, encoding)
    return ((n, parse_json(text, path, n)) for n, text in read_lines(path, encoding=encoding))


def records(lists: NBestLists) -> Iterator[object]:
    for row, (owner, text) in enumerate(zip(owners(lists.offsets), lists.texts, strict=True)):
        scores = {name: column[row] for name, column in lists.columns.items()}
        yield plain(_Line(lists.utterances[owner], text, scores))


def lines(lists: NBestLists) -> Iterator[str]:
    return (json.dumps(record, ensure_ascii=False) for record in records(lists))


def write(path: StrPath, lists: NBestLists) -> None:
    write_lines(path, lines(lists))
