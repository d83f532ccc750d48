"""NIST's timed formats: segments of references in stm, and recognised words in ctm.

stm   rec A ann 0.5 2.0 <O,F> hi there     recording, channel, speaker, start, end, labels
ctm   rec A 0.6 0.3 hi 0.9                 recording, channel, start, duration, confidence
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from asrlm.core.errors import AsrlmError, StrPath, list_some, quote
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.sentences.alternations import Mark, Marked
from asrlm.core.sentences.transcripts import Segment, Transcripts
from asrlm.formats.files import read_lines
from asrlm.formats.transcripts.nist import (
    COMMENT,
    Row,
    check_marks,
    gather,
    parse_text,
    parse_word,
    rows_of,
    uncommented_lines,
)

TIME = r"(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?"
STM_LINE = re.compile(rf"(\S+)\s+(\S+)\s+(\S+)\s+({TIME})\s+({TIME})(?:\s+(<\S*>))?(\s.*)?")
CTM_LINE = re.compile(
    rf"(\S+)\s+(\S+)\s+(-?{TIME}|\*)\s+({TIME}|\*)\s+(\S+)(\s+(-?{TIME}|NA)(\s.*)?)?"
)
CTM_MARKS = {"<alt_begin>": Mark.OPEN, "<alt>": Mark.OR, "<alt_end>": Mark.CLOSE}
NO_WORDS = ";; no words:"  # a comment to other tools, since a CTM has only lines for words
IGNORED = "ignore_time_segment_in_scoring"

Channel = tuple[str, str]  # the recording and its channel, in lower case


class _Word(NamedTuple):
    """A word, or a whole alternation, with its earliest start and its latest middle."""

    recording: str
    start: float
    middle: float
    line: int
    tokens: Marked
    timed: Sequence[TimedWord] = ()


def is_stm(path: Path, head: str) -> bool:
    return _mostly_timed(STM_LINE, rows_of(head))


def is_ctm(path: Path, head: str) -> bool:
    return _mostly_timed(CTM_LINE, rows_of(head)) or head.startswith(NO_WORDS)


def _mostly_timed(line: re.Pattern[str], rows: Sequence[str]) -> bool:
    timed = [row for row in rows if line.fullmatch(row) and re.search(r"\d\.\d", row)]
    return 2 * len(timed) > len(rows)


def read_stm(path: StrPath, encoding: str) -> Transcripts:
    """A segment's id is its speaker and its number among that speaker's, as in sclite."""
    rows, segments, counts, spellings = [], [], Counter[str](), dict[str, str]()
    for number, line in uncommented_lines(path, encoding):
        if not (match := STM_LINE.fullmatch(line)) or float(match[4]) > float(match[5]):
            remedy = "An stm line is: recording, channel, speaker, start, end, words."
            raise AsrlmError(f"no segment in {quote(line)}", path=path, line=number, remedy=remedy)
        speaker, utterance = spellings.setdefault(match[3].lower(), match[3]), None
        if IGNORED not in line.lower():
            utterance = f"{speaker}-{counts[speaker]:03d}"
            rows.append(Row(utterance, number, parse_text(match[7] or "", path, number), speaker))
            counts[speaker] += 1
        channel = match[1].lower(), match[2].lower()
        segments.append(Segment(channel, float(match[4]), float(match[5]), utterance))
    return replace(gather(rows, path), segments=segments)


def read_stm_by_segment(path: StrPath, stm: Transcripts, encoding: str) -> Transcripts:
    """Each segment takes the id of the reference's that covers the same time."""
    output, channels = read_stm(path, encoding), _by_channel(stm)
    spans = {key: np.array([(s.start, s.end) for s in own]) for key, own in channels.items()}
    speakers = dict(zip(stm, map(str.lower, stm.speakers or ()), strict=False))
    rows = []
    scored = (segment for segment in output.segments if segment.utterance)
    for (channel, start, end, own), speaker in zip(scored, output.speakers or (), strict=True):
        line = output.line_of(str(own)) or 0
        shifts = np.abs(spans.get(channel, np.empty((0, 2))) - (start, end)).sum(axis=1)
        nearest = np.flatnonzero(shifts <= min(shifts.min(initial=math.inf), (end - start) / 2))
        if not len(nearest):
            cause = f"{stm.path} has no segment of {quote(channel[0])} from {start:g} to {end:g}"
            remedy = "Give the output the references' segments, or give its words as ctm."
            raise AsrlmError(cause, path=path, line=line, remedy=remedy)
        ids = [channels[channel][at].utterance for at in nearest]  # two may speak at once
        if utterance := max(ids, key=lambda u: speakers.get(str(u)) == speaker.lower()):
            tokens = output.alternations.get(str(own)) or output[str(own)].split()
            rows.append(Row(utterance, line, tokens))
    return gather(rows, path)


def _by_channel(stm: Transcripts) -> dict[Channel, list[Segment]]:
    segments: dict[Channel, list[Segment]] = defaultdict(list)
    for segment in sorted(stm.segments, key=lambda segment: segment.start):
        segments[segment.channel].append(segment)
    return segments


def read_ctm(path: StrPath, encoding: str) -> Transcripts:
    """One utterance for each recording, as Kaldi writes it; or one for each of its channels."""
    channels = _words(path, encoding)
    sides = Counter(recording for recording, _ in channels)
    rows = []
    for (recording, side), words in channels.items():
        utterance = words[0].recording + (f"-{side}" if sides[recording] > 1 else "")
        rows.append(_row(utterance, words[0].line, words))
    return replace(gather(rows, path), whole_recordings=True)


def read_ctm_recording(path: StrPath, name: str, encoding: str) -> Transcripts:
    """The words of a file that is one recording, in order of time across its channels."""
    channels = _words(path, encoding)
    if len(recordings := sorted({recording for recording, _ in channels})) > 1:
        cause = f"a folder has a recording in each file, but this has {list_some(recordings)}"
        raise AsrlmError(cause, path=path, remedy="Name the file itself, and not its folder.")
    words = sorted(chain(*channels.values()), key=lambda word: word.start)
    return gather([_row(name, 1, words)], path)


def read_ctm_by_segment(path: StrPath, stm: Transcripts, encoding: str) -> Transcripts:
    """A word joins the first segment that ends after its middle, and the last takes the rest."""
    segments, rows = _by_channel(stm), []
    for channel, words in _words(path, encoding).items():
        if channel not in segments:
            cause = f"{stm.path} has no segment of {quote(channel[0])}, channel {quote(channel[1])}"
            remedy = "Check that both come from the same set, and name the channels alike."
            raise AsrlmError(cause, path=path, line=words[0].line, remedy=remedy)
        stop = 0
        for segment in segments[channel]:
            start, end = stop, math.inf if segment is segments[channel][-1] else segment.end
            while stop < len(words) and words[stop].middle < end:
                stop += 1
            if segment.utterance:
                line = words[min(start, len(words) - 1)].line
                rows.append(_row(segment.utterance, line, words[start:stop]))
    return gather(rows, path)


def _row(utterance: str, line: int, words: Sequence[_Word]) -> Row:
    tokens = [token for word in words for token in word.tokens]
    return Row(utterance, line, tokens, timed=[each for word in words for each in word.timed])


def _words(path: StrPath, encoding: str) -> dict[Channel, list[_Word]]:
    """Each channel's words in order of time."""
    channels: dict[Channel, list[_Word]] = defaultdict(list)
    tokens: list[str | Mark] = []
    times: list[tuple[float, float]] = []
    timed: list[TimedWord] = []
    depth = number = 0
    for number, line in read_lines(path, encoding=encoding):
        if line.startswith(COMMENT):
            if line.startswith(NO_WORDS) and len(fields := line[len(NO_WORDS) :].split()) == 2:
                silence = _Word(fields[0], 0.0, 0.0, number, [])
                channels[fields[0].lower(), fields[1].lower()].append(silence)
            continue
        match = CTM_LINE.fullmatch(line)
        token = match and (CTM_MARKS.get(match[5].lower()) or parse_word(match[5]))
        if not match or not token or (isinstance(token, str) and "*" in match.group(3, 4)):
            remedy = "A ctm line is: recording, channel, start, duration, word, confidence."
            raise AsrlmError(
                f"no timed word in {quote(line)}", path=path, line=number, remedy=remedy
            )
        if token in (Mark.OR, Mark.CLOSE) and tokens[-1:] in ([Mark.OPEN], [Mark.OR]):
            tokens.append(Mark.NOTHING)
        tokens.append(token)
        if "*" not in match.group(3, 4):
            times.append((float(match[3]), float(match[3]) + float(match[4]) / 2))
        if isinstance(token, str):
            chance = math.nan if match[7] in (None, "NA") else float(match[7])
            timed.append(TimedWord(token, chance, times[-1][0], times[-1][0] + float(match[4])))
        depth += (token is Mark.OPEN) - (token is Mark.CLOSE)
        if depth <= 0:
            check_marks(tokens, path, number)
            if times:
                starts, middles = zip(*times, strict=True)
                word = _Word(match[1], min(starts), max(middles), number, tokens, timed)
                channels[match[1].lower(), match[2].lower()].append(word)
            tokens, times, timed = [], [], []
    check_marks(tokens, path, number)
    return {key: sorted(words, key=lambda word: word.start) for key, words in channels.items()}
