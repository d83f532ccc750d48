"""Vosk's results, a file for each recording: `{"alternatives": [{"confidence": 2.4, "text": ""}]}`.

The confidence is a natural-log score that includes the LM. Several results in one file are the
utterances `NAME-1`, `NAME-2` and so on, unless all but one are silence.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from asrlm.core.nbest import ACOUSTIC, Hypothesis
from asrlm.formats.nbest.folders import note_empty, utterance_files
from asrlm.formats.options import ReadOptions
from asrlm.formats.structured import expect, read_json_values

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
    return list(utterance_files(path).values())


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    for name, file in utterance_files(path).items():
        results = [
            expect(value, _Result, "a Vosk result with alternatives", file, line, remedy=REMEDY)
            for line, value in read_json_values(file, options.encoding)
            if not (isinstance(value, dict) and "partial" in value)
        ]
        if not results:
            note_empty(file)
        spoken = [r for r in results if any(a.text.strip() for a in r.alternatives)]
        if len(spoken) <= 1:  # after a pause, `FinalResult` adds an empty one
            results = spoken or results[:1]
        for number, result in enumerate(results, 1):
            utterance = f"{name}-{number}" if len(results) > 1 else name
            for alternative in result.alternatives or [_Alternative(0.0, "")]:
                yield Hypothesis(utterance, alternative.text, {ACOUSTIC: alternative.confidence})
