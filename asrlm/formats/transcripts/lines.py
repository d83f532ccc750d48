"""Transcripts: `id words...` lines as in Kaldi, or plain lines that pair by their number."""

from functools import partial
from pathlib import Path

import numpy as np

from asrlm.core.corpus import Corpus
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.kernels import parallel_map
from asrlm.core.transcripts import PLAIN_HINT, Transcripts
from asrlm.formats.files import read_blocks
from asrlm.formats.text import split_lines


def read_keyed(path: StrPath, encoding: str) -> Transcripts:
    blocks = read_blocks(path, encoding=encoding)
    parts = list(parallel_map(partial(split_lines, keyed=True), blocks))
    transcripts = Transcripts(
        [key for part in parts for key in part.keys],
        Corpus.join(part.texts for part in parts),
        path,
        np.concatenate([np.empty(0, np.int64), *(part.numbers for part in parts)]),
    )
    refuse_repeated_ids(transcripts)
    return transcripts


def read_plain(path: StrPath, encoding: str) -> Transcripts:
    """A blank line is an empty transcript, so that the lines after it keep their partners."""
    blocks = (block.text for block in read_blocks(path, encoding=encoding))
    texts = Corpus.join(parallel_map(Corpus.of_lines, blocks))
    lines = np.arange(1, len(texts) + 1)
    return Transcripts(list(map(str, lines.tolist())), texts, path, lines)


def read_librispeech(path: StrPath, encoding: str) -> Transcripts:
    """Every `SPEAKER-CHAPTER.trans.txt` under a folder."""
    parts = [read_keyed(file, encoding) for file in sorted(Path(path).rglob("*.trans.txt*"))]
    if not parts:
        remedy = "Name a transcript file, or a folder in LibriSpeech's layout."
        raise AsrlmError("no *.trans.txt file in this folder", path=path, remedy=remedy)
    files: dict[str, StrPath | None] = {}
    for part in parts:
        for utterance in part:
            if files.setdefault(utterance, part.path) != part.path:
                cause, line = (
                    f"{quote(utterance)} is also in {files[utterance]}",
                    part.line_of(utterance),
                )
                raise AsrlmError(cause, path=part.path, line=line, remedy="Keep one of the two.")
    return Transcripts(list(files), Corpus.join(part.texts for part in parts), path)


def refuse_repeated_ids(transcripts: Transcripts) -> None:
    if len(set(transcripts.utterances)) == len(transcripts) or transcripts.lines is None:
        return
    first_lines: dict[str, int] = {}
    for utterance, line in zip(transcripts, transcripts.lines.tolist(), strict=True):
        if utterance in first_lines:
            raise AsrlmError(
                f"the id {quote(utterance)} already stands on line {first_lines[utterance]}",
                path=transcripts.path,
                line=line,
                remedy=f"Give each utterance one line. {PLAIN_HINT}",
            )
        first_lines[utterance] = line
