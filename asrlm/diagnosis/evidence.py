"""What the checks look at, each part measured once and only if asked for, and what they return."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from asrlm.core.arrays import Floats
from asrlm.core.corpus import Corpus
from asrlm.core.interfaces import LanguageModel, Scorer
from asrlm.core.nbest import NBestLists
from asrlm.core.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.metrics.wer import WordErrors, align_transcripts
from asrlm.rescoring.lists import ListSpace
from asrlm.rescoring.search_space import Rescorer, SearchSpace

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
    first_pass: Corpus

    @cached_property
    def predictions(self) -> Predictions | None:
        if not isinstance(self.model, LanguageModel):
            return None
        model: LanguageModel[Any] = self.model
        sums, total = [], np.zeros(len(model.vocabulary))
        step = max(len(self.first_pass) // SAMPLED_SENTENCES, 1)
        for index in range(0, len(self.first_pass), step):
            state = model.start()
            for word in self.first_pass.sentence(index)[:SAMPLED_WORDS]:
                probabilities = np.exp(np.minimum(model.distribution(state), 300))
                sums.append(probabilities.sum())
                total += probabilities
                score, state = model.advance(state, word)
                if score == -np.inf:  # after an impossible history, a model owes no distribution
                    break
        return Predictions(np.array(sums), total / total.sum()) if total.any() else None


@dataclass(frozen=True, kw_only=True)
class Evidence:
    space: SearchSpace
    first_pass: Transcripts
    models: Sequence[NamedModel]
    references: Transcripts | None
    weights: Weights | None
    training_text: Iterable[Corpus] | None

    @property
    def lists(self) -> NBestLists | None:
        return self.space.lists if isinstance(self.space, ListSpace) else None

    @cached_property
    def rescorer(self) -> Rescorer:
        return self.space.with_models([named.model for named in self.models])

    def errors_of(self, transcripts: Transcripts) -> WordErrors:
        assert self.references is not None
        return align_transcripts(self.references, transcripts, missing="deleted").word_errors()
