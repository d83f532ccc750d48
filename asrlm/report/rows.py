"""The rows of a comparison. Fields hidden from `repr` stay out of the JSON too."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from asrlm.core.display import IF_ANY
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.metrics.perplexity import Perplexity
from asrlm.metrics.significance import Interval
from asrlm.metrics.wer import AlignedTranscripts, WordErrors

BONUS_ONLY = "bonus only"
SEEN = ("never", "once", "twice", "more")


@dataclass(frozen=True, kw_only=True)
class Controls:
    """Hot words that hold the answer flatter, so the same weights are also tried without them."""

    no_list_wer: float | None
    wrong_lists_wer: float | None  # with other utterances' lists, less the phrases spoken


@dataclass(frozen=True, kw_only=True)
class System(WordErrors):
    """One way of choosing hypotheses. The error counts are those of the test set."""

    name: str
    dev_wer: float | None
    wer_interval: Interval | None  # None for a single utterance
    change: float  # in test WER, from the baseline
    change_interval: Interval | None  # None with too few speakers for p to reach 0.05
    gap_closed: float | None  # the share of the way from the first pass to the oracle
    controls: Controls | None = field(default=None, metadata=IF_ANY)
    transcripts: Transcripts = field(repr=False, compare=False)  # in their own spelling
    aligned: AlignedTranscripts = field(repr=False, compare=False)  # as errors are counted


@dataclass(frozen=True, kw_only=True)
class BonusOnly(System):
    """What tuning gives with no model."""

    weights: Weights


@dataclass(frozen=True, kw_only=True)
class Spread:
    """A figure on each of several samples of training text."""

    mean: float
    standard_deviation: float  # with n - 1
    values: tuple[float, ...]

    @staticmethod
    def of(values: Sequence[float]) -> "Spread":
        mean = sum(values) / len(values)
        variance = sum((value - mean) * (value - mean) for value in values) / (len(values) - 1)
        return Spread(mean=mean, standard_deviation=math.sqrt(variance), values=tuple(values))


@dataclass(frozen=True, kw_only=True)
class Repeats:
    wer: Spread
    dev_wer: Spread
    perplexity: Spread
    perplexity_without_oov: Spread


@dataclass(frozen=True, kw_only=True)
class CountClass:
    """The test tokens whose n-gram the training text had so often."""

    seen: str  # one of SEEN
    tokens: int
    bits: float  # their mean, without OOVs; NaN if the model gives none
    mended: int  # errors of the first pass
    made: int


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
    training_words: int | None  # if only a part of the training text was used
    weights: Weights
    p_value: float  # against the baseline, with Holm's correction over the rows
    shares_vocabulary: bool  # if not, its perplexity does not compare with the others
    curve: WeightCurve = field(repr=False)
    ngrams: int | None = None  # the size of an n-gram model
    pruned_from: str | None = None  # the name of a row
    pruned_by: str | None = None  # "entropy" or "count"
    mixture_weights: tuple[float, ...] | None = None
    why_no_perplexity: str | None = None
    is_improper: bool = False  # a model's probabilities do not sum to 1, so dev does not pick it
    precision: str | None = None  # of each of its networks
    repeats: Repeats | None = None  # the other fields are those of the first sample
    by_count: tuple[CountClass, ...] = ()
    counted_in: str | None = None  # such as "3-grams of the training text"

    def __str__(self) -> str:
        perplexity = "" if math.isnan(self.perplexity) else f", perplexity {self.perplexity:,.2f}"
        return f"{self.name}: {System.__str__(self)}{perplexity}"
