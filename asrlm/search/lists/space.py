"""N-best lists as a search space: each hypothesis is scored once, and weighed as often as asked."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from asrlm.core.compute.arrays import Floats
from asrlm.core.hypotheses.nbest import ACOUSTIC, OLD_LM, NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.search.features import features_of
from asrlm.search.lists.order import order_fault
from asrlm.search.lists.scored import ScoredLists, hypothesis_errors, measured
from asrlm.search.space import SearchSpace
from asrlm.search.terms import Terms
from asrlm.search.totals import best_of_each

if TYPE_CHECKING:
    from asrlm.search.lattices.space import LatticeSpace


class ListSpace(SearchSpace):
    scores_whole_texts = can_recombine = True

    def __init__(self, lists: NBestLists, options: SourceOptions | None = None) -> None:
        self.lists, self.options = lists, options or SourceOptions()

    def __repr__(self) -> str:
        return f"ListSpace({self.lists})"

    def first_pass(self) -> Transcripts:
        return self._first_pass

    def oracle(self, references: Transcripts) -> Transcripts:
        errors = hypothesis_errors(self.lists, references, self.scoring)
        return self.lists.transcripts(best_of_each(-errors.astype(float), self.lists.offsets))

    def with_models(self, models: Sequence[Scorer]) -> ScoredLists:
        features = features_of(self, models)
        terms = Terms.of(list(self.lists.columns), (feature.term for feature in features))
        return ScoredLists(measured(self.lists, features), terms, self.scoring)

    def shortlists(
        self, size: int | None, models: Sequence[Scorer] = (), weights: Weights | None = None
    ) -> NBestLists:
        size = size or len(self.lists.texts)
        return super().shortlists(size, models, weights) if weights else self.lists.first(size)

    @property
    def own_weights(self) -> Weights | None:
        """Lists state no weights, but may show that the acoustic score alone chose."""
        columns, offsets = self.lists.columns, self.lists.offsets
        alone = (best_of_each(columns[ACOUSTIC], offsets) == offsets[:-1]).all()
        return Weights() if len(columns) == 1 or (alone and OLD_LM not in columns) else None

    def first_pass_scores(self) -> Floats:
        return self.lists.columns[ACOUSTIC][self.lists.offsets[:-1]]

    def order_fault(self, references: Transcripts | None) -> str | None:
        return order_fault(self.lists, references, self.scoring)

    def sizes(self) -> dict[str, int]:
        return {"hypotheses": len(self.lists.texts), "words": len(self.lists.texts.ids)}

    def as_lattices(self, weights: Weights | None) -> "LatticeSpace":
        from asrlm.search.lattices.space import LatticeSpace  # and its kernels, so only when asked

        return LatticeSpace.of_lists(self.lists, weights, replace(self.options, old_lm=None))

    @cached_property
    def _first_pass(self) -> Transcripts:
        return self.lists.first_pass()
