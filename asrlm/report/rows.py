"""The rows of a comparison. Fields hidden from `repr` stay out of the JSON too."""

import math
from dataclasses import dataclass, field

from asrlm.core.weights import Weights
from asrlm.metrics.perplexity import Perplexity
from asrlm.metrics.significance import Interval
from asrlm.metrics.wer import AlignedTranscripts, WordErrors


@dataclass(frozen=True, kw_only=True)
class System(WordErrors):
    """One way of choosing hypotheses. The error counts are those of the test set."""

    name: str
    dev_wer: float | None
    wer_interval: Interval | None  # None for a single utterance
    change: float  # in test WER, from the first pass
    change_interval: Interval | None  # None with too few speakers for p to reach 0.05
    gap_closed: float | None  # that change as a share of the oracle's, if it has one
    aligned: AlignedTranscripts = field(repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class WeightCurve:
    """WER as the first LM weight varies, with the other weights as tuned."""

    lm_weights: tuple[float, ...]
    dev_wer: tuple[float, ...]
    test_wer: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class Row(System, Perplexity):
    """Rescoring with weights tuned on dev. Perplexity is the first model's, on the test set."""

    smoothing: str | None
    order: int | None
    training_words: int | None  # if only the start of the training text was used
    weights: Weights
    p_value: float  # against the first pass, with Holm's correction over the rows
    shares_vocabulary: bool  # if not, its perplexity does not compare with the others
    curve: WeightCurve = field(repr=False)
    ngrams: int | None = None  # the size of an n-gram model
    pruned_from: str | None = None  # the name of a row
    pruned_by: str | None = None  # "entropy" or "count"
    mixture_weights: tuple[float, ...] | None = None
    why_no_perplexity: str | None = None

    def __str__(self) -> str:
        perplexity = "" if math.isnan(self.perplexity) else f", perplexity {self.perplexity:,.2f}"
        return f"{self.name}: {System.__str__(self)}{perplexity}"
