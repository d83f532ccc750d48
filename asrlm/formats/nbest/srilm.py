"""SRILM's lists, a file for each utterance, in three dialects:

no header      -310.2 -5.1 2 hi there        acoustic and LM in log10, and the word count
NBestList1.0   (-7900) hi there              one bytelog, with the LM mixed in
NBestList2.0   (-950) hi ( st: 0.10 et: 0.42 g: -50 a: -900 )     bytelogs: g LM, a acoustic

In the last, `g` is already weighted: the total is the sum of every `a` and `g`.
"""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from asrlm.core.errors import AsrlmError, quote
from asrlm.core.hypotheses.nbest import ACOUSTIC, OLD_LM, Hypothesis
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.core.sentences.vocabulary import END, START
from asrlm.formats.files import read_lines
from asrlm.formats.files.numbers import NUMBER, parse_score
from asrlm.formats.nbest.folders import read_each, utterance_files

LOG10, BYTELOG = math.log(10), 1024 / 10000.5  # each times this is a natural log
NOT_WORDS = ("-pau-", START, END)
COLUMNS = re.compile(rf"({NUMBER})\s+({NUMBER})\s+([0-9]{{1,9}})(\s.*)?")
TOTAL = re.compile(r"\(\s*([^\s()]+)\s*\)(.*)")
TIMED_WORD = re.compile(r" (\S+) \( st: (\S+) et: (\S+) g: (\S+) a: (\S+) \)")


class _Parsed(NamedTuple):
    words: list[str]
    scores: dict[str, float]
    shows_end: bool  # it has `</s>`, or its words' scores add up to its total


def recognises(path: Path, head: str) -> bool:
    first_line = head.partition("\n")[0]
    return first_line.lower().startswith("nbestlist") or bool(COLUMNS.fullmatch(first_line))


def files(path: Path, options: ReadOptions) -> list[Path]:
    return utterance_files(path, partial(recognises, path), options.encoding)


def read(path: Path, options: ReadOptions) -> Iterator[Hypothesis]:
    return read_each(files(path, options), partial(_read_file, encoding=options.encoding))


def _read_file(utterance: str, file: Path, encoding: str) -> list[Hypothesis]:
    lines = list(read_lines(file, encoding=encoding))
    has_header = bool(lines) and lines[0][1].lower() in DIALECTS
    parse = DIALECTS[lines.pop(0)[1].lower()] if has_header else _three_columns
    parsed = [parse(line, file, number) for number, line in lines]
    if len(parsed) > 1 and all(p.shows_end for p in parsed[:-1]) and not parsed[-1].shows_end:
        raise _cut_off("the last line stops short, unlike the others", file, lines[-1][0])
    return [
        Hypothesis(utterance, " ".join(w for w in words if w not in NOT_WORDS), scores)
        for words, scores, _ in parsed
    ]


def _three_columns(line: str, path: Path, number: int) -> _Parsed:
    if not (match := COLUMNS.fullmatch(line)):
        raise _unlike("-310.2 -5.1 2 hi there", line, path, number)
    acoustic, lm = (parse_score(score, path, number, LOG10) for score in match.groups()[:2])
    words = (match[4] or "").split()
    # Some writers count the sentence markers, but a whole line then has both.
    if int(match[3]) > len(words) - (START in words and END not in words):
        raise _cut_off(f"the line has fewer words than its count, {match[3]}", path, number)
    return _Parsed(words, {ACOUSTIC: acoustic, OLD_LM: lm}, END in words)


def _one_score(line: str, path: Path, number: int) -> _Parsed:
    if not (match := TOTAL.fullmatch(line)):
        raise _unlike("(-7900) hi there", line, path, number)
    words = match[2].split()
    return _Parsed(words, {ACOUSTIC: parse_score(match[1], path, number, BYTELOG)}, END in words)


def _timed_words(line: str, path: Path, number: int) -> _Parsed:
    match = TOTAL.fullmatch(line)
    rest = "".join(f" {field}" for field in match[2].split()) if match else ""
    if not match or TIMED_WORD.sub("", rest):
        raise _unlike("(-950) hi ( st: 0.10 et: 0.42 g: -50 a: -900 )", line, path, number)
    words, acoustic, lm, word_start, word_end = [], 0.0, 0.0, 0.0, 0.0
    for word, *values in TIMED_WORD.findall(rest):
        start, end, g, a = (parse_score(value, path, number) for value in values)
        is_phone = word_start <= start and end <= word_end and word_start < word_end
        if not is_phone or word in NOT_WORDS:
            words.append(word)
            acoustic, lm, word_start, word_end = acoustic + a, lm + g, start, end
    adds_up = abs(parse_score(match[1], path, number) - acoustic - lm) <= len(words)  # as rounded
    return _Parsed(words, {ACOUSTIC: acoustic * BYTELOG, OLD_LM: lm * BYTELOG}, adds_up)


DIALECTS: dict[str, Callable[[str, Path, int], _Parsed]] = {
    "nbestlist1.0": _one_score,
    "nbestlist2.0": _timed_words,
}


def _cut_off(cause: str, path: Path, number: int) -> AsrlmError:
    return AsrlmError(cause, path=path, line=number, remedy="The file is cut off: copy it again.")


def _unlike(example: str, line: str, path: Path, number: int) -> AsrlmError:
    remedy = f"In this SRILM dialect a line is like `{example}`. Check that the file is whole."
    return AsrlmError(f"cannot read {quote(line)}", path=path, line=number, remedy=remedy)
