"""Weighted finite-state automata over words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from asrlm.core.compute.arrays import Floats, Integers

EPSILON = 0


@dataclass(frozen=True, eq=False)
class Automaton:
    """Arc i leads from `sources[i]` to `targets[i]` and reads `words[labels[i]]`.

    Arcs are sorted by source. State 0 is the start, and the last state is the only final one.
    A sentence's probability is the sum over its paths.
    """

    words: Sequence[str]  # that of EPSILON is empty
    states: int
    sources: Integers
    targets: Integers
    labels: Integers
    log_probabilities: Floats

    @property
    def final(self) -> int:
        return self.states - 1

    def arcs(self) -> Iterator[tuple[int, int, str, float]]:
        words = (self.words[label] for label in self.labels.tolist())
        ends = self.sources.tolist(), self.targets.tolist()
        return zip(*ends, words, self.log_probabilities.tolist(), strict=True)
