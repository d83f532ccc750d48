"""`.asrlm`, our n-gram model file: the tables as they lie in memory, so that opening is mapping.

Little-endian: the header; order + 1 level starts (int64); the words, children (int32), log
probabilities and back-offs (float32); the vocabulary, a word a line; an XXH3 digest of all that.
Version 2 is for models of pieces, and has before the digest the record of what cuts words: `char`,
or `pieces` or `ids`, a newline and a tokeniser's file. Models of words are still version 1.
"""

import mmap
import struct
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from asrlm.core import limits
from asrlm.core.compute.arrays import slices
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.models.ngram_tables import NgramData, NgramTables
from asrlm.core.models.trie import Trie
from asrlm.core.sentences.vocabulary import Vocabulary
from asrlm.formats.files import create, read_head
from asrlm.formats.files.pipes import on_disk

MAGIC = b"\x89asrlm\r\n"
OF_WORDS, OF_PIECES = 1, 2  # format versions
HEADER = struct.Struct("<8sIHHQ")  # magic, version, order, lists `<unk>`, vocabulary bytes
DIGEST_SIZE = 8
BLOCK = 1 << 20


def write_binary_model(path: StrPath, model: NgramData) -> None:
    trie, log_probabilities, backoffs = model.tables
    words = "\n".join(model.vocabulary).encode()
    version = OF_PIECES if model.cutter else OF_WORDS
    header = HEADER.pack(MAGIC, version, trie.order, model.lists_unknown, len(words))
    arrays = (*trie, log_probabilities, backoffs)
    digest = xxhash.xxh3_64()
    with create(path) as stream:
        for part in [
            memoryview(header),
            *(a.data for a in arrays),
            memoryview(words + model.cutter),
        ]:
            digest.update(part)
            stream.write(part)
        stream.write(digest.digest())


def read_binary_model(path: StrPath) -> NgramData:
    if read_head(path, len(MAGIC)) != MAGIC:
        remedy = "Make one with `asrlm convert MODEL.arpa -o MODEL.asrlm`."
        raise AsrlmError("not an .asrlm model", path=path, remedy=remedy)
    with on_disk(path).open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if data[: len(MAGIC)] != MAGIC:
        raise AsrlmError("the model is compressed", path=path, remedy="Unpack it first.")
    try:
        return _parse(memoryview(data), path)
    except (ValueError, struct.error) as error:
        remedy = "Copy or make it again."
        raise AsrlmError("the model is cut off or damaged", path=path, remedy=remedy) from error


def _parse(data: memoryview, path: StrPath) -> NgramData:
    _, version, order, lists_unknown, vocabulary_size = HEADER.unpack_from(data)
    if version not in (OF_WORDS, OF_PIECES):
        cause = f"the model has format version {version}, and this asrlm reads up to {OF_PIECES}"
        raise AsrlmError(cause, path=path, remedy="Upgrade asrlm, or make the model again.")
    _require(xxhash.xxh3_64_digest(data[:-DIGEST_SIZE]) == data[-DIGEST_SIZE:])
    _require(1 <= order <= limits.ORDER)
    at = HEADER.size

    def take(length: int, dtype: str) -> NDArray[Any]:
        nonlocal at
        _require(0 <= length <= len(data))
        array = np.frombuffer(data, dtype, length, at)
        at += array.nbytes
        return array

    level_starts = take(order + 1, "<i8")
    entries, contexts = int(level_starts[-1]), int(level_starts[-2])
    trie = Trie(level_starts, take(entries, "<i4"), take(contexts + 1, "<i4"))
    tables = NgramTables(trie, take(entries, "<f4"), take(contexts, "<f4"))
    end = at + vocabulary_size
    cutter = bytes(data[end:-DIGEST_SIZE])
    _require(end + DIGEST_SIZE <= len(data) and bool(cutter) == (version == OF_PIECES))
    vocabulary = Vocabulary(str(data[at:end], "utf-8").split("\n"))
    _check_trie(trie, len(vocabulary))
    return NgramData(vocabulary, tables, bool(lists_unknown), cutter)


def _check_trie(trie: Trie, size: int) -> None:
    """Kernels do not test bounds, so no index may point outside, even under a right digest."""
    starts, words, children = trie
    _require(starts[0] == 0 and starts[1] == size and (np.diff(starts) >= 0).all())
    _require((children[starts[:-1]] == starts[1:]).all() and words.view("<u4").max() < size)
    for block in slices(0, len(children) - 1, BLOCK):
        _require((children[block] <= children[1:][block]).all())


def _require(condition: bool | np.bool_) -> None:
    if not condition:
        raise ValueError
