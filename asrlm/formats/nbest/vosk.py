"""Vosk's results, a file for each recording: `{"alternatives": [{"confidence": 2.4, "text": ""}]}`.

The confidence is a natural-log score that includes the LM. Several results in one file are the
utterances `NAME-1`, `NAME-2` and so on, unless all but one are silence.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.nbest import ACOUSTIC, Hypothesis
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.files.structured import expect, read_json_values
from asrlm.formats.nbest.folders import read_each, utterance_files

OWN_KEY = re.compile(r'[\[{].*"(alternatives|partial)"\s*:', re.DOTALL)
NO_ALTERNATIVES = re.compile(r'[\[\s]*\{\s*("result"\s*:\s*\[|"text"\s*:\s*"[^"]*"\s*\})')
REMEDY = "Call SetMaxAlternatives(10) on the recogniser, and save each result as it comes."


@dataclass
class _Alternative:
    confidence: float
    text: str


@dataclass
class _Result:
    alternatives: list[_Alternative]


def recognises(path: Path, head: str) -> bool:
    return bool(OWN_KEY.match(head) or NO_ALTERNATIVES.match(head))


def files(path: Path, options: ReadOptions) -> list[Path]:
    return utterance_files(path, partial(recognises, path), options.encoding)


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    return read_each(files(path, options), partial(_read_file, encoding=options.encoding))


def _read_file(name: str, file: Path, encoding: str) -> list[Hypothesis]:
    results, unfinished = [], None
    for line, value in read_json_values(file, encoding):
        if isinstance(value, dict) and "partial" in value:
            unfinished = line if value["partial"] else unfinished
        else:
            what, unfinished = "a Vosk result with alternatives", None
            results.append(expect(value, _Result, what, file, line, remedy=REMEDY))
    if unfinished:
        remedy = "Save FinalResult() too, and check that the file is whole."
        cause = "no result follows this partial one"
        raise AsrlmError(cause, path=file, line=unfinished, remedy=remedy)
    spoken = [r for r in results if any(a.text.strip() for a in r.alternatives)]
    if len(spoken) <= 1:  # after a pause, `FinalResult` adds an empty one
        results = spoken or results[:1]
    return [
        Hypothesis(f"{name}-{n}" if len(results) > 1 else name, a.text, {ACOUSTIC: a.confidence})
        for n, result in enumerate(results, 1)
        for a in result.alternatives or [_Alternative(0.0, "")]
    ]
