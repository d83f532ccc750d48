"""Transcript formats: which one a file is in, and how it is read."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from asrlm.core.errors import AsrlmError, StrPath, choose, quote
from asrlm.core.sentences.alternations import Mark
from asrlm.core.sentences.raw_output import (
    SPECIAL_TOKEN,
    refuse_python_objects,
    without_special_tokens,
)
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.files import UTF8, format_suffix, read_first_lines
from asrlm.formats.ids import clearly_keyed
from asrlm.formats.listing import RECORDING_SUFFIXES, librispeech_files
from asrlm.formats.nbest import hyporadise, mlm
from asrlm.formats.text import manifests
from asrlm.formats.text.spreadsheets import has_header
from asrlm.formats.transcripts import folders, lines, long_form, records, timed, trn
from asrlm.formats.transcripts.nist import rows_of
from asrlm.formats.transcripts.unreadable import is_table_without_header, refuse_unreadable

Reader = Callable[[StrPath, str], Transcripts]  # given the path and the encoding
JSON_START = re.compile(r'^(\[\s*)?\{\s*"|\A[\[\s]*\[\s*"[^"]*"\s*(,\s*"|\])', re.MULTILINE)
NIST = ("trn", "stm", "ctm")


class TranscriptFormat(NamedTuple):
    recognises: Callable[[Path, str], bool]  # given the file's first lines
    read: Reader
    read_output: Reader | None = None  # where a system's answers lie apart from the references


def _is_librispeech(path: Path, head: str) -> bool:
    return path.is_dir() and bool(librispeech_files(path))


def _table(kind: str, recognises: Callable[[Path, str], bool]) -> TranscriptFormat:
    read = partial(records.read_table, kind)
    return TranscriptFormat(recognises, read, partial(read, as_output=True))


FORMATS = {
    # What fits no format is `text` or `plain`, so `text` has only to contest `trn`.
    "text": TranscriptFormat(trn.may_be_keyed_text, lines.read_keyed),
    "plain": TranscriptFormat(lambda path, head: False, lines.read_plain),
    "librispeech": TranscriptFormat(_is_librispeech, lines.read_librispeech),
    "folder": TranscriptFormat(lambda p, h: p.is_dir() and not _is_librispeech(p, h), folders.read),
    "trn": TranscriptFormat(trn.recognises, trn.read_trn),
    "stm": TranscriptFormat(timed.is_stm, timed.read_stm),
    "ctm": TranscriptFormat(timed.is_ctm, timed.read_ctm),
    "manifest": _table("manifest", manifests.recognises),
    "csv": _table("csv", lambda path, head: has_header(head)),
    "mlm": TranscriptFormat(mlm.recognises, records.references_in(mlm.references), records.refuse),
    "hyporadise": TranscriptFormat(
        hyporadise.recognises, records.references_in(hyporadise.references), records.refuse
    ),
    **{
        name: TranscriptFormat(lambda path, head: False, partial(folders.read, kind=name))
        for name in long_form.KINDS  # which `long_form.kind_of` recognises, ahead of the others
    },
}


def read_transcripts(
    path: StrPath, *, format: str | None = None, encoding: str = UTF8
) -> Transcripts:
    """Read references or a system's output, as a mapping from utterance id to text."""
    name = recognised_format(path, format, encoding) or "text"
    if name in RECORDING_SUFFIXES and Path(path).is_dir():
        return _finished(folders.read(path, encoding, name))
    return _finished(FORMATS[name].read(path, encoding))


def read_output(
    path: StrPath, references: Transcripts, *, format: str | None = None, encoding: str = UTF8
) -> Transcripts:
    """Read a system's output so that it pairs with these references."""
    name = recognised_format(path, format, encoding) or "text"
    if Path(path).is_dir():
        return read_transcripts(path, format=name, encoding=encoding)
    if name == "ctm" and references.segments:
        output = timed.read_ctm_by_segment(path, references, encoding)
    elif name == "stm" and references.segments:
        return _finished(timed.read_stm_by_segment(path, references, encoding))
    else:
        output = (FORMATS[name].read_output or FORMATS[name].read)(path, encoding)
    output = _finished(output)
    if name not in NIST:
        return output
    spellings = {utterance.lower(): utterance for utterance in references}  # as sclite pairs ids
    return _renamed(output, lambda u: u if u in references else spellings.get(u.lower(), u))


def recognised_format(path: StrPath, format: str | None, encoding: str) -> str | None:
    """The format asked for, or that of a NIST suffix, or that of the first lines. None for lines
    that do not show whether they start with ids."""
    if format:
        return choose(format, FORMATS, "transcript format")
    if (suffix := format_suffix(path)[1:]) in NIST:
        return suffix
    head = read_first_lines(path, encoding=encoding)
    refuse_unreadable(path, head)
    if kind := long_form.kind_of(path, head):
        return kind
    names = [name for name, known in FORMATS.items() if known.recognises(Path(path), head)]
    if len(names) > 1:
        remedy = f"Name it with --format, or end a NIST file's name in it: {', '.join(names)}."
        raise AsrlmError("the format is ambiguous", path=path, remedy=remedy)
    if not names and JSON_START.search(head):
        return "manifest"  # whose reader says what the JSON lacks
    if not names and is_table_without_header(head):
        raise AsrlmError(
            f"a table whose id and text columns are not named: {quote(rows_of(head)[0])}",
            path=path,
            remedy="Name them in a header, such as `id,text`. If it is no table, add --format "
            "text, or --format plain for lines with no ids.",
        )
    return names[0] if names else "text" if clearly_keyed(rows_of(head)) else None


def _finished(transcripts: Transcripts) -> Transcripts:
    """As in n-best lists, ids are composed, and special tokens are no words."""
    refuse_python_objects(transcripts.texts, transcripts.path)
    if not "".join(transcripts.utterances).isascii():
        transcripts = _renamed(transcripts, partial(unicodedata.normalize, "NFC"))
    alternations = {
        utterance: [Mark.NOTHING if SPECIAL_TOKEN.fullmatch(str(t)) else t for t in tokens]
        for utterance, tokens in transcripts.alternations.items()
    }
    timed_words = {
        utterance: [each for each in words if not SPECIAL_TOKEN.fullmatch(each.word)]
        for utterance, words in transcripts.timed.items()
    }
    texts = without_special_tokens(transcripts.texts)
    return replace(transcripts, texts=texts, alternations=alternations, timed=timed_words)


def _renamed(transcripts: Transcripts, rename: Callable[[str], str]) -> Transcripts:
    renamed = replace(
        transcripts,
        utterances=list(map(rename, transcripts)),
        alternations={rename(u): tokens for u, tokens in transcripts.alternations.items()},
        timed={rename(u): words for u, words in transcripts.timed.items()},
        segments=[
            s._replace(utterance=s.utterance and rename(s.utterance)) for s in transcripts.segments
        ],
    )
    lines.refuse_repeated_ids(renamed)
    return renamed
