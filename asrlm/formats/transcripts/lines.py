"""Transcripts: `id words...` lines as in Kaldi, or plain lines that pair by their number."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from asrlm.core.compute.kernels import parallel_map
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import PLAIN_HINT, Transcripts
from asrlm.formats.files import read_blocks
from asrlm.formats.listing import librispeech_files
from asrlm.formats.text.lines import split_lines


def read_keyed(path: StrPath, encoding: str) -> Transcripts:
    blocks = read_blocks(path, encoding=encoding)
    parts = list(parallel_map(partial(split_lines, keyed=True), blocks))
    transcripts = Transcripts(
        [key for part in parts for key in part.keys],
        Corpus.join(part.texts for part in parts),
        path,
        np.concatenate([np.empty(0, np.int64), *(part.numbers for part in parts)]),
    )
    refuse_repeated_ids(transcripts, PLAIN_HINT)
    return transcripts


def read_plain(path: StrPath, encoding: str) -> Transcripts:
    """A blank line is an empty transcript, so that the lines after it keep their partners."""
    blocks = (block.text for block in read_blocks(path, encoding=encoding))
    texts = Corpus.join(parallel_map(Corpus.of_lines, blocks))
    lines = np.arange(1, len(texts) + 1)
    return Transcripts(list(map(str, lines.tolist())), texts, path, lines)


def without_padding(plain: Transcripts, partners: int) -> Transcripts:
    """Drop the blank lines that end a file, as far as the other side has no partners for them."""
    length = max(partners, int(np.flatnonzero(plain.texts.lengths).max(initial=-1)) + 1)
    return replace(plain, utterances=plain.utterances[:length], texts=plain.texts[:length])


def read_librispeech(path: StrPath, encoding: str) -> Transcripts:
    parts = [read_keyed(file, encoding) for file in librispeech_files(Path(path))]
    if not parts:
        remedy = "Name a transcript file, or a folder in LibriSpeech's layout."
        raise AsrlmError("no *.trans.txt file in this folder", path=path, remedy=remedy)
    files: dict[str, StrPath | None] = {}
    for part in parts:
        for utterance in part:
            if files.setdefault(utterance, part.path) != part.path:
                cause = f"{quote(utterance)} is also in {files[utterance]}"
                line = part.line_of(utterance)
                raise AsrlmError(cause, path=part.path, line=line, remedy="Keep one of the two.")
    return Transcripts(list(files), Corpus.join(part.texts for part in parts), path)


def refuse_repeated_ids(transcripts: Transcripts, hint: str = "") -> None:
    if len(set(transcripts.utterances)) == len(transcripts) or transcripts.lines is None:
        return
    first_lines: dict[str, int] = {}
    for utterance, line in zip(transcripts, transcripts.lines.tolist(), strict=True):
        if utterance in first_lines:
            cause = f"the id {quote(utterance)} already stands on line {first_lines[utterance]}"
            remedy = f"Give each utterance one line. {hint}"
            raise AsrlmError(cause, path=transcripts.path, line=line, remedy=remedy)
        first_lines[utterance] = line
