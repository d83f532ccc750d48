"""Shallow fusion where each search runs a decoder. So it makes few, and keeps their lists."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from asrlm.core.hypotheses.nbest import ACOUSTIC, NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.search.beams import ShallowFusion
from asrlm.search.lists.scored import ScoredLists
from asrlm.search.space import LIST_SIZE
from asrlm.search.terms import Terms, TermWeights
from asrlm.search.tuning import tune_weights
from asrlm.search.tuning.rounds import Pool

if TYPE_CHECKING:
    from asrlm.search.decoders.space import DecoderSpace

TUNING_SEARCHES = 2


class DecoderFusion(ShallowFusion):
    _space: "DecoderSpace"

    def __init__(self, space: "DecoderSpace", models: Sequence[Scorer]) -> None:
        super().__init__(space, models)
        self._searched: dict[Any, NBestLists] = {}  # by weights

    def only(self, utterances: Sequence[str]) -> Self:
        part = super().only(utterances)
        part._searched = {key: lists.only(utterances) for key, lists in self._searched.items()}
        return part

    def tune(self, references: Transcripts, held: TermWeights | None = None) -> Weights:
        """The first weights come from the lists with no feature, which all models share. Each
        search then adds to those lists. Of the weights searched with, the best stand."""
        terms = self.terms.to_tune(held)
        trials = [terms.defaults()]
        pool = Pool(terms, references, self.scoring)
        pool.add([self._lists(trials[0], LIST_SIZE)], trials[0])
        for _ in range(TUNING_SEARCHES):
            trials.insert(0, weights := tune_weights(terms, *pool.lists()))
            pool.add([self._lists(weights, LIST_SIZE)], weights)
        errors = self.errors_under(references, trials)
        best = trials[errors.index(min(errors))]
        return replace(best, posterior_scale=best.posterior_scale or trials[0].posterior_scale)

    def errors_under(self, references: Transcripts, trials: Sequence[Weights]) -> list[int]:
        """Weights that have not been searched with choose among all the texts found so far."""
        if not self._searched:
            self._lists(trials[0], LIST_SIZE)
        pool = Pool(Terms.of([ACOUSTIC]), references, self.scoring)
        pool.add([self._space.unfused(), *self._searched.values()], Weights())
        found = self._measured(pool.lists()[0], self.weights_of(trials[0]))
        errors = ScoredLists(found, self.terms, self.scoring).errors_under(references, trials)
        for index, weights in enumerate(trials):
            if _key(self.weights_of(weights)) in self._searched:
                [errors[index]] = self.candidates(weights, 1).errors_under(references, [weights])
        return errors

    def _found(self, weights: TermWeights, count: int, least: int) -> NBestLists:
        """A search is not made again to lengthen its lists."""
        if (key := _key(weights)) not in self._searched:
            if key == _key({ACOUSTIC: 1.0}) and least == 1:
                self._searched[key] = self._space.unfused()
            else:
                self._searched[key] = super()._found(weights, max(count, LIST_SIZE), least)
        return self._searched[key]


def _key(weights: TermWeights) -> frozenset[tuple[str, float]]:
    return frozenset(item for item in weights.items() if item[1])
