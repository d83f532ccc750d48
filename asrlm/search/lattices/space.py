"""Lattices as a `SearchSpace`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from asrlm.core.errors import AsrlmError, list_some
from asrlm.core.hypotheses.lattice import GRAPH, Lattice
from asrlm.core.models.interfaces import Scorer
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.options import ReadOptions
from asrlm.formats.transcripts import read_transcripts
from asrlm.search.lattices.collection import LatticeSet
from asrlm.search.lattices.old_lm import OldLm
from asrlm.search.lattices.oracle import nearest_path
from asrlm.search.lattices.rescorer import ScoredLattices
from asrlm.search.lattices.search import Search
from asrlm.search.space import FIRST_PASS


class LatticeSpace:
    def __init__(self, lattices: LatticeSet, options: ReadOptions) -> None:
        self.lattices, self._options = lattices, options
        given = options.first_pass
        self._first_pass = self._read_first_pass(given) if given else lattices.own_best
        self.first_pass_name = FIRST_PASS + " (acoustic only)" * (not given and not lattices.has_lm)
        self.knows_first_pass = bool(given) or not lattices.needs_lm_weight
        self.own_weights = lattices.own_weights
        if options.old_lm and not lattices.has_lm:
            cause = "the lattices have no LM or graph scores to take the old LM out of"
            raise AsrlmError(cause, path=lattices.path, remedy="Leave out --old-lm.")

    def __repr__(self) -> str:
        return f"LatticeSpace({len(self.lattices):,} utterances, {self.lattices.links:,} links)"

    def first_pass(self) -> Transcripts:
        return self._first_pass

    def oracle(self, references: Transcripts) -> Transcripts:
        def nearest(lattice: Lattice) -> str:
            reference = references.get(lattice.utterance, "").split()
            return nearest_path(lattice, reference).texts()[0]

        texts = Corpus.of(self.lattices.map(nearest, "Finding the oracle"))
        return replace(self._first_pass, texts=texts)

    def with_models(self, models: Sequence[Scorer]) -> ScoredLattices:
        search = Search(models, self._first_pass, self._old_lm, self._options)
        columns = self.lattices.columns + [GRAPH] * (self._old_lm is not None)
        return ScoredLattices(self.lattices, self._first_pass, search, columns, len(models))

    @cached_property
    def _old_lm(self) -> OldLm | None:
        path = self._options.old_lm
        if not path:
            return None
        old_lm = OldLm(path, self._options.encoding)
        old_lm.check_fit(self.lattices)
        return old_lm

    def _read_first_pass(self, path: Path) -> Transcripts:
        given, own = read_transcripts(path, encoding=self._options.encoding), self.lattices.own_best
        if absent := [utterance for utterance in own if utterance not in given]:
            raise AsrlmError(
                f"no first pass for {list_some(absent)} of {own.path}",
                path=path,
                remedy="Give an `id words...` line for each lattice. In a comparison, the dev "
                "set's file is --dev-first-pass.",
            )
        return replace(own, texts=given.select(own.utterances))
