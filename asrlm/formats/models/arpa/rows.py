"""Parses a block of ARPA rows in compiled code."""

import numpy as np

from asrlm.core.compute.arrays import Bytes, Floats, Integers
from asrlm.core.compute.kernels import kernel
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.models.ngram_rows import NgramRows
from asrlm.core.sentences.fields import (
    NOT_LISTED,
    Fields,
    SpellingTable,
    look_up_fields,
    number_fields,
    split_fields,
)
from asrlm.formats.files import TextBlock
from asrlm.formats.files.numbers import parse_decimal
from asrlm.formats.models.arpa import LN_10, LOG10_ZERO

FINE, BAD_SHAPE, BAD_PROBABILITY, BAD_BACKOFF = range(4)


def parse_unigrams(block: TextBlock, path: StrPath) -> tuple[NgramRows, list[str]]:
    """The rows, with `words` as places in the list that comes with them."""
    data, spans, numbers, _ = _parse(block, 1, path)
    ids, spellings = number_fields(data, spans[0], spans[1])
    return NgramRows(ids[:, None], *numbers), spellings


def parse_ngrams(
    block: TextBlock, order: int, unigrams: SpellingTable, ids: Integers, path: StrPath
) -> tuple[NgramRows, Integers]:
    """The rows and their lines. `ids` has the word id for each place among the unigrams."""
    data, spans, numbers, lines = _parse(block, order, path)
    places = look_up_fields(unigrams, data, spans[0], spans[1])
    if places.min(initial=0) == NOT_LISTED:
        start, end = spans[:, places.argmin()]
        raise AsrlmError(
            f"the word {quote(data[start:end].tobytes().decode())} is not among the unigrams",
            path=path,
            line=int(lines[places.argmin() // order]),
            remedy="Mend the line, or make the model again.",
        )
    return NgramRows(ids.take(places).reshape(-1, order), *numbers), lines


def _parse(block: TextBlock, order: int, path: StrPath) -> tuple[Bytes, Integers, Floats, Integers]:
    """The block's bytes, where its words lie in them, and each row's two logs and line."""
    fields = split_fields(block.text.encode())
    lines = np.flatnonzero(np.diff(fields.lines))
    values = np.zeros((2, len(lines)), np.float32)
    spans = np.empty((2, len(lines) * order), np.int64)
    fault, row = _parse_rows(fields, lines, order, values, spans)
    if fault != FINE:
        text = block.text.split("\n")[lines[row]]
        raise _bad_row(fault, text, order, path, block.first_line + int(lines[row]))
    return fields.data, spans, values, lines + block.first_line


def _bad_row(fault: int, text: str, order: int, path: StrPath, line: int) -> AsrlmError:
    fields = text.split() or [text]
    cause = {
        BAD_SHAPE: f"{quote(text)} is not a {order}-gram row; the file may be truncated",
        BAD_PROBABILITY: f"{quote(fields[0])} is not a log probability",
        BAD_BACKOFF: f"{quote(fields[-1])} is not a back-off weight",
    }[fault]
    remedy = (
        f"A row here is a log10 probability (0 or less), {order} word(s) and an optional log10 "
        "back-off. Mend the line, or make the model again."
    )
    return AsrlmError(cause, path=path, line=line, remedy=remedy)


@kernel
def _parse_rows(
    fields: Fields, lines: Integers, order: int, values: Floats, spans: Integers
) -> tuple[int, int]:
    """Fill in each row's two numbers and the spans of its words; stop at the first fault."""
    data, starts, ends, line_offsets = fields
    for row in range(len(lines)):
        first, stop = line_offsets[lines[row]], line_offsets[lines[row] + 1]
        if not order + 1 <= stop - first <= order + 2:
            return BAD_SHAPE, row
        probability = parse_decimal(data, starts[first], ends[first])
        if not probability <= 0:
            return BAD_PROBABILITY, row
        values[0, row] = -np.inf if probability <= LOG10_ZERO else probability * LN_10
        if stop - first == order + 2:
            backoff = parse_decimal(data, starts[stop - 1], ends[stop - 1])
            if not backoff < 1e30:
                return BAD_BACKOFF, row
            values[1, row] = -np.inf if backoff <= LOG10_ZERO else backoff * LN_10
        for word in range(order):
            spans[0, row * order + word] = starts[first + 1 + word]
            spans[1, row * order + word] = ends[first + 1 + word]
    return FINE, 0
