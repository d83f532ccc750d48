"""What `trellis` shows: an HMM's tables, and its two passes over one sentence."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from asrlm.core.display import Result, printable
from asrlm.core.sentences.vocabulary import START
from asrlm.report.table import Table

ByState = Mapping[str, float]


@dataclass(frozen=True, kw_only=True)
class Trellis(Result):
    words: Sequence[str]  # with `</s>`; the three lists below have an item for each
    probability: float
    tags: Sequence[str]  # the likeliest path, without its end; none if the sentence is impossible
    transitions: Mapping[str, ByState]
    emissions: Sequence[ByState]  # P(word | state)
    forward: Sequence[ByState]  # P(the words so far, and this state now)
    viterbi: Sequence[ByState]  # the same, for the likeliest path alone

    def _summary(self) -> str:
        path = (
            f"the likeliest path is {' '.join(self.tags)}" if self.probability else "no path fits"
        )
        return f"P = {self.probability:.6g}; {path}"

    def _parts(self) -> list[str | Table]:
        states = list(self.transitions[START])

        def table(heading: str, names: Iterable[str], rows: Iterable[ByState]) -> Table:
            pairs = zip(names, rows, strict=True)
            cells = [[name, *(f"{row[state]:.6g}" for state in states)] for name, row in pairs]
            return Table([heading, *states], cells)

        return [
            "Transitions: P(next state | state)",
            table("state", self.transitions, self.transitions.values()),
            "Emissions: P(word | state)",
            table("word", self.words, self.emissions),
            "Forward: the sum of (the row above * transition) * emission",
            table("word", self.words, self.forward),
            "Viterbi: the same, with the maximum in place of the sum",
            table("word", self.words, self.viterbi),
            printable(self._summary()),
        ]
