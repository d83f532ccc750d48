"""OpenFst's text (AT&T) format, one lattice to a file.

    from to input output [cost]       an arc of a transducer, whose words are its outputs
    from to word [cost]               an arc of an acceptor
    state [cost]                      a final state

The one cost is taken for a natural log, and stands as the acoustic score.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.lattice_draft import Draft
from asrlm.core.hypotheses.nbest import ACOUSTIC
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.files import read_lines
from asrlm.formats.lattices.fst_rows import FstRows
from asrlm.formats.lattices.symbols import Symbols, utterance_of

LABELS = {"openfst-acceptor": 1, "openfst-transducer": 2}
SHAPES = {1: "from to word [cost]", 2: "from to input output [cost]"}

_ARC = re.compile(r"\d+\s+\d+(\s+\S+){1,3}")
_FINAL = re.compile(r"\d+(\s+\S+)?")


def recognises(head: str) -> bool:
    lines = head.splitlines()[:3]
    are_rows = all(_ARC.fullmatch(line) or _FINAL.fullmatch(line) for line in lines)
    return are_rows and bool(_ARC.fullmatch(lines[0]))


def read(path: Path, options: ReadOptions, symbols: Symbols) -> Iterator[Draft]:
    rows = FstRows(list(read_lines(path, encoding=options.encoding)), path)
    labels = LABELS.get(options.format or "") or _count_labels(rows, path)
    weighted = rows.weighted(labels, SHAPES[labels])
    scores = np.zeros(len(weighted))
    scores[weighted] = rows.column(-1, weighted).scores(sign=-1)
    yield rows.draft(utterance_of(path), labels, {ACOUSTIC: scores}, symbols)


def _count_labels(rows: FstRows, path: Path) -> int:
    """Four columns could be either kind of arc, so the other rows decide, or else the values."""
    if (rows.sizes == 5).any():
        return 2
    if (rows.sizes == 3).any():
        return 1
    third, fourth = (rows.column(index, rows.sizes == 4).numbers() for index in (2, 3))
    if np.isnan(fourth).all() or (third == fourth).all():
        return 2
    if np.isnan(third).any() or (np.floor(fourth) != fourth).any() or (fourth < 0).any():
        return 1
    raise AsrlmError(
        "the fourth column could be a cost or an output label",
        path=path,
        remedy=f"Say which with --format {' or --format '.join(LABELS)}.",
    )
