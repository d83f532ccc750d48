"""How far confidences can be believed. A word is right if it matches in the alignment.

NCE = 1 - H(right | confidence) / H(right)                    (NIST; Siu and Gish, 1999)
ECE = sum over bins of |sum of confidences - right words| / words
AUC = P(a right word has a higher confidence than a wrong one), with a tie counting half
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats, Integers
from asrlm.core.hypotheses.confusion_network import as_texts
from asrlm.core.notes import note
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.metrics.spans import Verdicts

CLIP = 1e-4  # so that one wrong word at confidence 1 does not cost infinitely much
BINS = 10
ROUNDING = 0.01  # posteriors that were summed as logs come out like 1.0002


class Bins(NamedTuple):
    """Sums over the words in each tenth of the range."""

    words: Integers
    confidence: Floats
    right: Floats


@dataclass(frozen=True, kw_only=True)
class Confidence:
    """NCE and AUC are None unless some words are right and some wrong."""

    nce: float | None
    ece: float
    auc: float | None
    words: int
    chances: Floats = field(repr=False, compare=False)
    right: Flags = field(repr=False, compare=False)

    @staticmethod
    def of(chances: Floats, right: Flags) -> "Confidence":
        bins, is_mixed = _bins(chances, right), right.any() and not right.all()
        return Confidence(
            nce=_normalised_cross_entropy(chances, right) if is_mixed else None,
            ece=float(np.abs(bins.confidence - bins.right).sum() / len(right)),
            auc=_area_under_curve(chances, right) if is_mixed else None,
            words=len(right),
            chances=chances,
            right=right,
        )

    def bins(self) -> Bins:
        return _bins(self.chances, self.right)

    def errors_found(self, shares: Floats) -> Floats:
        """The share of the wrong words that lie among each share of the least sure words. Of words
        with one confidence, a random part is checked."""
        _, levels = np.unique(self.chances, return_inverse=True)
        checked, found = (np.cumsum(np.bincount(levels, w)) for w in (None, ~self.right))
        curve: Floats = np.interp(shares, [0, *checked / self.words], [0, *found])
        return curve / max(int(found[-1]), 1)

    def __str__(self) -> str:
        nce, auc = ("undefined" if x is None else f"{x:.3f}" for x in (self.nce, self.auc))
        figures = f"NCE {nce}, calibration error {self.ece:.3f}, AUC {auc}"
        return f"confidence of {self.words:,} words: {figures}"


def measure_ctm(
    output: Transcripts, utterances: Sequence[str], judge: Callable[[Corpus], Verdicts]
) -> Confidence | None:
    """None unless it states probabilities. `judge` takes a text for each of the utterances."""
    timed = [output.timed.get(utterance, ()) for utterance in utterances] if output.timed else []
    chances = np.array([word.posterior for words in timed for word in words])
    if ((chances < 0) | (chances > 1 + ROUNDING)).any():
        note(f"{output.path}: its confidences are not all from 0 to 1, so none is measured")
    elif (known := ~np.isnan(chances)).any():
        counted, right = judge(as_texts(timed))
        if (measured := known & counted).any():
            return Confidence.of(chances[measured].clip(max=1), right[measured])
    return None


def _normalised_cross_entropy(chances: Floats, right: Flags) -> float:
    told, blind = (
        np.log(np.where(right, chance, 1 - chance)).sum()
        for chance in (chances.clip(CLIP, 1 - CLIP), right.mean())
    )
    return float(1 - told / blind)


def _bins(chances: Floats, right: Flags) -> Bins:
    bins = np.minimum((chances * BINS).astype(int), BINS - 1)
    stated, true = (np.bincount(bins, each, BINS).astype(float) for each in (chances, right))
    return Bins(np.bincount(bins, minlength=BINS), stated, true)


def _area_under_curve(chances: Floats, right: Flags) -> float:
    wrong = np.sort(chances[~right])
    below, up_to = (np.searchsorted(wrong, chances[right], side) for side in ("left", "right"))
    return float((below + up_to).mean() / 2 / len(wrong))
