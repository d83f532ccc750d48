"""Formats in which a file is one whole recording: subtitles, Rev's `.nlp` and Whisper's JSON."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.formats.files import format_suffix, read_lines
from asrlm.formats.files.structured import expect, read_json_values
from asrlm.formats.transcripts.subtitles import TIMES, Passage, has_stamps, read_cues

NLP_HEADER = re.compile(r"token\s*\|\s*speaker\b", re.IGNORECASE)
NLP_COLUMNS = ("prepunctuation", "token", "punctuation", "speaker")
# whisper.cpp's `transcription` comes after more lines than a head has.
WHISPER_KEY = re.compile(
    r'\s*\{.*?"(?:(?:segments|chunks|transcription)"\s*:\s*\[|systeminfo")', re.S
)
TEXT_ALONE = re.compile(r'\s*\{\s*"text"\s*:\s*"(?:[^"\\]|\\.)*+"\s*(?:\}\Z|,\s*"usage")')
WHISPER_REMEDY = 'It is like {"segments": [{"text": "hi"}]}, with one recording to a file.'


def read_nlp(path: StrPath, encoding: str) -> list[Passage]:
    """A table parted by `|`, with no quoting. A passage is a sentence of one speaker."""
    lines = read_lines(path, encoding=encoding)
    number, header = next(lines, (1, ""))
    names = [name.strip().lower() for name in header.split("|")]
    if "token" not in names:
        remedy = "Rev's .nlp starts with a header like token|speaker|ts|endTs|punctuation."
        raise AsrlmError("no column `token`", path=path, line=number, remedy=remedy)
    # A column that is not there reads as an empty cell, which is put after the last.
    pick = itemgetter(*(names.index(name) if name in names else -1 for name in NLP_COLUMNS))
    passages: list[tuple[int, list[str]]] = []
    speaker, ended = "", True
    for number, line in lines:
        if line == header:  # of files that were put end to end
            continue
        if len(cells := line.split("|")) != len(names):
            cause = f"{len(cells)} cells under {len(names)} names, in {quote(line)}"
            raise AsrlmError(cause, path=path, line=number, remedy="Check that the file is whole.")
        before, token, after, own_speaker = map(str.strip, pick([*cells, ""]))
        if word := before + token + after:
            if ended or own_speaker != speaker:
                passages.append((number, []))
            passages[-1][1].append(word)
            speaker, ended = own_speaker, after.endswith((".", "?", "!"))
    return [Passage(line, " ".join(words)) for line, words in passages]


@dataclass
class _Segment:
    text: str


@dataclass
class _WhisperOutput:
    text: str | None = None
    segments: list[_Segment] = field(default_factory=list)  # OpenAI's, and WhisperX
    chunks: list[_Segment] = field(default_factory=list)  # transformers
    transcription: list[_Segment] = field(default_factory=list)  # whisper.cpp


def read_whisper(path: StrPath, encoding: str) -> list[Passage]:
    values = list(read_json_values(path, encoding))
    line, value = values[-1] if values else (1, {})
    output = expect(value, _WhisperOutput, "Whisper's JSON", path, line, remedy=WHISPER_REMEDY)
    if len(values) > 1 or not value.keys() & vars(output):
        raise AsrlmError("not Whisper's JSON", path=path, line=line, remedy=WHISPER_REMEDY)
    texts = [segment.text for segment in output.segments or output.chunks or output.transcription]
    if not output.segments and any(text.startswith(" ") for text in texts):
        texts = _whole_words(texts)
    return [Passage(line, text.strip()) for text in texts or [output.text or ""] if text.strip()]


def _whole_words(pieces: list[str]) -> list[str]:
    """A piece that has no space before it goes on with the last word: ` 1` and `,000`."""
    return "".join(f"\0{piece}" if piece[:1] == " " else piece for piece in pieces).split("\0")


KINDS: dict[str, Callable[[StrPath, str], list[Passage]]] = {
    "srt": read_cues,
    "vtt": read_cues,
    "nlp": read_nlp,
    "whisper": read_whisper,
}


def kind_of(path: StrPath, head: str) -> str | None:
    """By the suffix, or else by the file's first lines."""
    if (suffix := format_suffix(path)[1:]) in ("srt", "vtt", "nlp") and not Path(path).is_dir():
        return suffix
    if head.startswith("WEBVTT"):
        return "vtt"
    rows = [line.strip() for line in head.splitlines()]
    if any(map(TIMES.fullmatch, rows[:2])) or has_stamps(rows):
        return "srt"
    if NLP_HEADER.match(head):
        return "nlp"
    if TEXT_ALONE.match(head):
        return "whisper"
    key = WHISPER_KEY.match(head)
    is_manifest = '"audio_filepath"' in head or (key and '"id"' in key[0])  # segments have ids
    return "whisper" if key and not is_manifest else None
