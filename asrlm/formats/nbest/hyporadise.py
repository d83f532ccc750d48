"""HyPoradise's JSON: `[{"input": ["high", "hi"], "output": "hi"}]`.

It has no ids, so utterances are numbered from 1. Some sets have scores, in `score` or `am_score`;
in the others the score is minus the rank. `input1` and `input2` repeat the list as a prompt, with
a full stop after each text, and are read only where there is no `input`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.hypotheses.nbest import ACOUSTIC, Hypothesis
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.files.structured import expect, read_json_values

OWN_KEY = re.compile(r'[\[{].*"input[12]?"\s*:', re.DOTALL)
NO_WORDS = "<UNK>"
BOUNDARY = re.compile(r"\n+|(?<=\.)\s+")
REMEDY = 'The file is like [{"input": ["high", "hi"], "output": "hi"}].'


@dataclass
class _Entry:
    input: list[str] = field(default_factory=list)
    input1: str | None = None
    input2: list[str] | str = field(default_factory=list)
    score: list[float] | None = None
    am_score: list[float] | None = None
    output: str | None = None


def recognises(path: Path, head: str) -> bool:
    return not path.is_dir() and bool(OWN_KEY.match(head))


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    for utterance, entry in _entries(path, options.encoding):
        texts, scores = entry.input or _from_prompt(entry), entry.score or entry.am_score
        if not texts or (scores and len(scores) != len(texts)):
            fault = f"{len(scores or ())} scores for {len(texts)} texts" if texts else "no input"
            raise AsrlmError(f"entry {utterance} has {fault}", path=path, remedy=REMEDY)
        places = {text: place for place, text in reversed(list(enumerate(texts)))}
        for rank, text in enumerate(dict.fromkeys(texts), 1):  # short lists are padded by repeats
            score = scores[places[text]] if scores else -rank
            yield Hypothesis(utterance, _spelt(text), {ACOUSTIC: score})


def _from_prompt(entry: _Entry) -> list[str]:
    if entry.input1 is None:
        return []
    if isinstance(entry.input2, list):
        return [entry.input1, *entry.input2]
    texts = [entry.input1.strip(), *filter(None, BOUNDARY.split(entry.input2.strip()))]
    return [text[:-1] for text in texts] if all(text.endswith(".") for text in texts) else texts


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
