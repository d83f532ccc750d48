"""SubRip and WebVTT: cues of text, each under its times.

    1                                    a number or, in WebVTT, any name; it may be left out
    00:00:01,000 --> 00:00:02,500        WebVTT has a point, may omit the hours, and adds settings
    <i>the boat</i> left

Recognisers also put the times before the words of each line: `[00:01.000 --> 00:02.500] the boat`.

No library reads them without loss: `srt` 3.5 has no WebVTT, and `webvtt-py` 0.6 drops a cue with
damaged times in silence.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.formats.files import read_lines
from asrlm.text.case import visible
from asrlm.text.markup import decode_entities

TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,:](\d{1,3}))?"
TIMES = re.compile(rf"{TIME}\s*-->\s*{TIME}(?:\s.*)?")
DAMAGED_TIMES = re.compile(r"\d+:\d+:\d+[.,]\d|[\d:.,]+\s*[-\u2013\u2014]+>|-->\s*\d+:")
CLOCK = r"\d+(?::\d\d)+(?:[.,]\d+)?"
STAMP = re.compile(
    rf"\[(?:{CLOCK}|\d+\.\d+s?(?= -))(?: --?> [\d:.,]+s?)?\]"  # Whisper's screen, and LRC
    rf"|{CLOCK},{CLOCK}$"  # YouTube's SBV
)
TSV_HEADER, TSV_STAMP = "start\tend\ttext", re.compile(r"\d+\t\d+(?:\t|$)")  # Whisper's
LRC_HEADER = re.compile(r"\[[a-z]+:.*\]")
NO_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
WORD_TIME = r"<\d[\d:.]+>"
STYLE = re.compile(
    rf"<rt>[^<>]*|</?(?:[biusc]|v|lang|ruby|rt|font|span)(?:[.\s][^<>]*)?>|{WORD_TIME}|\{{\\[^{{}}]*\}}",
    re.IGNORECASE,
)
LINE_BREAK = re.compile(r"<br\s*/?>|\\[Nh]")
# A dash or `>>` for another speaker, and notes for singing.
TURN = re.compile(r"^[-\u2013\u2014](?!\d)|(?<=[.?!] )[-\u2013](?!\d)|>>+|[♪♫]")
NUMBERED_SPEAKER = re.compile(r"^(?:[\[(]speaker[ _]?\w+[\])]:?|speaker[ _]?(?:\d+|[a-z]):)", re.I)
NAME = re.compile(r"([->\s]*)([^\W\d][\w.'-]*(?: [\w.'-]+){0,2})(?: ?\([^()]*\))?:(?: |$)")


class Passage(NamedTuple):
    """A stretch of a recording, such as a cue."""

    line: int
    text: str


class _Cue(NamedTuple):
    start: tuple[int, float]  # which of several joined files it is in, and the seconds there
    line: int
    lines: list[str]


def read_cues(path: StrPath, encoding: str) -> list[Passage]:
    """In order of time, with only what is said."""
    rows = list(read_lines(path, encoding=encoding))
    is_stamped = has_stamps([line for _, line in rows[:20]])
    cues = list(_stamped_cues(rows, path)) if is_stamped else sorted(_cues(rows, path))
    cues = _once_each(cues)
    named = [any(map(_speaker, cue.lines)) for cue in cues if cue.lines]
    is_dialogue = sum(named) > 1 and named[0]
    said = ((cue.line, [_said(line, is_dialogue) for line in cue.lines]) for cue in cues)
    return [Passage(line, " ".join(filter(None, texts))) for line, texts in said if any(texts)]


def _once_each(cues: Sequence[_Cue]) -> list[_Cue]:
    """The cues without their styles, and without the lines that are only shown again.

    YouTube times each word, and repeats each line in the next cue as it rolls up. Whisper can
    repeat a cue for each of its words, which it underlines in turn.
    """
    is_rolling = any(re.search(f"{WORD_TIME}<c>", line) for cue in cues for line in cue.lines)
    kept, previous, is_underlining = list[_Cue](), list[str](), False
    for cue in cues:
        if not (lines := [text for line in cue.lines if (text := _unstyled(line))]):
            continue
        before, underline, _ = cue.lines[0].partition("<u>")
        is_first_word = bool(underline) and not _said(before.strip(), True)
        if is_underlining and lines == previous and not is_first_word:
            continue
        is_rolled = is_rolling and lines[:1] == previous[-1:]
        previous, is_underlining = lines, is_first_word
        is_repeat = is_rolled and not re.search(WORD_TIME, cue.lines[0])
        kept.append(cue._replace(lines=lines[1:] if is_repeat else lines))
    return kept


def _unstyled(line: str) -> str:
    return " ".join(visible(decode_entities(STYLE.sub("", LINE_BREAK.sub(" ", line)))).split())


def _speaker(line: str) -> re.Match[str] | None:
    """What may be a name before a colon: each of its words has a capital."""
    name = NAME.match(line)
    is_cased = name and name[2] != name[2].lower()
    return name if name and is_cased and not any(map(str.islower, name[2].split())) else None


def _said(line: str, is_dialogue: bool) -> str:
    """`Note: it is late` has no speaker. A name is one in a dialogue, which names speakers from its
    first cue on; after the mark of a turn; or if it stands out by its capitals."""
    line = NUMBERED_SPEAKER.sub("", line).strip()
    if name := _speaker(line):
        rest = line[name.end() :]
        stands_out = len(name[2]) > 1 and name[2].isupper() and not rest.isupper()
        if is_dialogue or stands_out or ">>" in name[1]:
            line = rest
    return " ".join(TURN.sub(" ", line).split())


def has_stamps(head: Sequence[str]) -> bool:
    """Whether these first lines start with times. Prose under a title may have a few `[01:02]`."""
    rows = [row for row in head if not LRC_HEADER.fullmatch(row)]
    if not rows or any(map(TIMES.fullmatch, rows)):
        return False
    stamps = [stamp[0] for stamp in map(STAMP.match, rows) if stamp]
    from_the_start = STAMP.match(rows[0]) or any("->" in stamp for stamp in stamps)
    return rows[0] == TSV_HEADER or bool(from_the_start and 3 * len(stamps) >= len(rows))


def _stamped_cues(lines: Sequence[tuple[int, str]], path: StrPath) -> Iterator[_Cue]:
    is_tsv, cue = lines[0][1] == TSV_HEADER, None
    for number, line in lines[is_tsv:]:
        if stamp := (TSV_STAMP if is_tsv else STAMP).match(line):
            yield (cue := _Cue((0, 0), number, [line[stamp.end() :]]))
        elif cue and not is_tsv:
            cue.lines.append(line)
        elif not LRC_HEADER.fullmatch(line):
            remedy = "Other lines start with theirs. Remove what is no part of the transcript."
            raise AsrlmError(f"no times in {quote(line)}", path=path, line=number, remedy=remedy)


def _cues(lines: Sequence[tuple[int, str]], path: StrPath) -> Iterator[_Cue]:
    is_vtt = bool(lines) and lines[0][1].startswith("WEBVTT")
    cue, previous, is_aside, files = None, -1, False, 0
    for (number, line), (next_number, following) in zip(lines, [*lines[1:], (0, "")], strict=False):
        opens_block, previous = number > previous + 1, number
        if opens_block:
            is_aside = is_vtt and bool(NO_CUE.match(line))
        is_number = line.isdecimal() and (opens_block or next_number == number + 1)
        is_name = is_vtt and opens_block and next_number == number + 1
        if times := TIMES.fullmatch(line):
            hours, minutes, seconds, fraction = (part or "0" for part in times.groups()[:4])
            start = 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction}")
            yield (cue := _Cue((max(files, 1), start), number, []))
            is_aside = False
        elif is_aside or ((is_number or is_name) and "-->" in following):
            files += line.startswith("WEBVTT") if is_vtt else line == "1"
        elif cue and not DAMAGED_TIMES.match(line):
            cue.lines.append(line)
        elif not (line.isdecimal() and following):
            remedy = "A cue starts with its times, like 00:00:01,000 --> 00:00:02,500."
            raise AsrlmError(f"no times in {quote(line)}", path=path, line=number, remedy=remedy)
