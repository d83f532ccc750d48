"""What Kaldi's and OpenFst's text share: a row for each arc, and one for each final state."""

from collections.abc import Mapping, Sequence

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats, Integers
from asrlm.core.errors import StrPath
from asrlm.core.hypotheses.lattice_draft import END, Draft
from asrlm.core.sentences.fields import split_fields
from asrlm.formats.lattices.spans import Spans
from asrlm.formats.lattices.symbols import Symbols


class FstRows:
    def __init__(self, lines: Sequence[tuple[int, str]], path: StrPath) -> None:
        text = "".join([f"{line}\n" for _, line in lines])
        data, starts, ends, offsets = split_fields(text.encode())
        sizes = np.diff(offsets)
        self._first, self.sizes = offsets[:-1][sizes > 0], sizes[sizes > 0]
        self.is_arc = self.sizes > 2
        numbers = np.repeat(np.array([number for number, _ in lines], np.int64), sizes)
        self._fields = Spans(data, starts, ends, numbers, path)

    def column(self, index: int, rows: Flags) -> Spans:
        """One field of each chosen row; index -1 is the last."""
        return self._fields.take((self._first + index % self.sizes)[rows])

    def weighted(self, labels: int, shape: str) -> Flags:
        """Which rows end in a weight, given how many labels an arc has."""
        extra = self.sizes - np.where(self.is_arc, 2 + labels, 1)
        first, last = (self.column(index, self.sizes > 0) for index in (0, -1))
        rows = Spans(first.data, first.starts, last.ends, first.lines, first.path)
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
