"""Whether two systems differ: a paired, seeded bootstrap (Bisani and Ney, 2004)."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asrlm.core.arrays import Floats, Integers, slices
from asrlm.core.corpus import WordIds

RESAMPLES = 10_000
LEVEL = 0.05
SPEAKER = re.compile(r"([^-_]+)[-_].")


class Difference(NamedTuple):
    """One system's WER minus another's."""

    change: float
    interval: tuple[float, float]  # 95%
    p_value: float


def speakers_of(utterances: Sequence[str]) -> list[str] | None:
    """What precedes each id's first `-` or `_`, if that groups the utterances."""
    speakers = [match[1] for match in map(SPEAKER.match, utterances) if match]
    grouped = len(speakers) == len(utterances) and 1 < len(set(speakers)) < len(speakers)
    return speakers if grouped else None


class Bootstrap:
    """Resamples a test set, alike for all systems. A speaker's errors go together, so speakers
    are drawn where they are known."""

    def __init__(
        self, words: Integers, errors: Sequence[Integers], speakers: Sequence[str] | None, seed: int
    ) -> None:
        """`words` and each system's `errors` have a count for each utterance. With alternations
        the reference words differ between systems, and `words` has a row for each."""
        self.unit = "speakers" if speakers else "utterances"
        units = WordIds().of(speakers) if speakers else np.arange(len(errors[0]))
        columns = (*errors, *np.atleast_2d(words))
        self._counts = np.column_stack([np.bincount(units, column) for column in columns])
        size, random = len(self._counts), np.random.default_rng(seed)
        totals = np.empty((RESAMPLES, len(columns)))
        for batch in slices(0, RESAMPLES, max(1, (1 << 20) // size)):
            rows = np.arange(batch.stop - batch.start)[:, None]
            draws = random.integers(size, size=(len(rows), size)) + rows * size
            times_drawn = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
            totals[batch] = times_drawn.astype(float) @ self._counts
        self._rates = _rates(totals, len(errors))
        [self._observed] = _rates(self._counts.sum(axis=0, keepdims=True), len(errors))

    def interval(self, system: int) -> tuple[float, float]:
        return _middle(self._rates[:, system])

    def difference(self, system: int, baseline: int) -> Difference:
        by_unit = self._counts[:, system] - self._counts[:, baseline]
        change = float(self._observed[system] - self._observed[baseline])
        changes = self._rates[:, system] - self._rates[:, baseline]
        as_extreme = np.count_nonzero(np.abs(changes - change) >= abs(change) - 1e-12)
        # Resampling flatters a handful of units: k of them all agree by chance with p = 2^(1-k).
        floor = 2.0 ** (1 - int(np.count_nonzero(by_unit)))
        p_value = min(max((as_extreme + 1) / (RESAMPLES + 1), floor), 1.0)
        return Difference(change, _middle(changes), float(p_value))


def _rates(totals: Floats, systems: int) -> Floats:
    return totals[:, :systems] / np.maximum(totals[:, systems:], 1)


def _middle(values: Floats) -> tuple[float, float]:
    low, high = np.quantile(values, [LEVEL / 2, 1 - LEVEL / 2]).tolist()
    return low, high


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) correction, for making all of these comparisons at once."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(float(p_value), 1.0) for p_value in corrected]
