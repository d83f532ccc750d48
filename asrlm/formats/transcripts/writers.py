"""Writes transcripts: `id words...` lines, trn, or timed words as ctm."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.files import format_suffix, write_lines
from asrlm.formats.transcripts.timed import NO_WORDS


def transcript_lines(transcripts: Transcripts, name: StrPath | None) -> Iterator[str]:
    """As trn if the file's name ends so, and else as `id words...` lines."""
    if name is not None and format_suffix(name) == ".trn":
        return map(_trn_line, transcripts.utterances, transcripts.texts)
    pairs = zip(transcripts.utterances, transcripts.texts, strict=True)
    return (f"{utterance} {text}".rstrip() for utterance, text in pairs)


def write_output(
    path: StrPath, transcripts: Transcripts, words: Mapping[str, Sequence[TimedWord]] | None
) -> None:
    """A CTM if there are timed words, sorted as sclite needs it."""
    if words is None:
        write_transcripts(path, transcripts)
    else:
        write_ctm(path, sorted(words.items()))


def write_transcripts(path: StrPath, transcripts: Transcripts) -> None:
    write_lines(path, transcript_lines(transcripts, path))


def _trn_line(utterance: str, text: str) -> str:
    if "(" in utterance or ")" in utterance or re.search(r"[{}]|(?<!\S)@(?!\S)", text):
        cause = f"trn would read a bracket or @ of {quote(utterance)} as markup"
        raise AsrlmError(cause, remedy="Write `id words...` lines: end the name in .txt.")
    escaped = text.replace(";", "\\;")
    return f"{escaped} ({utterance})".lstrip()


def write_ctm(path: StrPath, utterances: Iterable[tuple[str, Sequence[TimedWord]]]) -> None:
    """A line is `utterance channel start duration word confidence`."""
    write_lines(path, (line for name, words in utterances for line in _ctm(name, words)))


def _ctm(utterance: str, words: Sequence[TimedWord]) -> Iterator[str]:
    if not words:
        yield f"{NO_WORDS} {utterance} 1"
    start = 0.0
    for word, chance, begins, end in words:
        start = max(start, round(begins, 2))  # readers put words in order of time
        escaped = "\\@" if word == "@" else word.replace(";", "\\;")
        duration = max(round(end, 2) - start, 0)
        yield f"{utterance} 1 {start:.2f} {duration:.2f} {escaped} {chance:.4f}"
