"""A set of lattices that can be gone through many times, one lattice at a time."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from asrlm.core.compute.kernels import parallel_map
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.hypotheses.lattice_draft import BadLatticeError
from asrlm.core.hypotheses.nbest import OLD_LM
from asrlm.core.notes import note
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.core.progress import progress
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.formats.lattices import read_lattices
from asrlm.search.lattices.paths import USUAL_LM_WEIGHT, best_path, own_totals

KEPT_LINKS = 5_000_000  # a set of up to this many stays in memory; a larger one is read again
NAMED_SKIPS = 10
LARGEST_LM_WEIGHT = 1000.0

Result = TypeVar("Result")
Reader = Callable[[], Iterable[Lattice]]


class LatticeSet:
    """Reads everything once at the outset, so that bad input is found before any long work."""

    def __init__(self, lattices: Iterable[Lattice], path: StrPath | None, again: Reader | None):
        """`again` reads the same lattices once more; without it, all are kept."""
        self.path, self.skipped = path, 0
        self.nodes = self.links = self.word_links = 0
        self.has_lm = self.has_graph_costs = False
        self.needs_lm_weight = False  # a best path depends on an LM weight that is not stated
        stated: dict[bool, list[Weights]] = {True: [], False: []}  # by `has_lm`
        kept, best_paths = [], {}
        layouts: dict[tuple[str, ...], None] = {}
        with progress("Reading lattices") as advance:
            for lattice in lattices:
                self.nodes, self.links = self.nodes + lattice.nodes, self.links + lattice.links
                self.word_links += int(np.count_nonzero(lattice.has_word))
                has_lm = OLD_LM in lattice.columns and bool(lattice.columns[OLD_LM].any())
                self.has_lm |= has_lm
                self.has_graph_costs |= has_lm and lattice.has_graph_costs
                layouts[tuple(lattice.columns)] = None
                best_paths[lattice.utterance] = _best_text(lattice, USUAL_LM_WEIGHT)
                if has_lm and OLD_LM not in lattice.own_weights.column_weights:
                    self.needs_lm_weight = self.needs_lm_weight or _depends_on_lm_weight(lattice)
                if lattice.own_weights not in stated[has_lm][:2]:
                    stated[has_lm].append(lattice.own_weights)
                kept.append(lattice)
                if again is not None and self.links > KEPT_LINKS:
                    kept.clear()
                advance(1)
        if not best_paths:
            raise AsrlmError("no lattices", path=path, remedy="Check that decoding finished.")
        self._read: Reader = kept.copy if kept or again is None else again
        self.own_best = Transcripts(list(best_paths), Corpus.of(best_paths.values()), path)
        self.columns = list(dict.fromkeys(name for layout in layouts for name in layout))
        self.own_weights = None if self.needs_lm_weight else self._shared(stated[self.has_lm])
        if len(layouts) > 1:
            note(f"{path}: some lattices lack a kind of score that others have; there it is 0")

    def _shared(self, stated: Sequence[Weights]) -> Weights | None:
        """The weights of all the lattices, if they agree. An LM weight that none needs is 1."""
        if len(stated) > 1:
            return None if self.has_lm else Weights()
        unneeded = {OLD_LM: 1.0} if OLD_LM in self.columns else {}
        return replace(stated[0], column_weights={**unneeded, **stated[0].column_weights})

    @staticmethod
    def read(path: StrPath, files: Sequence[Path], options: ReadOptions) -> "LatticeSet":
        skipped: list[BadLatticeError] = []
        again = partial(_read_again, files, options)
        try:
            lattices = LatticeSet(read_lattices(files, options, skipped), path, again)
        finally:
            for error in skipped[:NAMED_SKIPS]:
                note(f"{error.path}: skipped, since {error.cause}")
        if skipped:
            lattices.skipped = len(skipped)
            note(
                f"skipped {len(skipped):,} of {len(skipped) + len(lattices):,} lattices; "
                "--missing deleted counts their references as errors"
            )
        return lattices

    def only(self, utterances: Sequence[str]) -> "LatticeSet":
        """Some of the lattices, with what is known of the whole set."""
        part = copy.copy(self)
        part.own_best = Transcripts(utterances, self.own_best.select(utterances), self.path)
        return part

    def __len__(self) -> int:
        return len(self.own_best)

    def __iter__(self) -> Iterator[Lattice]:
        for lattice in self._read():
            if lattice.utterance not in self.own_best:
                continue
            zeros = np.zeros(lattice.links)
            yield replace(lattice, columns={c: lattice.columns.get(c, zeros) for c in self.columns})

    def map(
        self, function: Callable[[Lattice], Result], task: str, *, threads: bool = True
    ) -> Iterator[Result]:
        with progress(task, len(self)) as advance:
            for result in parallel_map(function, self) if threads else map(function, self):
                advance(1)
                yield result


def _best_text(lattice: Lattice, lm_weight: float) -> str:
    return best_path(lattice, own_totals(lattice, lm_weight)).texts()[0]


def _depends_on_lm_weight(lattice: Lattice) -> bool:
    """A path that wins at both ends of the range wins throughout."""
    return _best_text(lattice, 0.0) != _best_text(lattice, LARGEST_LM_WEIGHT)


def _read_again(files: Sequence[Path], options: ReadOptions) -> Iterable[Lattice]:
    return read_lattices(files, options, [])
