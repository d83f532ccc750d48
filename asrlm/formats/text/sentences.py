"""The sentences of a file: plain text, or transcripts without their ids and markup."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.raw_output import refuse_python_objects, without_special_tokens
from asrlm.formats import transcripts
from asrlm.formats.files import UTF8, format_suffix, read_blocks, read_first_lines
from asrlm.formats.ids import is_id
from asrlm.formats.listing import librispeech_files
from asrlm.formats.text import spreadsheets
from asrlm.formats.text.lines import Lines, sentence_blocks
from asrlm.formats.transcripts import folders, long_form, records, trn
from asrlm.formats.transcripts.nist import rows_of
from asrlm.formats.transcripts.unreadable import is_table_without_header, refuse_unreadable

OPTIONAL_WORD = re.compile(r"^\((.+)\)$")
FIRST_CELL = re.compile(r'[^\s,;|"(]+')
NAME_AND_SENTENCE = re.compile(r"(\S+\t|\S+\.(?:wav|flac|mp3) )[^\t]*")


def read_sentences(
    path: StrPath, *, keyed: bool | None = None, encoding: str = UTF8
) -> Iterator[Lines]:
    """In blocks, without blank lines and outer `<s>` `</s>`. `keyed` says whether plain lines
    start with an id; by default, the lines show it."""
    name = transcript_format(path, keyed, encoding)
    if name is None:
        yield from sentence_blocks(read_blocks(path, encoding=encoding), path, keyed)
        return
    if name == "folder":
        for file in folders.named_files(path).values():
            yield from read_sentences(file, keyed=keyed, encoding=encoding)
        return
    if name in long_form.KINDS:
        passages = long_form.KINDS[name](path, encoding)
        numbers: Integers = np.array([passage.line for passage in passages], np.int64)
        texts = Corpus.of(passage.text for passage in passages)
    elif name in records.TABLES:  # whose rows need no ids here
        table = records.TABLES[name](path, encoding, needs_ids=False)
        numbers = np.array(table.lines, np.int64)
        texts = Corpus.of(records.texts_of(table, spreadsheets.REFERENCE_NAMES)[1])
    else:
        read = transcripts.read_transcripts(path, format=name, encoding=encoding)
        numbers = np.arange(1, len(read) + 1) if read.lines is None else read.lines
        texts = read.texts
    if name in transcripts.NIST:
        texts = texts.respell(lambda word: OPTIONAL_WORD.sub(r"\1", word))
    refuse_python_objects(texts, path)
    yield Lines(numbers, [], without_special_tokens(texts))


def transcript_format(path: StrPath, keyed: bool | None, encoding: str) -> str | None:
    """None for lines of text. Prose is expected, so a format must show more than for `wer`."""
    if Path(path).is_dir():
        return "librispeech" if librispeech_files(Path(path)) else "folder"
    head, suffix = read_first_lines(path, encoding=encoding), format_suffix(path)
    refuse_unreadable(path, head)
    if kind := long_form.kind_of(path, head):
        return kind
    if transcripts.JSON_START.match(head):
        with_lists = ("mlm", "hyporadise")
        known = (n for n in with_lists if transcripts.FORMATS[n].recognises(Path(path), head))
        return next(known, "manifest")
    if suffix in (".stm", ".ctm"):
        return suffix[1:]
    rows, named_table = rows_of(head), suffix in spreadsheets.SUFFIXES
    trn_ids = trn.final_ids(rows)
    if suffix == ".trn" and 2 * len(trn_ids) > len(rows):  # the suffix may also mean "training"
        return "trn"
    if named_table and spreadsheets.has_header(head, needs_ids=False):
        return "csv"
    if keyed is not None:
        return None
    if spreadsheets.is_regular_table(rows):
        return "csv"
    if 4 * sum(map(is_id, trn_ids)) > 3 * len(rows):
        return "trn"
    for name in ("stm", "ctm"):
        if transcripts.FORMATS[name].recognises(Path(path), head):
            return name
    cells = [match[0] for row in rows if (match := FIRST_CELL.search(row))]
    if is_table_without_header(head) and (named_table or all(map(is_id, cells))):
        raise AsrlmError(
            f"a table whose text column is not named: {quote(rows[0])}",
            path=path,
            remedy="Name the columns in a header, such as `id,text`. If it is no table, add "
            "--keyed for lines that start with an id, or --no-keyed for lines that do not.",
        )
    names = {match[1] for match in map(NAME_AND_SENTENCE.fullmatch, rows) if match}
    if len(names) == len(rows) > 1 and " " in head and not any(map(is_id, cells)):
        raise AsrlmError(
            f"first words such as {quote(rows[0].split()[0])} may be ids or words",
            path=path,
            remedy="Add --keyed if each line starts with an id, and --no-keyed if none does.",
        )
    return None
