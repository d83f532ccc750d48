"""How often p-values and intervals are wrong, for two simulated systems that are equally good."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from asrlm.metrics.significance import LEVEL, ErrorCounts
from benchmarks.harness import Row

TRUE_WER = 0.15
TRIALS = 2_000
# Standard deviations of logarithms: of a speaker's words, error rate, and fit with a system.
UNEQUAL, RATES, FITS = 0.8, 0.5, 0.2


def draw(speakers: int, sizes: float, random: np.random.Generator):
    """Each speaker's words, and two systems' errors."""

    def around_one(deviation: float, shape: int | tuple[int, int]):
        return random.lognormal(-(deviation**2) / 2, deviation, shape)

    words = np.ceil(800 * around_one(sizes, speakers)).astype(int)
    rates = TRUE_WER * around_one(RATES, speakers) * around_one(FITS, (2, speakers))
    return words, list(random.poisson(words * rates))


def simulate(speakers: int, sizes: float, trials: int) -> list[float]:
    """The shares of trials with p <= 0.05, with the true change covered, and with the true WER."""
    random, outcomes = np.random.default_rng(0), []
    for seed in range(trials):
        counts = ErrorCounts(*draw(speakers, sizes, random), None, seed)
        (_, (low, high), p_value), (lowest, highest) = counts.difference(0, 1), counts.interval(0)
        outcomes.append((p_value <= LEVEL, low <= 0 <= high, lowest <= TRUE_WER <= highest))
    return np.mean(outcomes, axis=0).tolist()


def true_null() -> Iterator[Row]:
    for speakers, sizes in product((5, 6, 10, 40), (0, UNEQUAL)):
        alarms, change, wer = simulate(speakers, sizes, TRIALS)
        yield Row(
            f"{speakers} {'unequal' if sizes else 'equal'} speakers",
            "",
            "",
            "",
            f"p <= 0.05 in {alarms:.1%}; change covered in {change:.1%}, WER in {wer:.1%}",
            "at most 6.5%; at least 93.5%",
            alarms <= 0.065 and min(change, wer) >= 0.935,
        )


JOBS = [true_null]
