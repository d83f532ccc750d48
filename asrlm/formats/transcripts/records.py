"""Transcripts in named fields: manifests, spreadsheets, and n-best files that hold references."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from asrlm.core.corpus import Corpus
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.transcripts import Transcripts
from asrlm.formats import manifests
from asrlm.formats.spreadsheets import ID_NAMES, TEXT_NAMES, read_sheet
from asrlm.formats.transcripts.lines import refuse_repeated_ids

REFERENCE_NAMES = ("reference", *TEXT_NAMES)
OUTPUT_NAMES = ("hypothesis", "hyp", *TEXT_NAMES)


def read_manifest(path: StrPath, encoding: str, *, as_output: bool = False) -> Transcripts:
    """NeMo adds its answer as `pred_text` beside the reference, so one file can be both sides."""
    entries = manifests.read_manifest(path, encoding)
    predicted = as_output and any(entry.pred_text is not None for _, entry in entries.values())
    key, texts = "pred_text" if predicted else "text", []
    for line, entry in entries.values():
        texts.append(getattr(entry, key))
        if texts[-1] is None:
            raise AsrlmError(f"no {key}", path=path, line=line, remedy=manifests.REMEDY)
    return _gather(list(entries), texts, path, [line for line, _ in entries.values()])


def read_csv(path: StrPath, encoding: str, *, as_output: bool = False) -> Transcripts:
    sheet = read_sheet(path, encoding)
    texts = sheet.cells(OUTPUT_NAMES if as_output else REFERENCE_NAMES)
    return _gather(list(sheet.cells(ID_NAMES)), texts, path, sheet.lines)


def references_in(
    read: Callable[[StrPath, str], dict[str, str]],
) -> Callable[[StrPath, str], Transcripts]:
    return lambda path, encoding: replace(Transcripts.of(read(path, encoding)), path=path)


def _gather(
    utterances: list[str], texts: Sequence[str], path: StrPath, lines: Sequence[int]
) -> Transcripts:
    transcripts = Transcripts(utterances, Corpus.of(texts), path, np.array(lines, np.int64))
    refuse_repeated_ids(transcripts)
    return transcripts


def refuse(path: StrPath, encoding: str) -> Transcripts:
    """Scoring such a file's references against themselves would give a WER of 0."""
    remedy = "Score the lists with `asrlm rescore FILE --ref FILE`."
    raise AsrlmError("these are n-best lists, not one system's output", path=path, remedy=remedy)
