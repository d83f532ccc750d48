"""What a smoother is given, and what it gives back.

Notation: h is a history and h' is h without its oldest word; c(hw) is a count and c(h) its sum over
w; N1+(h.) is the number of different words seen after h; N_r is the number of n-grams seen r times;
V is the number of words that can be predicted, `<unk>` included, and `</s>` if it counts.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats, Integers
from asrlm.core.errors import AsrlmError


class LowerOrders(Enum):
    """What the orders below the top one are estimated from."""

    COUNTS = auto()
    CONTINUATION_COUNTS = auto()  # how many different words an n-gram follows
    UNIFORM = auto()  # nothing: they are the uniform distribution
    ZERO = auto()  # nothing: they give probability zero


@dataclass(frozen=True)
class Histories:
    """A block of seen histories of one order, each with every word seen after it."""

    order: int
    counts: Floats  # c(hw), for each n-gram
    lower: Floats  # P(w | h'), for each n-gram; 1 / V below the unigrams
    offsets: Integers  # history i has the n-grams offsets[i]:offsets[i + 1]

    @cached_property
    def distinct(self) -> Integers:
        """N1+(h.), for each history."""
        return np.diff(self.offsets)

    @cached_property
    def totals(self) -> Floats:
        """c(h), for each history."""
        return self.sum(self.counts)

    def sum(self, per_ngram: Floats) -> Floats:
        """Add up over the words of each history."""
        return np.bincount(self._owners, per_ngram, len(self.distinct)).astype(float, copy=False)

    def spread(self, per_history: Floats | Flags) -> Floats:
        """Give each n-gram the value of its history."""
        return per_history[self._owners]  # type: ignore[return-value]

    @cached_property
    def _owners(self) -> Integers:
        starts = np.zeros(len(self.counts), np.int64)
        starts[self.offsets[1:-1]] = 1
        return starts.cumsum()


class Estimate(NamedTuple):
    probabilities: Floats  # P(w | h), for each n-gram
    backoffs: Floats  # for each history: an unseen word gets this times P(w | h')


def interpolate(histories: Histories, own: Floats, lower_weights: Floats) -> Estimate:
    """P(w | h) = own(hw) + lower_weight(h) P(w | h'), which is a back-off model exactly."""
    return Estimate(own + histories.spread(lower_weights) * histories.lower, lower_weights)


class CountsOfCounts(NamedTuple):
    counts: Integers  # each r that occurs, ascending
    frequencies: Integers  # N_r

    def of(self, count: int) -> int:
        return int(self.frequencies[self.counts == count].sum())


class HeldOutCounts(NamedTuple):
    """Training counts for the tokens of held-out text: a row for each order, a column a token."""

    counts: Integers  # c(hw)
    history_counts: Integers  # c(h)


class Statistics(Protocol):
    """The few global facts that a smoother may fit its parameters to."""

    order: int
    predictable: int  # V

    def counts_of_counts(self, order: int) -> CountsOfCounts: ...

    def seen_histories(self, order: int) -> int: ...

    def held_out_counts(self) -> HeldOutCounts: ...


Estimator = Callable[[Histories], Estimate]


class Smoother(Protocol):
    """A frozen dataclass whose fields are the parameters that users can set."""

    lower_orders: ClassVar[LowerOrders]

    def fit(self, statistics: Statistics) -> Estimator: ...


def require(condition: bool, rule: str) -> None:
    """Refuse a parameter that is out of range."""
    if not condition:
        raise AsrlmError("a smoothing parameter is out of range", remedy=rule)


def name_orders(orders: list[int]) -> str:
    return f"order{'s' * (len(orders) > 1)} {', '.join(map(str, orders))}"
