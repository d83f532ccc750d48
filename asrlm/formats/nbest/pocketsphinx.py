"""PocketSphinx's lists: a file `ID.hyp` for each utterance, with lines like `hi there -2871`.

The score includes the weighted LM, and is in steps of 1024 logs to the base 1.0001.
"""

import math
import re
from collections.abc import Iterator
from pathlib import Path

from asrlm.core.hypotheses.nbest import ACOUSTIC, Hypothesis
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.files import format_suffix, read_lines
from asrlm.formats.files.numbers import parse_score
from asrlm.formats.nbest.folders import list_files, read_each, utterance_files

SUFFIX = ".hyp"
STEP = 1024 * math.log(1.0001)
LINE = re.compile(r"(.*\s)?-?[0-9]+")
NO_WORDS = ["(null)"]  # how C prints an empty hypothesis


def recognises(path: Path, head: str) -> bool:
    named_so = any(format_suffix(file) == SUFFIX for file in list_files(path)[0])
    return named_so and bool(LINE.fullmatch(head.partition("\n")[0]))


def files(path: Path, options: ReadOptions) -> list[Path]:
    return utterance_files(path, _is_list, options.encoding)


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    def read_file(utterance: str, file: Path) -> list[Hypothesis]:
        hypotheses = []
        for number, line in read_lines(file, encoding=options.encoding):
            *words, score = line.split()
            text = "" if words == NO_WORDS else " ".join(words)
            scores = {ACOUSTIC: parse_score(score, file, number, STEP)}
            hypotheses.append(Hypothesis(utterance, text, scores))
        return hypotheses

    return read_each(files(path, options), read_file)


def _is_list(head: str) -> bool:
    """Any text may end in a number, but seldom in a negative one on every line."""
    lines = head.split("\n")
    return all(LINE.fullmatch(line) and line.split()[-1].startswith("-") for line in lines)
