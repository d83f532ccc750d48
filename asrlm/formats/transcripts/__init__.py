"""Transcript formats: how each is recognised, read and written."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from asrlm.core.errors import AsrlmError, StrPath, choose, quote
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.sentences.alternations import Mark
from asrlm.core.sentences.raw_output import (
    SPECIAL_TOKEN,
    refuse_python_objects,
    without_special_tokens,
)
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.files import UTF8, format_suffix, read_first_lines, write_lines
from asrlm.formats.lattices.timed_words import NO_WORDS, write_ctm
from asrlm.formats.listing import RECORDING_SUFFIXES, librispeech_files
from asrlm.formats.nbest import hyporadise, mlm
from asrlm.formats.text import manifests
from asrlm.formats.text.spreadsheets import has_header
from asrlm.formats.transcripts import folders, lines, long_form, records, timed, trn
from asrlm.formats.transcripts.foreign import refuse_foreign
from asrlm.formats.transcripts.ids import clearly_keyed, names_utterance
from asrlm.formats.transcripts.markup import COMMENT

Reader = Callable[[StrPath, str], Transcripts]  # given the path and the encoding
JSON_START = re.compile(r'^(\[\s*)?\{\s*"|\A[\[\s]*\[\s*"[^"]*"\s*(,\s*"|\])', re.MULTILINE)
JOINED_CELLS = re.compile(r'\S+[,;|]\S|"[^"]*"[\t,;|]|"\S+" "|\( \S+ ".*" \)$')
# After an id: a start and an end, or words and then a score.
MORE_FIELDS = re.compile(r"\S+\s+(?:\d+\.\d+\s+\d+\.\d+\s+\D.*|\D+\s-\d+\.\d+)")
NIST = ("trn", "stm", "ctm")


class TranscriptFormat(NamedTuple):
    recognises: Callable[[Path, str], bool]  # given the file's first lines
    read: Reader
    read_output: Reader | None = None  # where a system's answers lie apart from the references


def _is_trn(path: Path, head: str) -> bool:
    rows = rows_of(head)
    ids = {match[2] for match in map(trn.LINE.fullmatch, rows) if match}
    # In `u1 hi (laughs)` the id is the first word.
    return len(ids) > len(rows) / 2 and (any(map(names_utterance, ids)) or not _is_keyed(head))


def _is_keyed(head: str) -> bool:
    """Any lines can be read so. This says when they clearly are, against a rival format."""
    firsts = [row.split()[0] for row in rows_of(head)]
    numbered = all(names_utterance(word) and not word.startswith("(") for word in firsts)
    return numbered and len(set(firsts)) == len(firsts)


def _is_timed(line: re.Pattern[str]) -> Callable[[Path, str], bool]:
    def recognises(path: Path, head: str) -> bool:
        rows = rows_of(head)
        timed_rows = [row for row in rows if line.fullmatch(row) and re.search(r"\d\.\d", row)]
        return len(timed_rows) > len(rows) / 2

    return recognises


def _is_ctm(path: Path, head: str) -> bool:
    return _is_timed(timed.CTM_LINE)(path, head) or head.startswith(NO_WORDS)


def is_table(head: str) -> bool:
    """As `id words...` lines, `u1,red fox` would lose a word, and a third column add some."""
    rows = [row.strip() for row in rows_of(head)]
    cells = [[cell.strip() for cell in row.split("\t") if cell.strip()] for row in rows]
    widths = set(map(len, cells))
    has_columns = len(rows) > 1 and len(widths) == 1 and min(widths) > 2
    if has_columns and any(" " in row for row in map("".join, cells)):  # so tabs are not its spaces
        return True
    if len(rows) > 1 and all(map(MORE_FIELDS.fullmatch, rows)):
        return True
    # A sentence may start with `Well, ` or with a quotation.
    joined = (JOINED_CELLS.match(row) or _is_id_cell(row.split()[0]) for row in rows)
    return bool(rows) and all(joined)


def _is_id_cell(field: str) -> bool:
    return field.endswith((",", ";", "|")) and names_utterance(field[:-1])


def rows_of(head: str) -> list[str]:
    return [line for line in head.split("\n") if line and not line.startswith(COMMENT)]


def _is_librispeech(path: Path, head: str) -> bool:
    return path.is_dir() and bool(librispeech_files(path))


def _table(kind: str, recognises: Callable[[Path, str], bool]) -> TranscriptFormat:
    read = partial(records.read_table, kind)
    return TranscriptFormat(recognises, read, partial(read, as_output=True))


FORMATS = {
    # What fits no format is `text` or `plain`, so `text` has only to contest `trn`.
    "text": TranscriptFormat(lambda p, h: _is_keyed(h) and _is_trn(p, h), lines.read_keyed),
    "plain": TranscriptFormat(lambda path, head: False, lines.read_plain),
    "librispeech": TranscriptFormat(_is_librispeech, lines.read_librispeech),
    "folder": TranscriptFormat(lambda p, h: p.is_dir() and not _is_librispeech(p, h), folders.read),
    "trn": TranscriptFormat(_is_trn, trn.read_trn),
    "stm": TranscriptFormat(_is_timed(timed.STM_LINE), timed.read_stm),
    "ctm": TranscriptFormat(_is_ctm, timed.read_ctm),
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
    name = format_of(path, format, encoding)
    if name in RECORDING_SUFFIXES and Path(path).is_dir():
        return finished(folders.read(path, encoding, name))
    return finished(FORMATS[name].read(path, encoding))


def read_output(
    path: StrPath, references: Transcripts, *, format: str | None = None, encoding: str = UTF8
) -> Transcripts:
    """Read a system's output so that it pairs with these references."""
    name = format_of(path, format, encoding)
    if Path(path).is_dir():
        return read_transcripts(path, format=name, encoding=encoding)
    if name == "ctm" and references.segments:
        output = timed.read_ctm_by_segment(path, references, encoding)
    elif name == "stm" and references.segments:
        return finished(timed.read_stm_by_segment(path, references, encoding))
    else:
        output = (FORMATS[name].read_output or FORMATS[name].read)(path, encoding)
    output = finished(output)
    if name not in NIST:
        return output
    spellings = {utterance.lower(): utterance for utterance in references}  # as sclite pairs ids
    return _renamed(output, lambda u: u if u in references else spellings.get(u.lower(), u))


def format_of(path: StrPath, format: str | None, encoding: str) -> str:
    return recognised_format(path, format, encoding) or "text"


def recognised_format(path: StrPath, format: str | None, encoding: str) -> str | None:
    """The format asked for, or that of a NIST suffix, or that of the first lines. None for lines
    that do not show whether they start with ids."""
    if format:
        return choose(format, FORMATS, "transcript format")
    if (suffix := format_suffix(path)[1:]) in NIST:
        return suffix
    head = read_first_lines(path, encoding=encoding)
    refuse_foreign(path, head)
    if kind := long_form.kind_of(path, head):
        return kind
    names = [name for name, known in FORMATS.items() if known.recognises(Path(path), head)]
    if len(names) > 1:
        remedy = f"Name it with --format, or end a NIST file's name in it: {', '.join(names)}."
        raise AsrlmError("the format is ambiguous", path=path, remedy=remedy)
    if not names and JSON_START.search(head):
        return "manifest"  # whose reader says what the JSON lacks
    if not names and is_table(head):
        raise AsrlmError(
            f"a table whose id and text columns are not named: {quote(rows_of(head)[0])}",
            path=path,
            remedy="Name them in a header, such as `id,text`. If it is no table, add --format "
            "text, or --format plain for lines with no ids.",
        )
    return names[0] if names else "text" if clearly_keyed(rows_of(head)) else None


def finished(transcripts: Transcripts) -> Transcripts:
    """As in n-best lists, ids are composed, and special tokens are no words."""
    refuse_python_objects(transcripts.texts, transcripts.path)
    if not "".join(transcripts.utterances).isascii():
        transcripts = _renamed(transcripts, partial(unicodedata.normalize, "NFC"))
    alternations = {
        utterance: [Mark.NOTHING if SPECIAL_TOKEN.fullmatch(str(t)) else t for t in tokens]
        for utterance, tokens in transcripts.alternations.items()
    }
    timed = {
        utterance: [each for each in words if not SPECIAL_TOKEN.fullmatch(each.word)]
        for utterance, words in transcripts.timed.items()
    }
    texts = without_special_tokens(transcripts.texts)
    return replace(transcripts, texts=texts, alternations=alternations, timed=timed)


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


def transcript_lines(transcripts: Transcripts, name: StrPath | None) -> Iterator[str]:
    """As trn if the file's name ends so, and else as `id words...` lines."""
    if name is not None and format_suffix(name) == ".trn":
        return map(trn.trn_line, transcripts.utterances, transcripts.texts)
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
