"""N-best formats. Each module has `recognises(path, head)` and `read(path, options)`. One that
opens anything but `path` itself also has `files(path, options)`, and reads only those."""

import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol

from asrlm.core.errors import AsrlmError, StrPath, choose, quote
from asrlm.core.hypotheses.nbest import Hypothesis, NBestLists
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.audio import is_sound
from asrlm.formats.files import read_first_lines
from asrlm.formats.nbest import (
    csv,
    espnet,
    hyporadise,
    jsonl,
    kaldi,
    mlm,
    nemo,
    pocketsphinx,
    srilm,
    vosk,
)
from asrlm.formats.nbest.folders import first_lines_of, list_files
from asrlm.text.silence import without_silence

DECODE_IT = "Run `asrlm decode` on it, or name a network with --acoustic-model."


class NBestFormat(Protocol):
    def recognises(self, path: Path, head: str) -> bool:
        """`head` is the first lines of the file, or of one of the folder's files."""

    def read(self, path: Path, options: ReadOptions) -> Iterable[Hypothesis]:
        """Each utterance's hypotheses best first, with scores as natural logs."""


FORMATS: dict[str, NBestFormat] = {
    "jsonl": jsonl,
    "espnet": espnet,
    "kaldi": kaldi,
    "srilm": srilm,
    "nemo": nemo,
    "vosk": vosk,
    "pocketsphinx": pocketsphinx,
    "mlm": mlm,
    "hyporadise": hyporadise,
    "csv": csv,
}
WITH_LEXICON = (kaldi, srilm, pocketsphinx)


def read_nbest(path: StrPath, options: ReadOptions) -> NBestLists:
    return NBestLists.of(stream_nbest(path, options), path)


def stream_nbest(path: StrPath, options: ReadOptions) -> Iterable[Hypothesis]:
    format = _format_of(Path(path), options)
    if options.words is not None and format is not kaldi:
        cause = "--words is for lattices and Kaldi's lists, and these are other n-best lists"
        raise AsrlmError(cause, path=path, remedy="Leave it out.")
    return _tidied(format.read(Path(path), options), has_lexicon=format in WITH_LEXICON)


def files_of(path: StrPath, options: ReadOptions) -> list[Path]:
    """The files from which `read_nbest` takes the lists."""
    files = getattr(_format_of(Path(path), options), "files", None)
    return list(files(Path(path), options)) if files else [Path(path)]


def _format_of(path: Path, options: ReadOptions) -> NBestFormat:
    return FORMATS[choose(options.format or _recognise(path, options), FORMATS, "n-best format")]


def _tidied(hypotheses: Iterable[Hypothesis], *, has_lexicon: bool) -> Iterator[Hypothesis]:
    """Silence goes. Ids are composed as in transcripts: macOS keeps accents apart in file names."""
    for hypothesis in hypotheses:
        text = without_silence(hypothesis.text, has_lexicon=has_lexicon)
        if text is hypothesis.text and hypothesis.utterance.isascii():
            yield hypothesis
        else:
            utterance = unicodedata.normalize("NFC", hypothesis.utterance)
            yield hypothesis._replace(utterance=utterance, text=text)


def formats_of(path: Path, options: ReadOptions) -> list[str]:
    """The formats that a file or folder could be in."""
    head = first_lines_of(path, options.encoding)
    return [name for name, format in FORMATS.items() if format.recognises(path, head)]


def _recognise(path: Path, options: ReadOptions) -> str:
    names = [] if is_sound(path) and not path.is_dir() else formats_of(path, options)
    if len(names) == 1:
        return names[0]
    lists, others = list_files(path)
    if any(map(is_sound, lists + others)):
        raise AsrlmError("this is sound, not hypotheses", path=path, remedy=DECODE_IT)
    for file in lists[:1]:
        read_first_lines(file, encoding=options.encoding)  # to report a fault of the file itself
    head = first_lines_of(path, options.encoding)
    found = f"it starts with {quote(head.splitlines()[0])}" if head else "nothing to read"
    cause = "the format is ambiguous" if names else f"no n-best lists in a known format: {found}"
    remedy = f"Check the path, or name the format with --format: {', '.join(names or FORMATS)}."
    raise AsrlmError(cause, path=path, remedy=remedy)
