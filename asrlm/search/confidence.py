"""How likely each chosen word is to be right.

A posterior is too sure, since it knows only the rivals that the search kept. So a logistic model,
fitted on a dev set, turns what a search knows of a word into its confidence (Platt, 1999):

    logit P(right) = bias + sum over the predictors of slope * logit(predictor)
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats, log_of
from asrlm.core.hypotheses.confusion_network import TimedWord, as_texts
from asrlm.core.notes import note
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.metrics.alignment import align_texts
from asrlm.metrics.edits import DELETION, INSERTION, MATCH, SUBSTITUTION
from asrlm.metrics.settings import ScoringSettings

Calibration = Mapping[str, float]
Predictors = Mapping[str, Floats]  # a probability for each word; NaN tells nothing

BIAS = "bias"
POSTERIOR = "posterior"  # among the search's hypotheses
NETWORK = "network"  # the recogniser's own probability of the word's labels
FLOORS = {POSTERIOR: 1e-3, NETWORK: 1e-4}  # so near 0 or 1, a predictor tells no more

# With no dev set, for each set of predictors. They lie among the fits to LibriSpeech's dev sets.
USUAL: list[Calibration] = [
    {BIAS: -0.8, POSTERIOR: 0.6, NETWORK: 0.2},
    {BIAS: -0.7, POSTERIOR: 0.6},
    {BIAS: 0.9, NETWORK: 0.55},
    {BIAS: 2.2},
]
PRIOR_WIDTH = 0.5  # around the usual values, which keeps a small dev set near them


class Evidence(NamedTuple):
    """What a search knows of each word of its choices. A time is NaN where it has none."""

    chosen: Transcripts
    predictors: Predictors
    starts: Floats
    ends: Floats

    @staticmethod
    def of(timed: Mapping[str, Sequence[TimedWord]], predictor: str) -> "Evidence":
        rows = np.array([word[1:] for words in timed.values() for word in words]).reshape(-1, 3)
        texts = Transcripts(list(timed), as_texts(timed.values()))
        return Evidence(texts, {predictor: rows[:, 0]} if timed else {}, rows[:, 1], rows[:, 2])

    def carried_to(self, chosen: Transcripts) -> "Evidence":
        """To the same utterances' other texts. A word in the place of another takes its times."""
        edits = align_texts(chosen.texts, self.chosen.select(chosen.utterances)).operations

        def carried(values: Floats, *kinds: int) -> Floats:
            to, of = (np.isin(edits[edits != skip], kinds) for skip in (INSERTION, DELETION))
            taken = np.full(len(to), np.nan)
            taken[to] = values[of]
            return taken

        times = (carried(values, MATCH, SUBSTITUTION) for values in (self.starts, self.ends))
        predictors = {name: carried(each, MATCH) for name, each in self.predictors.items()}
        return Evidence(chosen, predictors, *times)

    def confidences(self, calibration: Calibration) -> Floats:
        if not (is_fit := calibration.keys() <= {BIAS, *self.predictors}):
            note("the calibration of confidences is that of another search; tune again")
        calibration = calibration if calibration and is_fit else _usual(self.predictors)
        inputs = _inputs(self.predictors, calibration, len(self.ends))
        return _logistic(inputs @ np.array(list(calibration.values())))

    def words(self, calibration: Calibration) -> dict[str, list[TimedWord]]:
        """A word with no time stands at the end of the one before."""
        if len(self.ends) and not (self.ends > 0).any():
            note("these hypotheses have no word times, so every time is 0")
        rows = iter(
            np.column_stack([self.confidences(calibration), self.starts, self.ends]).tolist()
        )
        words: dict[str, list[TimedWord]] = {}
        for utterance, text in self.chosen.items():
            words[utterance], now = [], 0.0
            for word, (chance, start, end) in zip(text.split(), rows, strict=False):
                start, now = (start, end) if end >= start else (now, now)
                words[utterance].append(TimedWord(word, chance, start, now))
        return words

    def calibration(self, references: Transcripts, scoring: ScoringSettings) -> Calibration:
        counted, right = scoring.verdicts(references, self.chosen.utterances, self.chosen.texts)
        usual = _usual(self.predictors)
        inputs = _inputs(self.predictors, usual, len(right))[counted]
        fitted = _fit(inputs, right[counted], np.array(list(usual.values())))
        return dict(zip(usual, fitted.round(4).tolist(), strict=True))


def _usual(predictors: Predictors) -> Calibration:
    """A search that keeps no rivals, as a greedy one, has a posterior of 1 for every word."""
    telling = {name for name, each in predictors.items() if name != POSTERIOR or (each != 1).any()}
    return next(usual for usual in USUAL if usual.keys() == {BIAS, *telling})


def _inputs(predictors: Predictors, calibration: Calibration, count: int) -> Floats:
    def logit(name: str) -> Floats:
        chance = np.nan_to_num(predictors[name], nan=0.5).clip(0, 1)
        return log_of((chance + FLOORS[name]) / (1 - chance + FLOORS[name]))

    return np.column_stack([np.ones(count) if n == BIAS else logit(n) for n in calibration])


def _logistic(logits: Floats) -> Floats:
    chances: Floats = np.exp(-np.logaddexp(0, -logits))
    return chances


def _fit(inputs: Floats, right: Flags, usual: Floats) -> Floats:
    from scipy.optimize import minimize

    signed = np.where(right[:, None], inputs, -inputs)  # so `logs` has ln P of each verdict

    def loss(point: Floats) -> tuple[float, Floats]:
        logs, away = -np.logaddexp(0, signed @ -point), (point - usual) / PRIOR_WIDTH
        return away @ away / 2 - logs.sum(), np.expm1(logs) @ signed + away / PRIOR_WIDTH

    return np.array(minimize(loss, usual, jac=True, method="L-BFGS-B", tol=1e-12).x)
