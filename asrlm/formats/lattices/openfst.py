"""OpenFst's text (AT&T) format, one lattice to a file.

    from to input output [cost]       an arc of a transducer, whose words are its outputs
    from to word [cost]               an arc of an acceptor
    state [cost]                      a final state

The one cost is taken for a natural log, and stands as the acoustic score.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats, Integers
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.hypotheses.lattice_draft import END, Draft
from asrlm.core.hypotheses.nbest import ACOUSTIC
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.core.sentences.fields import split_fields
from asrlm.formats.files import read_lines
from asrlm.formats.lattices.cells import Cells
from asrlm.formats.lattices.symbols import Symbols, utterance_of

LABELS = {"openfst-acceptor": 1, "openfst-transducer": 2}
SHAPES = {1: "from to word [cost]", 2: "from to input output [cost]"}

_ARC = re.compile(r"\d+\s+\d+(\s+\S+){1,3}")
_FINAL = re.compile(r"\d+(\s+\S+)?")


class FstRows:
    """A row for each arc, and one for each final state, here and in Kaldi's text."""

    def __init__(self, lines: Sequence[tuple[int, str]], path: StrPath) -> None:
        text = "".join([f"{line}\n" for _, line in lines])
        data, starts, ends, offsets = split_fields(text.encode())
        sizes = np.diff(offsets)
        self._first, self.sizes = offsets[:-1][sizes > 0], sizes[sizes > 0]
        self.is_arc = self.sizes > 2
        numbers = np.repeat(np.array([number for number, _ in lines], np.int64), sizes)
        self._fields = Cells(data, starts, ends, numbers, path)

    def column(self, index: int, rows: Flags) -> Cells:
        """One field of each chosen row; index -1 is the last."""
        return self._fields.take((self._first + index % self.sizes)[rows])

    def weighted(self, labels: int, shape: str) -> Flags:
        """Which rows end in a weight, given how many labels an arc has."""
        extra = self.sizes - np.where(self.is_arc, 2 + labels, 1)
        first, last = (self.column(index, self.sizes > 0) for index in (0, -1))
        rows = Cells(first.data, first.starts, last.ends, first.lines, first.path)
        remedy = f"Arcs here are `{shape}`. Mend the line, or check that the file is whole."
        rows.require((extra == 0) | (extra == 1), "is neither an arc nor a final state", remedy)
        flags: Flags = extra == 1
        return flags

    def draft(
        self, utterance: str, labels: int, columns: Mapping[str, Floats], symbols: Symbols
    ) -> Draft:
        """The word is an arc's last label. The first state listed is the start."""
        states = self.column(0, self.sizes > 0)
        sources, targets = states.whole_numbers(), np.full(len(states), END)
        targets[self.is_arc] = self.column(1, self.is_arc).whole_numbers()
        ids, spellings = self.column(1 + labels, self.is_arc).words()
        label_ids: Integers = np.full(len(states), len(spellings))
        label_ids[self.is_arc] = ids
        # A final weight of zero marks a state that is listed, but not final.
        kept = self.is_arc | np.isfinite(sum(columns.values()))
        return Draft(
            utterance=utterance,
            path=states.path,
            nodes=np.union1d([END], sources),
            start=int(sources[0]) if len(sources) else 0,
            end=END,
            sources=sources[kept],
            targets=targets[kept],
            labels=label_ids[kept],
            spellings=[*symbols.spell(spellings, utterance, states.path), ""],
            columns={name: scores[kept] for name, scores in columns.items()},
            lines=states.lines[kept],
        )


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
    cause = "the fourth column could be a cost or an output label"
    remedy = f"Say which with --format {' or --format '.join(LABELS)}."
    raise AsrlmError(cause, path=path, remedy=remedy)
