"""What `tune`, `rescore` and `compare` ask of a recogniser's output, whatever its kind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

from asrlm.core.compute.arrays import Floats
from asrlm.core.models.interfaces import Scorer
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights

FIRST_PASS = "first pass"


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


class Rescorer(Protocol):
    """Hypotheses joined to language models. References may cover more utterances than it has."""

    def tune(self, references: Transcripts, held: Mapping[str, float] | None = None) -> Weights:
        """The score columns in `held` keep the weights given there."""

    def only(self, utterances: Sequence[str]) -> "Rescorer":
        """The same for some of the utterances, which are given in their order."""

    def choose(self, weights: Weights, *, mbr: bool = False) -> Choices: ...

    def errors_under(self, references: Transcripts, trials: Sequence[Weights]) -> list[int]:
        """The errors of the winners, for each of several weights."""

    def ranking(
        self, utterance: str, weights: Weights, *, mbr: bool = False
    ) -> list[ScoredHypothesis]:
        """One utterance's hypotheses, highest total first."""


@runtime_checkable
class SearchSpace(Protocol):
    """The hypotheses for a set of utterances."""

    def first_pass(self) -> Transcripts: ...

    def oracle(self, references: Transcripts) -> Transcripts:
        """The hypothesis with the fewest errors, for each utterance."""

    def with_models(self, models: Sequence[Scorer]) -> Rescorer: ...


def first_pass_name(space: SearchSpace) -> str:
    """A space may have a `first_pass_name` that says more."""
    return str(getattr(space, "first_pass_name", FIRST_PASS))
