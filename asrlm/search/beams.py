"""A network's output as a search space: each set of weights is a new beam search.

Features run inside the search if they can (shallow fusion). All of them then score the texts that
were found, so totals are summed as those of any n-best list are.
"""

import copy
import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.hypotheses.nbest import ACOUSTIC, NBestLists
from asrlm.core.models.interfaces import LanguageModel, PieceScorer, Scorer, for_decoding
from asrlm.core.notes import note
from asrlm.core.options.hypotheses import check_size
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.search.features import features_of
from asrlm.search.features.base import Feature
from asrlm.search.features.hot_words import waivers
from asrlm.search.features.models import fused_models
from asrlm.search.features.spelling import Spelling
from asrlm.search.fusion.fuser import Alphabets, Fused, Fuser
from asrlm.search.lists.scored import ScoredLists, measured
from asrlm.search.lists.space import ListSpace
from asrlm.search.space import LIST_SIZE, Rescorer, SearchSpace
from asrlm.search.terms import OOVS, WORDS, Policy, Term, Terms, TermWeights
from asrlm.search.tuning.rounds import Pool, tune_in_rounds

TUNING_ROUNDS = 3
WIDENINGS = (1.0, 1.5, 2.0, 3.0)  # of the margin, until enough texts are found


def margin_of(beam: int, weight: float) -> float:
    """How far below the best a hypothesis may fall: 8 by default, and more with a wider beam or
    with an LM weight that makes totals lie further apart."""
    return max(8.0, 0.8 * math.sqrt(beam)) * max(1.0, weight)


class BeamSpace(SearchSpace):
    """An architecture gives its labels and its search. Features and tuning are shared."""

    first_pass_name = "greedy"
    spells_freely = True
    utterances: Sequence[str]
    alphabets: Alphabets
    beam: int

    @abstractmethod
    def search(self, fusions: Iterable[Fused], count: int, least: int) -> NBestLists:
        """The best `count` texts of each utterance, trying for at least `least`, with the columns
        `acoustic` and those of `path_terms`."""

    def timed_words(
        self, fusions: Iterable[Fused], chosen: Transcripts, least: int
    ) -> dict[str, list[TimedWord]]:
        """With the network's probability of each, if it tells when words were spoken."""
        return {}

    def path_terms(self, has_model: bool) -> list[Term]:
        """Those that depend on the path, and that the search counts itself."""
        return []

    def factors(self, term: str, model: LanguageModel[Any]) -> list[Feature]:
        """Features that multiply the P(word) of the largest model inside the search."""
        spelling = Spelling(term, model.vocabulary, self.options)
        return [spelling, *waivers(self, spelling)]

    def with_models(self, models: Sequence[Scorer]) -> "ShallowFusion":
        return ShallowFusion(self, models)

    def oracle(self, references: Transcripts) -> Transcripts:
        """A network can spell anything, so this is the best that rescoring could do: the oracle of
        the lists that the search finds with no model."""
        return ListSpace(self.shortlists(None), self.options).oracle(references)

    def shortlists(
        self, size: int | None, models: Sequence[Scorer] = (), weights: Weights | None = None
    ) -> NBestLists:
        check_size("the list size", size := LIST_SIZE if size is None else size)
        return SearchSpace.shortlists(self.with_beam(max(self.beam, size)), size, models, weights)

    def with_beam(self, beam: int) -> Self:
        space = copy.copy(self)
        space.beam = beam
        return space


class ShallowFusion(Rescorer):
    def __init__(self, space: BeamSpace, models: Sequence[Scorer]) -> None:
        models = [for_decoding(model) for model in models]
        self._space, self._inside, self.scoring = space, fused_models(models), space.scoring
        largest = list(self._inside.items())[:1]
        factors = [factor for term, model in largest for factor in space.factors(term, model)]
        general = features_of(space, models)
        self._features = [*general, *factors]  # factors adjust a model's walk, so they come after
        own = space.path_terms(
            bool(self._inside) or any(isinstance(m, PieceScorer) for m in models)
        )
        terms = Terms.of([ACOUSTIC], [*own, *(feature.term for feature in (*factors, *general))])
        # A good network leaves few close calls to tune on, and every free weight overfits those.
        terms = terms.with_policy(Policy.IF_IT_GAINS, WORDS, OOVS)
        self.terms = terms.with_policy(Policy.NOT_NEGATIVE, *dict(largest))

    def weights_of(self, weights: Weights) -> TermWeights:
        if (by_name := self.terms.weights_of(weights))[ACOUSTIC] != 1:
            raise AsrlmError("the acoustic weight is not 1", remedy="Divide all weights by it.")
        return by_name

    def candidates(self, weights: Weights, count: int) -> ScoredLists:
        is_exact = not self._outside and all(f.is_exact_in_beams for f in self._features)
        kept = max(count, 1 if is_exact else LIST_SIZE)
        return ScoredLists(self._lists(weights, kept, count), self.terms, self.scoring)

    def tune(self, references: Transcripts, held: TermWeights | None = None) -> Weights:
        terms = self.terms.to_tune(held)
        off = terms.defaults()
        start = terms.as_weights({name: term.start or 0.0 for name, term in terms.items()})
        pool, unfused = Pool(terms, references, self.scoring), self._lists(off, LIST_SIZE)
        pool.add([unfused], off)
        # With nothing inside the search, another one would find the same texts.
        inside = {feature.term.name for feature in self._features} - {*self._outside, WORDS, OOVS}

        def search(weights: Weights) -> list[NBestLists]:
            return [self._lists(weights, LIST_SIZE)] if inside else []

        weights = tune_in_rounds(search, pool, start, TUNING_ROUNDS)
        # Lists cannot show all the harm that a model with zeros does inside the search.
        tuned, untuned = self.errors_under(references, [weights, off])
        if tuned <= untuned:
            return weights
        fixed = terms.with_policy(Policy.FIXED, *terms)
        return ScoredLists(unfused, fixed, self.scoring).tune(references)

    def only(self, utterances: Sequence[str]) -> Self:
        """The features stay those of the whole set, since they may read the other utterances."""
        part = copy.copy(self)
        part._space = copy.copy(self._space)
        part._space.utterances = utterances
        return part

    def timed_words(
        self, chosen: Transcripts, weights: Weights, count: int
    ) -> dict[str, list[TimedWord]]:
        return self._space.timed_words(self._fusions(self.weights_of(weights)), chosen, count)

    @cached_property
    def _outside(self) -> list[str]:
        """The features that cannot run inside the search."""
        for model in self._inside.values():
            self._space.alphabets.question_spelling(model.vocabulary)
        fuser, first = Fuser(self._space.alphabets, {}), self._space.utterances[0]
        outside = [f.term.name for f in self._features if not f.fuse(fuser, 0.0, first)]
        if names := ", ".join(map(self.terms.label, outside)):
            note(f"{names} cannot run inside the search, and rescores the texts that it finds")
        return outside

    def _fusions(self, weights: TermWeights) -> Iterator[Fused]:
        for utterance in self._space.utterances:
            fuser = Fuser(self._space.alphabets, weights)
            for feature in self._features:
                if feature.term.name in weights:
                    feature.fuse(fuser, weights[feature.term.name], utterance)
            yield fuser.fused(utterance)

    def _lists(self, weights: Weights, count: int, least: int = 1) -> NBestLists:
        by_name = self.weights_of(weights)
        return self._measured(self._found(by_name, count, least), by_name)

    def _found(self, weights: TermWeights, count: int, least: int) -> NBestLists:
        return self._space.search(self._fusions(weights), count, least)

    def _measured(self, found: NBestLists, weights: TermWeights) -> NBestLists:
        lists = measured(found, (f for f in self._features if f.term.name in weights))
        return replace(lists, columns={name: lists.columns[name] for name in weights})
