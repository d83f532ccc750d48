"""Transcripts: `id words...` lines as in Kaldi, or plain lines that pair by their number."""

from collections.abc import Callable
from functools import partial

import numpy as np

from asrlm.core.corpus import Corpus
from asrlm.core.errors import AsrlmError, StrPath, choose, quote
from asrlm.core.kernels import parallel_map
from asrlm.core.transcripts import PLAIN_HINT, Transcripts
from asrlm.formats.files import UTF8, read_blocks, write_lines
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
    _refuse_repeated_ids(transcripts)
    return transcripts


def read_plain(path: StrPath, encoding: str) -> Transcripts:
    """A blank line is an empty transcript, so that the lines after it keep their partners."""
    blocks = (block.text for block in read_blocks(path, encoding=encoding))
    texts = Corpus.join(parallel_map(Corpus.of_lines, blocks))
    lines = np.arange(1, len(texts) + 1)
    return Transcripts(list(map(str, lines.tolist())), texts, path, lines)


READERS: dict[str, Callable[[StrPath, str], Transcripts]] = {
    "text": read_keyed,
    "plain": read_plain,
}


def read_transcripts(
    path: StrPath, *, format: str | None = None, encoding: str = UTF8
) -> Transcripts:
    """Read references or a system's output, as a mapping from utterance id to text."""
    return READERS[choose(format or "text", READERS, "transcript format")](path, encoding)


def transcript_lines(transcripts: Transcripts) -> list[str]:
    pairs = zip(transcripts.utterances, transcripts.texts, strict=True)
    return [f"{utterance} {text}".rstrip() for utterance, text in pairs]


def write_transcripts(path: StrPath, transcripts: Transcripts) -> None:
    write_lines(path, transcript_lines(transcripts))


def _refuse_repeated_ids(transcripts: Transcripts) -> None:
    if len(set(transcripts.utterances)) == len(transcripts) or transcripts.lines is None:
        return
    first_lines: dict[str, int] = {}
    for utterance, line in zip(transcripts, transcripts.lines.tolist(), strict=True):
        if first_lines.setdefault(utterance, line) != line:
            raise AsrlmError(
                f"the id {quote(utterance)} already stands on line {first_lines[utterance]}",
                path=transcripts.path,
                line=line,
                remedy=f"Give each utterance one line. {PLAIN_HINT}",
            )
