"""An HMM's file: a NumPy archive of plain arrays, with the words and tags as UTF-8 lines."""

from io import BytesIO
from tokenize import TokenError
from zipfile import BadZipFile

import numpy as np

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.models.hmm import Hmm
from asrlm.core.sentences.vocabulary import Vocabulary
from asrlm.formats.files import create, format_suffix, open_bytes, read_head
from asrlm.formats.files.structured import check_version
from asrlm.formats.files.suffixes import check_suffix

VERSION = 1
SUFFIX = ".hmm"


def is_hmm(path: StrPath) -> bool:
    """An archive opens with the name of its first array."""
    head = read_head(path, 64)
    return format_suffix(path) == SUFFIX or (head[:2] == b"PK" and b"asrlm_hmm_version" in head)


def write_hmm(path: StrPath, hmm: Hmm) -> None:
    check_suffix(path, [SUFFIX])
    archive = BytesIO()
    np.savez(
        archive,
        asrlm_hmm_version=VERSION,
        words=np.frombuffer("\n".join(hmm.vocabulary).encode(), np.uint8),
        tags=np.frombuffer("\n".join(hmm.tags).encode(), np.uint8),
        transitions=hmm.transitions,
        emissions=hmm.emissions,
    )
    with create(path) as stream:
        stream.write(archive.getbuffer())


def read_hmm(path: StrPath) -> Hmm:
    with open_bytes(path) as stream:
        content = BytesIO(stream.read())
    try:
        arrays = np.lib.npyio.NpzFile(content, allow_pickle=False)
        check_version({"format_version": int(arrays["asrlm_hmm_version"])}, VERSION, path)
        words, tags = (arrays[name].tobytes().decode().split("\n") for name in ("words", "tags"))
        hmm = Hmm(
            Vocabulary(words),
            tags,
            np.ascontiguousarray(arrays["transitions"], np.float64),
            np.ascontiguousarray(arrays["emissions"], np.float64),
        )
        _check(hmm)
    except (BadZipFile, EOFError, KeyError, RuntimeError, TokenError, TypeError, ValueError):
        remedy = "Copy it again, or make it with `asrlm train --hmm`."
        raise AsrlmError("not an HMM, or a damaged one", path=path, remedy=remedy) from None
    return hmm


def _check(hmm: Hmm) -> None:
    """Kernels do not test bounds, so the shapes must agree."""
    states = len(hmm.tags)
    for table, rows in ((hmm.transitions.T, states), (hmm.emissions, len(hmm.vocabulary))):
        if table.shape != (rows, states) or table.min() < 0 or not np.allclose(table.sum(0), 1):
            raise ValueError
