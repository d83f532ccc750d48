"""Lattices as a `SearchSpace`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from asrlm.core.errors import AsrlmError, list_some
from asrlm.core.hypotheses.lattice import GRAPH, Lattice
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.formats.transcripts import read_transcripts
from asrlm.search.features import features_of
from asrlm.search.lattices.collection import LatticeSet
from asrlm.search.lattices.conversion import STORED, lattices_of, list_of
from asrlm.search.lattices.old_lm import OldLm
from asrlm.search.lattices.oracle import nearest_path
from asrlm.search.lattices.rescorer import ScoredLattices
from asrlm.search.lattices.search import Search
from asrlm.search.space import FIRST_PASS, LIST_SIZE, SearchSpace
from asrlm.search.terms import Terms


class LatticeSpace(SearchSpace):
    def __init__(self, lattices: LatticeSet, options: SourceOptions) -> None:
        self.lattices, self.options = lattices, options
        given = options.first_pass
        self._first_pass = self._read_first_pass(given) if given else lattices.own_best
        self.first_pass_name = FIRST_PASS + " (acoustic only)" * (not given and not lattices.has_lm)
        self.knows_first_pass = bool(given) or not lattices.needs_lm_weight
        if options.old_lm and not lattices.has_lm:
            cause = "the lattices have no LM or graph scores to take the old LM out of"
            raise AsrlmError(cause, path=lattices.path, remedy="Leave out --old-lm.")

    @staticmethod
    def of_lists(
        lists: NBestLists, weights: Weights | None, options: SourceOptions
    ) -> "LatticeSpace":
        kept = {*STORED, *([GRAPH, *weights.column_weights] if weights else [])}
        if lost := [name for name in lists.columns if name not in kept]:
            raise AsrlmError(
                f"a lattice has no place for the scores {list_some(lost)}",
                path=lists.path,
                remedy=f"Fold each into the LM score with --column-weight {lost[0]}=W; 0 drops it.",
            )
        return LatticeSpace(LatticeSet(lattices_of(lists), lists.path, again=None), options)

    def __repr__(self) -> str:
        return f"LatticeSpace({len(self.lattices):,} utterances, {self.lattices.links:,} links)"

    def first_pass(self) -> Transcripts:
        return self._first_pass

    def oracle(self, references: Transcripts) -> Transcripts:
        def nearest(lattice: Lattice) -> str:
            reference = references.get(lattice.utterance, "").split()
            return nearest_path(lattice, reference, scoring=scoring).texts()[0]

        scoring = self.scoring
        texts = Corpus.of(self.lattices.map(nearest, "Finding the oracle"))
        return replace(self._first_pass, texts=texts)

    def with_models(self, models: Sequence[Scorer]) -> ScoredLattices:
        features = features_of(self, models)
        search = Search(features, self._first_pass.utterances[0], self._old_lm, self.options)
        columns = self.lattices.columns + [GRAPH] * (self._old_lm is not None)
        terms = Terms.of(columns, (feature.term for feature in features))
        return ScoredLattices(self.lattices, self._first_pass, search, terms, self.scoring)

    def shortlists(
        self, size: int | None, models: Sequence[Scorer] = (), weights: Weights | None = None
    ) -> NBestLists:
        lists = self.with_models(models).rewritten(partial(list_of, n=size or LIST_SIZE), weights)
        return replace(NBestLists.join(list(lists)), path=self.lattices.path)

    @property
    def own_weights(self) -> Weights | None:
        return self.lattices.own_weights

    def sizes(self) -> dict[str, int]:
        found = self.lattices
        sizes = {"nodes": found.nodes, "links": found.links, "words": found.word_links}
        return {**sizes, "skipped": found.skipped}

    def as_lattices(self, weights: Weights | None) -> "LatticeSpace":
        return self

    @cached_property
    def _old_lm(self) -> OldLm | None:
        if not (path := self.options.old_lm):
            return None
        old_lm = OldLm(path, self.options.encoding)
        old_lm.check_fit(self.lattices)
        return old_lm

    def _read_first_pass(self, path: Path) -> Transcripts:
        given, own = read_transcripts(path, encoding=self.options.encoding), self.lattices.own_best
        if absent := [utterance for utterance in own if utterance not in given]:
            raise AsrlmError(
                f"no first pass for {list_some(absent)} of {own.path}",
                path=path,
                remedy="Give an `id words...` line for each lattice. In a comparison, the dev "
                "set's file is --dev-first-pass.",
            )
        return replace(own, texts=given.select(own.utterances))
