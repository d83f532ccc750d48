"""Sentences beside the lines that they were read from, for commands that copy lines."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.notes import note
from asrlm.core.sentences.corpus import Corpus
from asrlm.formats.files import UTF8, TextBlock, read_blocks
from asrlm.formats.sources import TextSource, files_or_sentences, text_blocks
from asrlm.formats.text.lines import sentence_blocks
from asrlm.formats.text.sentences import transcript_format


class Verbatim(NamedTuple):
    texts: Corpus
    lines: list[str]  # one for each sentence
    has_ids: bool = False


class VerbatimText:
    """Can be read many times, a block at a time.

    A line of plain text stays as it is, with its id, markers and spaces. In other formats a line
    means nothing by itself, so a sentence's words stand for it.
    """

    def __init__(
        self, source: TextSource, *, keyed: bool | None = None, encoding: str = UTF8
    ) -> None:
        self._keyed, self._encoding = keyed, encoding
        self._parts: list[TextSource] = [source]
        if not isinstance(source, Mapping):
            items = files_or_sentences(source)
            files = [item for item in items if isinstance(item, Path)]
            self._parts = [*files] or ["\n".join(map(str, items)) + "\n"]
        self._mixes_ids = len(set(map(self._has_ids, self._parts))) > 1
        if self._mixes_ids:
            note("only some of the files have ids, so the ids are left out")

    def __iter__(self) -> Iterator[Verbatim]:
        for part in self._parts:
            for block in self._read(part):
                without_ids = self._mixes_ids and block.has_ids
                yield Verbatim(block.texts, list(block.texts)) if without_ids else block

    def _has_ids(self, part: TextSource) -> bool:
        with closing(self._read(part)) as blocks:
            if first := next((block for block in blocks if block.lines), None):
                return first.has_ids
        path = part if isinstance(part, Path) else None
        raise AsrlmError("there is no text", path=path, remedy="Give one sentence on each line.")

    def _read(self, part: TextSource) -> Generator[Verbatim, None, None]:
        keyed, encoding = self._keyed, self._encoding
        if isinstance(part, Path) and transcript_format(part, keyed, encoding) is None:
            with closing(read_blocks(part, encoding=encoding)) as blocks:
                yield from _beside_lines(blocks, part, keyed)
        elif isinstance(part, str):
            yield from _beside_lines([TextBlock(1, part)], None, keyed)
        else:
            for texts in text_blocks(part, keyed=keyed, encoding=encoding):
                yield Verbatim(texts, list(texts))


def _beside_lines(
    blocks: Iterable[TextBlock], path: StrPath | None, keyed: bool | None
) -> Iterator[Verbatim]:
    waiting: deque[TextBlock] = deque()  # the parser reads a few blocks ahead

    def remembered(block: TextBlock) -> TextBlock:
        waiting.append(block)
        return block

    for numbers, keys, texts in sentence_blocks(map(remembered, blocks), path, keyed):
        first_line, text = waiting.popleft()
        lines = text.split("\n")
        yield Verbatim(texts, [lines[at] for at in (numbers - first_line).tolist()], bool(keys))
