"""Kaldi's text archives: a key line, the rows of a lattice, and a blank line.

    from to word graph,acoustic,transition_ids      an arc of a CompactLattice
    from to transition_id word graph,acoustic       an arc of a Lattice
    state weight                                    a final state

Both numbers are unscaled natural-log costs, and an omitted weight is 0.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from asrlm.core.compute.arrays import Bytes, Floats, Integers
from asrlm.core.compute.kernels import kernel
from asrlm.core.errors import AsrlmError, quote
from asrlm.core.hypotheses.lattice_draft import Draft
from asrlm.core.hypotheses.nbest import ACOUSTIC, OLD_LM
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.files import read_lines
from asrlm.formats.files.numbers import parse_decimal
from asrlm.formats.lattices.cells import MEND, are_scores
from asrlm.formats.lattices.openfst import FstRows
from asrlm.formats.lattices.symbols import Symbols

SHAPES = {1: "from to word graph,acoustic,ids", 2: "from to id word graph,acoustic"}
COMMA, UNDERSCORE, ZERO = b",_0"

_ROW = re.compile(r"[0-9]+(\s|$)")
_KEY = re.compile(r"\S+|[^\s,]+\s+[^\s,]+")
_OPENING = re.compile(
    r"\S+([ \t]+\S+)?\n(\S+\n){0,9}\d+[ \t]+(\d+([ \t]+\S+){1,3}|[-\d.e]+,[-\d.e]+(,[\d_]*)?)\n"
)


def recognises(head: str) -> bool:
    return bool(_OPENING.match(head))


def read(path: Path, options: ReadOptions, symbols: Symbols) -> Iterator[Draft]:
    key, previous = "", -1
    lines: list[tuple[int, str]] = []
    for number, line in read_lines(path, encoding=options.encoding):
        # A key may be a number, like a final state, but then it follows a blank line.
        if key and _ROW.match(line) and (number == previous + 1 or not line.isdecimal()):
            lines.append((number, line))
        elif _KEY.fullmatch(line):
            if key:
                yield _draft(key, FstRows(lines, path), options, symbols)
            key, lines = line, []
        else:
            cause = f"{quote(line)} is neither an utterance's key nor a row that follows one"
            raise AsrlmError(cause, path=path, line=number, remedy=MEND)
        previous = number
    if key:
        yield _draft(key, FstRows(lines, path), options, symbols)


def _draft(key: str, rows: FstRows, options: ReadOptions, symbols: Symbols) -> Draft:
    fourth = rows.column(3, rows.sizes == 4).numbers()
    has_fourth_label = len(fourth) and (np.floor(fourth) == fourth).all()
    is_compact = not (has_fourth_label or (rows.sizes == 5).any())
    labels = 1 if is_compact else 2
    weighted = rows.weighted(labels, SHAPES[labels])
    weights = rows.column(-1, weighted)
    values = np.zeros((3, len(weighted)))
    values[:, weighted] = _parse_weights(weights.data, weights.starts, weights.ends)
    graph, acoustic, frames = -values[0], -values[1], values[2]
    fine = are_scores(graph) & are_scores(acoustic)
    weights.require(fine[weighted], "is not a weight like 3.5,120.25,")
    if not is_compact:
        frames[rows.is_arc] = rows.column(2, rows.is_arc).whole_numbers() > 0
    columns = {ACOUSTIC: acoustic, OLD_LM: graph, "frames": frames}
    draft = rows.draft(key, labels, columns, symbols)
    return replace(
        draft,
        columns={name: draft.columns[name] for name in (ACOUSTIC, OLD_LM)},
        durations=draft.columns["frames"] * options.frame_shift if options.frame_shift else None,
        has_graph_costs=True,
    )


@kernel
def _parse_weights(data: Bytes, starts: Integers, ends: Integers) -> Floats:
    """Rows for the graph cost, the acoustic cost and the number of transition ids; NaN if bad."""
    values = np.full((3, len(starts)), np.nan)
    for cell in range(len(starts)):
        at, end = starts[cell], ends[cell]
        for part in range(2):
            first = at
            while at < end and data[at] != COMMA:
                at += 1
            if first < at:
                values[part, cell] = parse_decimal(data, first, at)
            at += 1
        values[2, cell] = at < end
        for byte in data[at:end]:
            values[2, cell] += byte == UNDERSCORE
            if byte != UNDERSCORE and not ZERO <= byte <= ZERO + 9:
                values[0, cell] = np.nan
    return values
