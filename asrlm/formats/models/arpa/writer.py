"""Writes ARPA files that KenLM, SRILM and Kaldi read: tabs between fields, -99 for zero."""

from functools import partial

import numpy as np

from asrlm.core.compute.arrays import Bytes, Floats, Integers, offsets_of, slices
from asrlm.core.compute.kernels import kernel, parallel_map
from asrlm.core.errors import StrPath
from asrlm.core.models.ngram_tables import NgramData, NgramTables
from asrlm.core.progress import progress
from asrlm.formats.files import create
from asrlm.formats.models.arpa import LN_10, LOG10_ZERO

TAB, NEWLINE, MINUS, POINT, ZERO = b"\t\n-.0"
DECIMALS = 7
SCALE = 10**DECIMALS
NUMBER_WIDTH = DECIMALS + 5  # a sign, two digits, the point and a separator
ROWS_PER_BLOCK = 1 << 16


def write_arpa(path: StrPath, model: NgramData) -> None:
    trie = model.tables.trie
    levels = [trie.level(order) for order in range(1, trie.order + 1)]
    if not model.lists_unknown:
        levels[0] = slice(1, levels[0].stop)
    spelt = [f"{word} ".encode() for word in model.vocabulary]
    letters, bounds = np.frombuffer(b"".join(spelt), np.uint8), offsets_of(list(map(len, spelt)))

    with create(path) as stream, progress("Writing the model", len(trie.words)) as advance:
        stream.write(b"\\data\\\n")
        for order, level in enumerate(levels, 1):
            stream.write(f"ngram {order}={level.stop - level.start}\n".encode())
        for order, level in enumerate(levels, 1):
            stream.write(f"\n\\{order}-grams:\n".encode())
            print_block = partial(_print_block, model.tables, letters, bounds, order)
            blocks = slices(level.start, level.stop, ROWS_PER_BLOCK)
            for rows, text in parallel_map(print_block, blocks):
                stream.write(text.data)
                advance(rows)
        stream.write(b"\n\\end\\\n")


def _print_block(
    tables: NgramTables, letters: Bytes, bounds: Integers, order: int, entries: slice
) -> tuple[int, Bytes]:
    words = tables.trie.spell(entries, order)
    numbers = tables.log_probabilities[entries], tables.backoffs[entries]
    return len(words), _print_rows(letters, bounds, words, *numbers)


@kernel
def _print_rows(
    letters: Bytes, bounds: Integers, words: Integers, log_probabilities: Floats, backoffs: Floats
) -> Bytes:
    """Word w, with a space after it, is `letters[bounds[w]:bounds[w + 1]]`."""
    size = 2 * NUMBER_WIDTH * len(words)
    for word in words.ravel():
        size += bounds[word + 1] - bounds[word]
    text, at = np.empty(size, np.uint8), 0
    for row in range(len(words)):
        at = _print_number(text, at, log_probabilities[row])
        text[at] = TAB
        for column in range(words.shape[1]):
            word = words[row, column]
            for letter in range(bounds[word], bounds[word + 1]):
                at += 1
                text[np.uint64(at)] = letters[np.uint64(letter)]
        if len(backoffs) and backoffs[row] != 0:
            text[at] = TAB
            at = _print_number(text, at + 1, backoffs[row])
        text[at] = NEWLINE
        at += 1
    return text[:at]


@kernel
def _print_number(text: Bytes, at: int, natural_log: float) -> int:
    """Print as log10 without trailing zeros, and return where the text ends."""
    scaled: int = int(min(abs(natural_log) / LN_10, -LOG10_ZERO) * SCALE + 0.5)
    whole, fraction = scaled // SCALE, np.uint32(scaled % SCALE)
    text[at] = MINUS
    at += int(natural_log < 0 and scaled > 0)
    text[at] = ZERO + whole // 10
    at += int(whole >= 10)
    text[at], text[at + 1] = ZERO + whole % 10, POINT
    if fraction == 0:
        return at + 1
    for place in range(DECIMALS):
        text[at + 1 + DECIMALS - place] = ZERO + fraction % np.uint32(10)
        fraction = np.uint32(fraction // np.uint32(10))
    at += 2 + DECIMALS
    while text[at - 1] == ZERO:
        at -= 1
    return at
