"""Hot words. Either a phrase on each line, with perhaps a tab and a factor, or JSON Lines:

    {"utterance": "u1", "phrases": ["Kaldi", "New York"]}
    {"recording": "talk", "phrases": {"Kaldi": 2}}

A line with neither key is for all utterances.
"""

import math
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.sentences.corpus import items_of
from asrlm.core.sentences.hot_words import HotWords
from asrlm.formats.files import UTF8, read_lines, read_start
from asrlm.formats.files.numbers import NUMBER
from asrlm.formats.files.structured import expect, read_json_values
from asrlm.text.case import visible

HotWordSource = StrPath | Iterable[Any] | HotWords
Line = tuple[int | None, Any]  # its number, and a phrase or a record

LARGEST_FACTOR = 1e6
JSON = re.compile(r'\{\s*["\'}]|\[\s*["\'{\]]')
# As a spreadsheet or another toolkit parts a factor from its phrase, or many phrases on one line.
OTHER_FACTOR = re.compile(r"(\s:|[^\d\s]\s*[,;|:])\s*-?\d{1,3}([.,]\d+)?\Z")
COMMENT = re.compile(r"#\s|```")
RUN_ON_OR_DECIMAL = re.compile(r"[,;].+[,;]| -?\d+\.\d+\Z")  # doubtful if most lines are so
# As a document or a program lists them: `- Kaldi`, `1. Kaldi`, `"Kaldi",`
BULLET, NUMBERED = re.compile(r"[-*+\u2013•◦▪]\s+"), re.compile(r"\d{1,4}[.)]\s+")
QUOTED = re.compile(r"""["'\u2018\u201c]([^"\t]*)["'\u2019\u201d]""")
AS_TEXT = "Put a phrase on each line, and then perhaps a tab and a factor such as 2 or 0.5."
AS_JSON = 'Each line is like {"utterance": "u1", "phrases": ["Kaldi", "New York"]}.'


@dataclass
class _Record:
    phrases: list[str] | dict[str, float]
    utterance: str | int | None = None
    recording: str | int | None = None


def open_hot_words(source: HotWordSource, encoding: str = UTF8) -> HotWords:
    """A file; its lines in a list; or a mapping from phrase to factor, or from utterance id to
    phrases."""
    if isinstance(source, HotWords):
        return source
    if not isinstance(source, str | os.PathLike):
        return _gathered(((None, item) for item in _items(source)), None)
    if JSON.match(read_start(source, encoding=encoding)):
        return _gathered(read_json_values(source, encoding), source)
    return _gathered(_phrase_lines(source, encoding), source)


def _phrase_lines(path: StrPath, encoding: str) -> Iterator[Line]:
    lines = {n: text for n, text in read_lines(path, encoding=encoding) if not COMMENT.match(text)}
    is_numbered = len(lines) > 1 and all(map(NUMBERED.match, lines.values()))  # or `1. FC Köln`
    phrases = {
        n: _out_of_list(text, NUMBERED if is_numbered else BULLET) for n, text in lines.items()
    }
    odd = {number for number, text in phrases.items() if RUN_ON_OR_DECIMAL.search(text)}
    for number, text in phrases.items():
        if JSON.match(text):
            raise AsrlmError(
                "JSON follows a line that is none", path=path, line=number, remedy=AS_JSON
            )
        is_doubtful = OTHER_FACTOR.search(text) or (number in odd and 2 * len(odd) > len(lines))
        if is_doubtful and "\t" not in text:
            remedy = f"{AS_TEXT} If it is one phrase, give it the factor 1."
            cause = f"{quote(text)} seems to be more than a phrase"
            raise AsrlmError(cause, path=path, line=number, remedy=remedy)
        yield number, text


def _out_of_list(line: str, item: re.Pattern[str]) -> str:
    line = (line[mark.end() :] if (mark := item.match(line)) else line).rstrip(",; ")
    return quoted[1] if (quoted := QUOTED.fullmatch(line)) and "', '" not in line else line


def _items(source: Iterable[Any]) -> Iterator[Any]:
    if not isinstance(source, Mapping):
        yield from items_of(source)
        return
    for key, value in source.items():
        if isinstance(value, Iterable):
            yield {"utterance": key, "phrases": value}
        else:
            yield {"phrases": {key: float(value)}}


def _gathered(lines: Iterable[Line], path: StrPath | None) -> HotWords:
    for_all: dict[str, float] = {}
    by_recording: dict[str, dict[str, float]] = {}
    by_utterance: dict[str, dict[str, float]] = {}
    for number, value in lines:
        try:
            record = _Record([value]) if isinstance(value, str) else _record(value, path, number)
            if record.utterance is not None:
                factors = by_utterance.setdefault(_id(record.utterance), {})
            elif record.recording is not None:
                factors = by_recording.setdefault(_id(record.recording), {})
            else:
                factors = for_all
            given = record.phrases
            for text, factor in given.items() if isinstance(given, dict) else map(_parsed, given):
                _add(factors, " ".join(visible(text).split()), factor)
        except AsrlmError as error:
            error.path, error.line = path, number
            raise
    if not (for_all or by_recording or by_utterance):
        raise AsrlmError("there are no hot words", path=path, remedy=AS_TEXT)
    return HotWords(for_all, by_recording, by_utterance, path)


def _record(value: Any, path: StrPath | None, line: int | None) -> _Record:
    record = expect(value, _Record, "a list of hot words", path or "", line, remedy=AS_JSON)
    if record.utterance is None and record.recording is None and len(value) > 1:
        raise AsrlmError("these phrases name no utterance and no recording", remedy=AS_JSON)
    return record


def _id(name: str | int) -> str:
    return unicodedata.normalize("NFC", str(name).strip())


def _parsed(line: str) -> tuple[str, float]:
    text, tab, factor = line.strip().partition("\t")
    if not tab:
        return text, 1.0
    text, factor = (cell.strip().strip('"') for cell in (text, factor))  # as a spreadsheet quotes
    if not re.fullmatch(NUMBER, factor := factor.replace("\N{MINUS SIGN}", "-")):
        raise AsrlmError(f"the factor {quote(factor)} is not a number", remedy=AS_TEXT)
    return text, float(factor)


def _add(factors: dict[str, float], text: str, factor: float) -> None:
    if not math.fabs(factor) <= LARGEST_FACTOR:
        cause = f"the factor of {quote(text)} is {factor:g}"
        raise AsrlmError(cause, remedy="It multiplies the bonus, so give one such as 2 or 0.5.")
    if text and factors.setdefault(text, factor) != factor:
        cause = f"{quote(text)} is listed twice, with the factors {factors[text]:g} and {factor:g}"
        raise AsrlmError(cause, remedy="Keep one of them.")
