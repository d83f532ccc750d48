"""N-best formats. Each module has `recognises(path, head)` and `read(path, options)`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Protocol

from asrlm.core.errors import AsrlmError, StrPath, choose
from asrlm.core.nbest import Hypothesis, NBestLists
from asrlm.formats.files import read_start
from asrlm.formats.nbest import espnet, jsonl
from asrlm.formats.options import ReadOptions


class NBestFormat(Protocol):
    def recognises(self, path: Path, head: str) -> bool:
        """`head` is the start of the file's text, or empty for a folder."""

    def read(self, path: Path, options: ReadOptions) -> Iterable[Hypothesis]:
        """Each utterance's hypotheses best first, with scores as natural logs."""


FORMATS: dict[str, NBestFormat] = {
    "jsonl": jsonl,
    "espnet": espnet,
}


def read_nbest(path: StrPath, options: ReadOptions) -> NBestLists:
    name = choose(options.format or _recognise(Path(path), options), FORMATS, "n-best format")
    return NBestLists.of(FORMATS[name].read(Path(path), options), path)


def _recognise(path: Path, options: ReadOptions) -> str:
    head = read_start(path, encoding=options.encoding)
    names = [name for name, format in FORMATS.items() if format.recognises(path, head)]
    if len(names) == 1:
        return names[0]
    raise AsrlmError(
        "the format is ambiguous" if names else "no n-best lists in a known format",
        path=path,
        remedy=f"Check the path, or name the format with --format: {', '.join(names or FORMATS)}.",
    )
