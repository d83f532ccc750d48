"""Every file is read and written through here: compression, encoding, and whole-or-nothing."""

import codecs
import os
import re
import secrets
import stat
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from io import TextIOWrapper
from lzma import LZMAError
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

import numpy as np
from xopen import xopen

from asrlm.core import limits
from asrlm.core.errors import AsrlmError, StrPath, quote, suggest
from asrlm.core.progress import progress
from asrlm.formats.files.pipes import is_pipe, on_disk
from asrlm.formats.files.suffixes import COMPRESSED_SUFFIXES as COMPRESSED_SUFFIXES
from asrlm.formats.files.suffixes import format_suffix as format_suffix
from asrlm.formats.files.targets import check_folder as check_folder
from asrlm.formats.files.targets import check_output as check_output
from asrlm.formats.files.targets import check_unprotected, descriptor, is_stream

UTF8 = "utf-8"
BLOCK_CHARACTERS = 1 << 21
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")  # as `grep --color` leaves in its output

# No text holds NUL, so one search finds undecodable bytes, binary files and unnamed UTF-16.
AS_NUL = "asrlm.nul"
codecs.register_error(AS_NUL, lambda error: ("\0", cast(UnicodeDecodeError, error).end))


class TextBlock(NamedTuple):
    """Whole lines, each ending in a newline."""

    first_line: int
    text: str


def check_exists(path: StrPath) -> None:
    path = Path(path)
    # Path.exists raises on a name that is too long.
    if not (os.path.exists(path) or is_pipe(path)):  # noqa: PTH110
        siblings = path.parent.iterdir() if os.path.isdir(path.parent) else ()  # noqa: PTH112
        nearest = suggest(path.name, sorted(sibling.name for sibling in siblings), choices=False)
        raise AsrlmError("no such file or folder", path=path, remedy=nearest or "Check the path.")


def is_file(path: StrPath) -> bool:
    """Whether it can be read as a file, as a pipe can."""
    return os.path.isfile(path) or is_pipe(path)  # noqa: PTH113


@contextmanager
def open_bytes(path: StrPath) -> Iterator[BinaryIO]:
    """Open a file or a pipe, compressed or not, from its start."""
    check_exists(path)
    try:
        with on_disk(path).open("rb") as source, xopen(source, "rb", threads=0) as stream:
            yield stream
    except IsADirectoryError:
        raise AsrlmError("this is a folder", path=path, remedy="Name a file in it.") from None
    except PermissionError:
        raise AsrlmError("no permission to read", path=path, remedy="Check its owner.") from None
    except Exception as error:
        if not _is_read_error(error):
            raise
        raise AsrlmError(
            f"the file is cut off or damaged ({error})", path=path, remedy="Copy or make it again."
        ) from error


def _is_read_error(error: Exception) -> bool:
    # Which decompressors xopen uses depends on the machine, and each has an error of its own.
    kind = repr(type(error)).lower()
    third_party = any(name in kind for name in ("isal", "zlib", "zstd"))
    return third_party or isinstance(error, OSError | EOFError | zlib.error | LZMAError)


def read_head(path: StrPath, size: int = 1 << 16) -> bytes:
    """The first bytes of a file, by which its format is known; none of a folder."""
    check_exists(path)
    if not is_file(path):
        return b""
    with open_bytes(path) as stream:
        return stream.read(size)


def read_start(path: StrPath, *, encoding: str = UTF8) -> str:
    """Like `read_head`, as text from the first character that is no space."""
    if not read_head(path, 1):
        return ""
    with closing(read_blocks(path, encoding=encoding)) as blocks:
        return next(blocks, TextBlock(1, "")).text.lstrip()


def read_first_lines(path: StrPath, *, encoding: str = UTF8) -> str:
    """Up to 20 lines from `read_start`, without blank ones and trailing spaces."""
    lines = read_start(path, encoding=encoding).split("\n", 200)[:-1]
    return "\n".join([line.rstrip() for line in lines if line.strip()][:20])


def read_blocks(
    path: StrPath, *, encoding: str = UTF8, size: int | None = None
) -> Generator[TextBlock, None, None]:
    """Read text in blocks. Line endings become newlines; byte-order marks and colour codes go."""
    line = 1
    with open_bytes(path) as stream, progress(f"Reading lines of {Path(path).name}") as advance:
        try:
            reader = TextIOWrapper(stream, encoding=encoding, errors=AS_NUL)
            while text := reader.read(size or BLOCK_CHARACTERS):
                text = (text + reader.readline(limits.LINE_CHARACTERS)).replace("\ufeff", "")
                text = COLOUR_CODE.sub("", text) if "\x1b" in text else text
                _check_lines(TextBlock(line, text), path, encoding)
                yield TextBlock(line, text if text.endswith("\n") else text + "\n")
                line += (lines := _count_lines(text))
                advance(lines)
        except LookupError:
            remedy = "Use a name such as utf-8, latin-1, cp1252 or utf-16."
            raise AsrlmError(f"unknown encoding {quote(encoding)}", remedy=remedy) from None
        except UnicodeError:
            raise _wrong_encoding(path, line, encoding) from None


def read_lines(path: StrPath, *, encoding: str = UTF8) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped of outer spaces, with its number."""
    for block in read_blocks(path, encoding=encoding):
        for number, line in enumerate(block.text.split("\n"), block.first_line):
            if line := line.strip():
                yield number, line


def read_text(path: StrPath, *, encoding: str = UTF8) -> str:
    return "".join(block.text for block in read_blocks(path, encoding=encoding))


def _count_lines(text: str) -> int:
    """Unlike `str.count`, this lets the threads that parse earlier blocks run meanwhile."""
    data = np.frombuffer(text.encode(errors="replace"), np.uint8)
    return int(np.count_nonzero(data == ord("\n")))


def _check_lines(block: TextBlock, path: StrPath, encoding: str) -> None:
    first_line, text = block
    if (position := text.find("\0")) >= 0:
        raise _wrong_encoding(path, first_line + text.count("\n", 0, position), encoding)
    if len(text) - text.rfind("\n", 0, -1) > limits.LINE_CHARACTERS:
        cause = f"the line is longer than {limits.LINE_CHARACTERS:,} characters"
        remedy = "Put one sentence on each line."
        raise AsrlmError(cause, path=path, line=first_line + text.count("\n", 0, -1), remedy=remedy)


def _wrong_encoding(path: StrPath, line: int, encoding: str) -> AsrlmError:
    remedy = "Save it as UTF-8, or name its encoding with --encoding (such as cp1252 or utf-16)."
    return AsrlmError(f"not {encoding.upper()} text", path=path, line=line, remedy=remedy)


@contextmanager
def create(path: StrPath) -> Iterator[BinaryIO]:
    """Write a file whole or not at all, compressed if its suffix says so."""
    try:
        with _open_stream(path) if is_stream(path) else _replacing(Path(path)) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        remedy = "Name a file in a folder that you may write to, on a disk with room."
        raise AsrlmError(f"cannot write: {error.strerror}", path=path, remedy=remedy) from error


def _open_stream(path: StrPath) -> BinaryIO:
    # To open /dev/stdout by its name would empty the file that the shell appends to.
    number = descriptor(path)
    return Path(path).open("wb") if number is None else os.fdopen(os.dup(number), "wb")


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    check_unprotected(path)
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".partial-{secrets.token_hex(4)}{path.suffix.lower()}")
    try:
        if old := target.exists() and target.stat():
            partial.touch(0o600)
        with xopen(partial, "wb", threads=0) as stream:
            yield stream
        if old:
            with suppress(OSError, AttributeError):  # only root may give a file away
                os.chown(partial, -1, old.st_gid)
                os.chown(partial, old.st_uid, -1)
            partial.chmod(stat.S_IMODE(old.st_mode))
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    with create(path) as stream:
        stream.write(text.encode())


def write_lines(path: StrPath, lines: Iterable[str]) -> int:
    """Returns how many there were."""
    written = 0
    with create(path) as stream:
        for line in lines:
            stream.write(f"{line}\n".encode())
            written += 1
    return written
