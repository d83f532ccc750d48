"""Transcripts in named fields: manifests, spreadsheets, and n-best files that hold references."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from asrlm.core.corpus import Corpus
from asrlm.core.errors import AsrlmError, StrPath, list_some, quote
from asrlm.core.notes import note
from asrlm.core.transcripts import Transcripts
from asrlm.formats import manifests
from asrlm.formats.spreadsheets import OUTPUT_NAMES, REFERENCE_NAMES, read_sheet
from asrlm.formats.transcripts.lines import refuse_repeated_ids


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
    name = sheet.text_column(OUTPUT_NAMES if as_output else REFERENCE_NAMES)
    if others := [other for other in sheet.columns if other not in (name, sheet.id_column)]:
        side = "output is" if as_output else "references are"
        note(f"{path}: the {side} in the column {quote(name)}, not in {list_some(others)}")
    return _gather(sheet.utterances(), sheet.columns[name], path, sheet.lines)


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
