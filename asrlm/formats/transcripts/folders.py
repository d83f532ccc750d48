"""Transcripts with a recording in each file, which is named after it."""

from collections.abc import Sequence
from pathlib import Path

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.sentences.alternations import Marked
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.files import (
    format_suffix,
    read_first_lines,
    read_lines,
)
from asrlm.formats.files.suffixes import id_of_file
from asrlm.formats.ids import all_ids, is_id
from asrlm.formats.listing import RECORDING_SUFFIXES, recording_files
from asrlm.formats.transcripts import long_form, timed
from asrlm.formats.transcripts.subtitles import Passage
from asrlm.formats.transcripts.unreadable import refuse_unreadable

SUFFIXES = (*RECORDING_SUFFIXES.values(), ".wav", ".flac", ".mp3", ".m4a")  # as in `a.wav.txt`


def read(path: StrPath, encoding: str, kind: str | None = None) -> Transcripts:
    """A folder, or one file."""
    texts: dict[str, str] = {}
    alternations: dict[str, Marked] = {}
    timed_words: dict[str, Sequence[TimedWord]] = {}
    for name, file in named_files(path, kind).items():
        if format_suffix(file) == ".ctm":  # which may have alternations
            words = timed.read_ctm_recording(file, name, encoding)
            texts[name] = words.texts[0]
            alternations |= dict(words.alternations)
            timed_words |= dict(words.timed)
        else:
            texts[name] = " ".join(passage.text for passage in _passages(file, encoding, kind))
    return Transcripts(
        list(texts),
        Corpus.of(texts.values()),
        path,
        alternations=alternations,
        timed=timed_words,
        whole_recordings=True,
    )


def named_files(path: StrPath, kind: str | None = None) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for file in recording_files(Path(path), kind) if Path(path).is_dir() else [Path(path)]:
        if (other := named.setdefault(id_of_file(file, SUFFIXES), file)) != file:
            cause = f"{quote(other.name)} and {quote(file.name)} are of the same recording"
            remedy = f"Keep one, or choose with --format: {', '.join(RECORDING_SUFFIXES)}."
            raise AsrlmError(cause, path=path, remedy=remedy)
    if not named:
        wanted = RECORDING_SUFFIXES[kind] if kind else ", ".join(RECORDING_SUFFIXES.values())
        remedy = "Name a transcript file, a folder of them, or a folder in LibriSpeech's layout."
        cause = f"no *.trans.txt file under this folder, and no {wanted} file in it"
        raise AsrlmError(cause, path=path, remedy=remedy)
    return named


def _passages(file: Path, encoding: str, kind: str | None) -> list[Passage]:
    refuse_unreadable(file, head := read_first_lines(file, encoding=encoding))
    kind = kind or long_form.kind_of(file, head)
    if kind in long_form.KINDS or format_suffix(file) == ".json":
        return long_form.KINDS[kind or "whisper"](file, encoding)
    lines = [Passage(*line) for line in read_lines(file, encoding=encoding)]
    firsts, name = [line.text.split()[0] for line in lines], id_of_file(file, SUFFIXES)
    is_keyed = (len(lines) > 1 and all_ids(firsts)) or (set(firsts) == {name} and is_id(name))
    if kind is None and is_keyed:
        return [Passage(line, " ".join(text.split()[1:])) for line, text in lines]
    return lines
