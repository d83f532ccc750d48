"""mlm-scoring's JSON: `{"u1": {"ref": "hi", "hyp_1": {"score": -1.5, "text": " high"}}}`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.hypotheses.nbest import ACOUSTIC, Hypothesis
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.files.structured import expect, read_json_values

OWN_KEY = re.compile(r'\{.*"hyp_[0-9]+"\s*:', re.DOTALL)
RANK = re.compile(r"hyp_([0-9]{1,9})")
REMEDY = 'The file is like {"u1": {"ref": "hi", "hyp_1": {"score": -1.5, "text": "high"}}}.'


@dataclass
class _Hypothesis:
    score: float
    text: str


def recognises(path: Path, head: str) -> bool:
    return not path.is_dir() and bool(OWN_KEY.match(head))


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    for utterance, entry in _entries(path, options.encoding).items():
        ranks = sorted((int(match[1]), match[0]) for match in map(RANK.fullmatch, entry) if match)
        for _, key in ranks or [(1, "hyp_1")]:
            what = f"a hypothesis at {key} of {quote(utterance)}"
            hypothesis = expect(entry.get(key), _Hypothesis, what, path, None, remedy=REMEDY)
            yield Hypothesis(utterance, hypothesis.text, {ACOUSTIC: hypothesis.score})


def references(path: StrPath, encoding: str) -> dict[str, str]:
    return {
        u: expect(entry.get("ref"), str, f"a text at ref of {quote(u)}", path, None, remedy=REMEDY)
        for u, entry in _entries(path, encoding).items()
    }


def _entries(path: StrPath, encoding: str) -> dict[str, dict[str, Any]]:
    entries: dict[str, dict[str, Any]] = {}
    for line, value in read_json_values(path, encoding):
        more = expect(value, dict[str, dict[str, Any]], "mlm-scoring", path, line, remedy=REMEDY)
        if repeated := sorted(entries.keys() & more.keys()):
            cause = f"{quote(repeated[0])} is listed twice"
            raise AsrlmError(cause, path=path, line=line, remedy="Keep one of the entries.")
        entries |= more
    return entries
