"""Finds lattice files, and reads them one lattice at a time."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from asrlm.core.errors import AsrlmError, quote
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.hypotheses.lattice_draft import BadLatticeError, Draft, build_lattice
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.files import read_head, read_start
from asrlm.formats.files.suffixes import id_of_file
from asrlm.formats.lattices import kaldi_binary, kaldi_text, openfst, slf
from asrlm.formats.lattices.silence import without_silence
from asrlm.formats.lattices.symbols import LATTICE_SUFFIXES, Symbols
from asrlm.formats.listing import files_under, is_clutter
from asrlm.formats.nbest import srilm
from asrlm.formats.nbest.folders import head_if_text

READERS: dict[str, Callable[[Path, ReadOptions, Symbols], Iterable[Draft]]] = {
    "slf": slf.read,
    "kaldi-lattice": kaldi_text.read,
    "kaldi-lattice-binary": kaldi_binary.read,
    **dict.fromkeys(["openfst", *openfst.LABELS], openfst.read),
}
TEXT_FORMATS = {"slf": slf, "kaldi-lattice": kaldi_text, "openfst": openfst}

_KALDI_JOB = re.compile(r"lat\.(\d+)(\.gz)?")


def find_lattice_files(path: Path, options: ReadOptions) -> list[Path]:
    """The files that hold a source's lattices; none, if it is something else."""
    if options.format not in (None, *READERS):
        return []
    if not path.is_dir():
        is_lattice = options.format or _recognise(path, options) or _are_lattices([path], options)
        return [path] if is_lattice else []
    files = _listing(path, "*")
    jobs = {file: int(match[1]) for file in files if (match := _KALDI_JOB.fullmatch(file.name))}
    if jobs:
        return sorted(jobs, key=jobs.__getitem__)
    if not (_are_lattices(files, options) or _are_lattices(_listing(path, "*/*"), options)):
        return files if options.format else []
    return [f for f in files_under(path) if _is_named_as_lattice(f) or _holds_slf(f, options)]


def read_lattices(
    files: Iterable[Path], options: ReadOptions, skipped: list[BadLatticeError]
) -> Iterator[Lattice]:
    """With `options.skip_bad`, the reason for leaving out each bad one is added to `skipped`."""
    symbols = Symbols(options)
    seen: dict[str, Path] = {}
    for path in files:
        for draft in READERS[_format_of(path, options)](path, options, symbols):
            try:
                lattice = without_silence(build_lattice(draft))
            except BadLatticeError as error:
                if not options.skip_bad:
                    raise
                skipped.append(error)
                continue
            if lattice.utterance in seen:
                cause = f"{quote(lattice.utterance)} is also in {seen[lattice.utterance]}"
                remedy = "Give each utterance one lattice, and an id of its own."
                raise AsrlmError(cause, path=path, remedy=remedy)
            seen[lattice.utterance] = path
            if options.ignore:
                lattice = lattice.respelled(lambda word: "" if options.is_filler(word) else word)
            yield lattice


def _listing(folder: Path, pattern: str) -> list[Path]:
    return sorted(
        file for file in folder.glob(pattern) if not (file.is_dir() or is_clutter(file.name))
    )


def _are_lattices(files: list[Path], options: ReadOptions) -> bool:
    """Whether some are named so. SRILM gives such names to n-best lists too, as in `u1.htk.gz`."""
    named = list(filter(_is_named_as_lattice, files))
    for file in named:
        if _recognise(file, options):
            break
        if head := head_if_text(file, options.encoding):
            return not srilm.recognises(file, head)
    return bool(named)


def _holds_slf(file: Path, options: ReadOptions) -> bool:
    with suppress(AsrlmError):  # a folder may hold anything beside its lattices
        return _recognise(file, options) == "slf"
    return False


def _is_named_as_lattice(path: Path) -> bool:
    name = id_of_file(path, [".txt"]).lower()
    return name.endswith(LATTICE_SUFFIXES) or bool(_KALDI_JOB.fullmatch(name))


def _format_of(path: Path, options: ReadOptions) -> str:
    if options.format == "kaldi-lattice" and _recognise(path, options) == "kaldi-lattice-binary":
        return "kaldi-lattice-binary"
    if name := options.format or _recognise(path, options):
        return name
    if read_head(path, len(kaldi_binary.MAGIC)) == kaldi_binary.MAGIC:
        remedy = "Write it as text with OpenFst's fstprint."
        raise AsrlmError("this is a binary FST", path=path, remedy=remedy)
    first_line = read_start(path, encoding=options.encoding).partition("\n")[0]
    if not first_line:
        raise AsrlmError("the file is empty", path=path, remedy="Check that decoding finished.")
    cause = f"no lattice in a known format: it starts with {quote(first_line)}"
    remedy = f"Mend it, leave it out, or name its format with --format: {', '.join(READERS)}."
    raise AsrlmError(cause, path=path, remedy=remedy)


def _recognise(path: Path, options: ReadOptions) -> str | None:
    head = read_head(path, 1 << 14)
    if kaldi_binary.recognises(head):
        return "kaldi-lattice-binary"
    with suppress(LookupError):  # an unknown encoding is refused when the file is read
        lines = head.decode(options.encoding, "replace").lstrip("\ufeff").splitlines()
        text = "\n".join(filter(None, map(str.strip, lines))) + "\n"
        names = (name for name, module in TEXT_FORMATS.items() if module.recognises(text))
        return next(names, None)
    return None
