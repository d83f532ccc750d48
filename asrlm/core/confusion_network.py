"""Confusion networks: a lattice squeezed into one row of slots, each with its rival words."""

from collections.abc import Sequence
from typing import NamedTuple


class TimedWord(NamedTuple):
    word: str  # empty for no word
    posterior: float
    start: float  # in seconds; 0 where the lattice has no times
    end: float


class ConfusionNetwork(NamedTuple):
    utterance: str
    slots: Sequence[Sequence[TimedWord]]  # the consensus first in each; posteriors sum to 1

    def consensus(self) -> list[TimedWord]:
        return [slot[0] for slot in self.slots if slot[0].word]
