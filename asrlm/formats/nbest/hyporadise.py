"""HyPoradise's JSON: `[{"input": ["high", "hi"], "output": "hi"}]`, or `input1` and `input2`.

It has no ids, so utterances are numbered from 1, and no scores, so the score is minus the rank.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.nbest import ACOUSTIC, Hypothesis
from asrlm.core.notes import note
from asrlm.formats.options import ReadOptions
from asrlm.formats.structured import expect, read_json_values

OWN_KEY = re.compile(r'[\[{].*"input[12]?"\s*:', re.DOTALL)
NO_WORDS = "<UNK>"
BOUNDARY = re.compile(r"\n+|(?<=\.)\s+")
REMEDY = 'The file is like [{"input": ["high", "hi"], "output": "hi"}].'


@dataclass
class _Entry:
    input: list[str] = field(default_factory=list)
    input1: str | None = None
    input2: list[str] | str = field(default_factory=list)
    output: str | None = None


def recognises(path: Path, head: str) -> bool:
    return not path.is_dir() and bool(OWN_KEY.match(head))


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    note(f"{path}: HyPoradise lists have no scores, so {ACOUSTIC!r} is minus the rank")
    for utterance, entry in _entries(path, options.encoding):
        others = entry.input2
        if isinstance(others, str):
            note(f"{path}: input2 is one text, so it is cut at each line break and full stop")
            others = BOUNDARY.split(others.strip()) if others.strip() else []
        texts = entry.input if entry.input1 is None else [entry.input1, *others]
        if not texts:
            raise AsrlmError(f"entry {utterance} has no input", path=path, remedy=REMEDY)
        for rank, text in enumerate(dict.fromkeys(texts), 1):  # short lists are padded by repeats
            yield Hypothesis(utterance, _spelt(text), {ACOUSTIC: -rank})


def references(path: StrPath, encoding: str) -> dict[str, str]:
    return {
        u: _spelt(expect(e.output, str, f"an output in entry {u}", path, None, remedy=REMEDY))
        for u, e in _entries(path, encoding)
    }


def _entries(path: StrPath, encoding: str) -> Iterator[tuple[str, _Entry]]:
    for number, (_, value) in enumerate(read_json_values(path, encoding), 1):
        what = f"HyPoradise's layout in entry {number}"
        yield str(number), expect(value, _Entry, what, path, None, remedy=REMEDY)


def _spelt(text: str) -> str:
    return "" if text.strip() == NO_WORDS else text
