"""What the checks look at, each part measured once and only if asked for, and what they return."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.models.interfaces import LanguageModel, Scorer
from asrlm.core.options.hypotheses import Deciding
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.metrics.distributions import spread, steps
from asrlm.metrics.wer import WordErrors
from asrlm.search.space import Rescorer, SearchSpace

SAMPLED_SENTENCES, SAMPLED_WORDS = 25, 6


@dataclass(frozen=True)
class Finding:
    """`severity` orders the findings: 0 is harmless, and at 1 rescoring cannot work at all."""

    check: str
    cause: str
    remedy: str
    severity: float = field(repr=False)


@dataclass(frozen=True)
class Fact:
    """A measurement that is shown whether or not anything is wrong."""

    name: str
    value: object
    text: str


class Predictions(NamedTuple):
    """Of a model, after histories taken from the first pass."""

    sums: Floats  # of the probabilities of all next words, for each history
    mean: Floats  # the mean probability of each word of the vocabulary


@dataclass(frozen=True)
class NamedModel:
    name: str
    model: Scorer
    first_pass: Corpus  # as it reads that

    @cached_property
    def predictions(self) -> Predictions | None:
        if not isinstance(self.model, LanguageModel):
            return None
        sums, total = [], np.zeros(len(self.model.vocabulary))
        for index in spread(len(self.first_pass), SAMPLED_SENTENCES).tolist():
            for step in islice(steps(self.model, self.first_pass.sentence(index)), SAMPLED_WORDS):
                sums.append(step.probabilities.sum())
                total += step.probabilities
        return Predictions(np.array(sums), total / total.sum()) if total.any() else None


@dataclass(frozen=True, kw_only=True)
class Evidence:
    space: SearchSpace
    first_pass: Transcripts
    first_pass_name: str
    models: Sequence[NamedModel]
    references: Transcripts | None
    weights: Weights | None
    deciding: Deciding
    training_text: Iterable[Corpus] | None

    @cached_property
    def rescorer(self) -> Rescorer:
        return self.space.deciding_with([named.model for named in self.models], self.deciding)

    def errors_under(self, weights: Weights) -> WordErrors:
        return self.errors_of(self.rescorer.choose(weights, mbr=self.deciding.mbr).transcripts)

    def errors_of(self, transcripts: Transcripts) -> WordErrors:
        assert self.references is not None
        return self.space.scoring.errors(self.references, transcripts)
