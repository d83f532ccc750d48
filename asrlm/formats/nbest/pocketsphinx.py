"""PocketSphinx's lists: a file `ID.hyp` for each utterance, with lines like `hi there -2871`.

The score includes the weighted LM, and is in steps of 1024 logs to the base 1.0001.
"""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from asrlm.core.nbest import ACOUSTIC, Hypothesis
from asrlm.formats.files import format_suffix, read_lines
from asrlm.formats.nbest.folders import list_files, note_empty, utterance_files
from asrlm.formats.numbers import parse_score
from asrlm.formats.options import ReadOptions

SUFFIX = ".hyp"
STEP = 1024 * math.log(1.0001)
LINE = re.compile(r"(.*\s)?-?[0-9]+")
NO_WORDS = ["(null)"]  # how C prints an empty hypothesis


def recognises(path: Path, head: str) -> bool:
    named_so = any(format_suffix(file) == SUFFIX for file in list_files(path)[0])
    return named_so and bool(LINE.fullmatch(head.partition("\n")[0]))


def files(path: Path, options: ReadOptions) -> list[Path]:
    return list(utterance_files(path).values())


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    for utterance, file in utterance_files(path).items():
        if not (lines := list(read_lines(file, encoding=options.encoding))):
            note_empty(file)
        for number, line in lines:
            *words, score = line.split()
            text = "" if words == NO_WORDS else " ".join(words)
            yield Hypothesis(utterance, text, {ACOUSTIC: parse_score(score, file, number, STEP)})
