"""Plain transcripts as a source, for hot words to mend. Each is a list of one."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.nbest import ACOUSTIC, NBestLists
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats import audio, lattices, nbest
from asrlm.formats.emissions import holds_emissions
from asrlm.formats.listing import is_path, list_text
from asrlm.formats.sources import ONLY_TRANSCRIPTS, TranscriptSource, open_transcripts
from asrlm.formats.transcripts import read_output, recognised_format
from asrlm.formats.transcripts.sides import NO_REFERENCES, read_sides
from asrlm.search.lists.space import ListSpace
from asrlm.search.sources.kinds import Kind
from asrlm.search.space import SearchSpace


def are_transcripts(given: Any, paths: list[Path], options: ReadOptions) -> bool:
    if options.format:
        return options.format in ONLY_TRANSCRIPTS
    if not paths:
        return isinstance(given, Mapping) and all(isinstance(text, str) for text in given.values())
    path, *others = paths
    if _are_sentences(given):
        return True
    if others or path.suffix.lower() in (*audio.SUFFIXES, ".scp") or holds_emissions(path):
        return False
    return not (lattices.find_lattice_files(path, options) or nbest.formats_of(path, options))


def _are_sentences(given: Any) -> bool:
    first = given[0] if isinstance(given, list | tuple) else given
    return isinstance(first, str) and not (is_path(first) or os.path.isdir(first))  # noqa: PTH112


@dataclass
class Texts(Kind):
    name = "transcripts"
    references: TranscriptSource | None  # which may show whether lines start with ids
    formats: tuple[str | None, str | None]  # its own, and that of the references

    def files(self, path: Path) -> list[Path]:
        return [] if _are_sentences(self.given) else list_text(path)[path]

    def space(self) -> SearchSpace:
        heard = self._read()
        if not heard:
            raise AsrlmError("no transcripts", path=heard.path, remedy="Check that it is whole.")
        offsets, scores = np.arange(len(heard) + 1), {ACOUSTIC: np.zeros(len(heard))}
        lists = NBestLists(heard.utterances, offsets, heard.texts, scores, heard.path)
        return ListSpace(lists, self.options)

    def _read(self) -> Transcripts:
        if not self.paths or _are_sentences(self.given):
            return open_transcripts(self.given)
        path, options, (own, theirs) = self.paths[0], self.options, self.formats
        if self.references is None:
            format = recognised_format(path, own, options.encoding) or "plain"
            return read_output(path, NO_REFERENCES, format=format, encoding=options.encoding)
        formats = f"{theirs or ''},{own or ''}"
        return read_sides(self.references, [path], options.missing, formats, options.encoding)[1][0]
