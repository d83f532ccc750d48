"""What every command asks of a recogniser's output, whatever its kind."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.options.hypotheses import Deciding, SourceOptions
from asrlm.core.sentences.hot_words import HotWords
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.metrics.settings import ScoringSettings
from asrlm.search.confidence import NETWORK, POSTERIOR, Evidence
from asrlm.search.terms import Terms, TermWeights

if TYPE_CHECKING:
    from asrlm.search.lattices.space import LatticeSpace
    from asrlm.search.lists.scored import ScoredLists

FIRST_PASS = "first pass"
LIST_SIZE = 100  # of a search's lists: for tuning, for features outside it, and for the oracle
SHORT_LIST = 10  # for minimum Bayes risk, and for a look at one utterance
RIVALS = 20  # for the posteriors of words; more are slower to find, and tell little more


def cannot_recombine() -> AsrlmError:
    remedy = "Leave it out: a search of lattices or emissions joins the best parts already."
    return AsrlmError("recombining is for n-best lists", remedy=remedy)


def middle_of(trials: Sequence[Weights]) -> Weights:
    """It steers the one search that serves them all."""
    return sorted(trials, key=lambda weights: sum(weights.lm_weights))[len(trials) // 2]


class Choices(NamedTuple):
    """The winner for each utterance, and its total."""

    transcripts: Transcripts
    scores: Floats


@dataclass(frozen=True, kw_only=True)
class ScoredHypothesis:
    text: str
    rank: int  # in the first pass
    terms: Mapping[str, float]  # as measured
    weighted: Mapping[str, float]  # what each term adds to the score
    score: float
    posterior: float
    chosen: bool


class Rescorer(ABC):
    """Hypotheses joined to features. References may cover more utterances than it has."""

    terms: Terms
    scoring: ScoringSettings

    @abstractmethod
    def candidates(self, weights: Weights, count: int) -> "ScoredLists":
        """At least the best `count` texts under these weights, where there are that many."""

    @abstractmethod
    def tune(self, references: Transcripts, held: TermWeights | None = None) -> Weights:
        """The score columns in `held` keep the weights given there."""

    @abstractmethod
    def only(self, utterances: Sequence[str]) -> "Rescorer":
        """The same for some of the utterances, which are given in their order."""

    @property
    def acts_by_default(self) -> bool:
        """Whether it may change the recogniser's choice even when no weights are given."""
        return sum(bool(term.default) for term in self.terms.values()) > 1

    def choose(self, weights: Weights, *, mbr: bool = False) -> Choices:
        return self.candidates(weights, SHORT_LIST if mbr else 1).choose(weights, mbr=mbr)

    def errors_under(self, references: Transcripts, trials: Sequence[Weights]) -> list[int]:
        """The errors of the winners, for each of several weights."""
        return [self.candidates(w, 1).errors_under(references, [w])[0] for w in trials]

    def ranking(
        self, utterance: str, weights: Weights, *, mbr: bool = False
    ) -> list[ScoredHypothesis]:
        """One utterance's hypotheses, highest total first."""
        return self.candidates(weights, SHORT_LIST).ranking(utterance, weights, mbr=mbr)

    def rivals(self, found: NBestLists, references: Transcripts) -> tuple[NBestLists, Integers]:
        """The lists that show how its candidates were chosen, and the errors of each entry."""
        return found, self.scoring.pair_errors(references, found.utterance_of_each(), found.texts)

    def evidence(self, chosen: Transcripts, weights: Weights, count: int = 1) -> Evidence:
        """For the confidences of texts that were chosen among `candidates(weights, count)`."""
        timed = Evidence.of(self.timed_words(chosen, weights, count), NETWORK).carried_to(chosen)
        posteriors = self.candidates(weights, RIVALS).word_posteriors(chosen, weights)
        return timed._replace(predictors={POSTERIOR: posteriors, **timed.predictors})

    def timed_words(
        self, chosen: Transcripts, weights: Weights, count: int
    ) -> dict[str, list[TimedWord]]:
        """The same texts' words with their times and a network's probabilities, if it has any."""
        return {}

    def words(
        self, chosen: Transcripts, weights: Weights, count: int = 1
    ) -> dict[str, list[TimedWord]]:
        """The same with their confidences, from any search."""
        return self.evidence(chosen, weights, count).words(weights.calibration)

    def calibrated(self, references: Transcripts, weights: Weights, *, mbr: bool) -> Weights:
        """The same weights, with the calibration that fits their choices on this dev set."""
        chosen = self.choose(weights, mbr=mbr).transcripts
        evidence = self.evidence(chosen, weights, SHORT_LIST if mbr else 1)
        return replace(weights, calibration=evidence.calibration(references, self.scoring))


class SearchSpace(ABC):
    """The hypotheses for a set of utterances."""

    options: SourceOptions
    first_pass_name = FIRST_PASS
    knows_first_pass = True  # not if it depends on an LM weight that the input does not state
    scores_whole_texts = False  # only; so a model's stand-in needs no more than `score`
    spells_freely = False  # if so, a search can reach any hot word, and none is respelled
    can_recombine = False  # worth it only where a search leaves short lists

    @abstractmethod
    def first_pass(self) -> Transcripts: ...

    @abstractmethod
    def oracle(self, references: Transcripts) -> Transcripts:
        """The hypothesis with the fewest errors, for each utterance."""

    @abstractmethod
    def with_models(self, models: Sequence[Scorer]) -> Rescorer: ...

    def shortlists(
        self, size: int | None, models: Sequence[Scorer] = (), weights: Weights | None = None
    ) -> NBestLists:
        """The lists that the recogniser would write, had it decoded with these models."""
        size, weights = size or LIST_SIZE, weights or Weights()
        return self.with_models(models).candidates(weights, size).best_first(weights, size)

    @property
    def hot_words(self) -> HotWords | None:
        """The opener has read them."""
        assert isinstance(self.options.hot_words, HotWords | None)
        return self.options.hot_words

    @property
    def scoring(self) -> ScoringSettings:
        """How errors are counted: in reports, and so in tuning, oracles and minimum Bayes risk."""
        return ScoringSettings.of(self.options)

    @property
    def own_weights(self) -> Weights | None:
        """Those that the first pass chose by; None if the input does not state them."""
        return Weights()

    def deciding_with(self, models: Sequence[Scorer], deciding: Deciding) -> Rescorer:
        # Both are made of these classes.
        from asrlm.search.lists.recombination import Recombiner
        from asrlm.search.respelling.rescorer import HotWordRescorer

        def search(space: SearchSpace) -> Rescorer:
            rescorer = space.with_models(models)
            return Recombiner(rescorer) if deciding.recombine else rescorer

        self.check_deciding(deciding)
        return search(self) if self.hot_words is None else HotWordRescorer(self, models, search)

    def with_options(self, options: SourceOptions) -> Self:
        space = copy.copy(self)
        space.options = options
        return space

    def with_hot_words(self, hot_words: HotWords | None) -> Self:
        return self.with_options(replace(self.options, hot_words=hot_words))

    def check_deciding(self, deciding: Deciding) -> None:
        """Refuses, before any model is built, what `deciding_with` would."""
        if deciding.recombine and not self.can_recombine:
            raise cannot_recombine()

    def first_pass_scores(self) -> Floats:
        """The acoustic ones, or NaN where they are not known."""
        return np.full(len(self.first_pass()), np.nan)

    def order_fault(self, references: Transcripts | None) -> str | None:
        """What shows that the scores or the ranks are upside down, if anything does."""
        return None

    def sizes(self) -> dict[str, int]:
        """How many it has of its parts, `words` among them."""
        raise AsrlmError("only lattices and lists have these statistics")

    def as_lattices(self, weights: Weights | None) -> "LatticeSpace":
        """To be written under these weights."""
        raise AsrlmError("only lattices and lists can be written so", path=self.first_pass().path)
