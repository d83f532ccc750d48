"""What `why` shows: the counts, and then one sum for each order."""

from collections.abc import Sequence
from dataclasses import dataclass

from asrlm.core.display import Result, wrap
from asrlm.models.ngram.working import CONTEXTS, NOTHING, Step
from asrlm.report.table import Table

HEADERS = (
    *("history h", "c(hw)", "c(h)", "different\nwords", "discounted\ncount", "part\nkept"),
    *("unseen\nwords get", "they had\nbelow", "back-off\nweight"),
)


@dataclass(frozen=True, kw_only=True)
class Working(Result):
    word: str  # as the model spells it: `<unk>`, if it is unknown
    probability: float
    smoothing: str
    predictable: int  # V
    steps: Sequence[Step]  # from the longest history down

    def _summary(self) -> str:
        return f"{self._name(self.steps[0])} = {self.probability:.6g}"

    def _parts(self) -> list[str | Table]:
        used = [step for step in self.steps if step.uses != NOTHING]
        floor = f"1/{self.predictable}" if self.steps[-1].lower else "0"
        lower_names = [*map(self._name, used[1:]), floor]
        sums = [line for pair in zip(used, lower_names, strict=True) for line in self._sum(*pair)]
        return [
            wrap(f"{self._summary()}, by {self.smoothing} with V = {self.predictable:,}"),
            Table(HEADERS, list(map(_cells, used))),
            "\n".join(map(wrap, sums)),
            wrap(_legend(used)),
        ]

    def _name(self, step: Step) -> str:
        return f"P({self.word} | {step.history})" if step.history else f"P({self.word})"

    def _sum(self, step: Step, lower_name: str) -> list[str]:
        """As a formula, and then in numbers."""
        terms = []
        if step.count:
            discounted = step.share * step.history_count
            terms.append((f"{discounted:.6g}/{step.history_count}", f"{step.share:.6g}"))
        if step.weight or not step.count:
            weight = f"{step.weight:.6g}"
            terms.append((f"{weight} * {lower_name}", f"{weight} * {step.lower:.6g}"))
        formula, numbers = (" + ".join(side) for side in zip(*terms, strict=True))
        result = f"{step.probability:.6g}"
        if numbers == result:
            return [f"{self._name(step)} = {formula} = {result}"]
        return [f"{self._name(step)} = {formula}", f"    = {numbers} = {result}"]


def _cells(step: Step) -> list[str]:
    discounted = step.share * step.history_count
    return [
        (step.history or "(none)") + " *" * (step.uses == CONTEXTS),
        *(f"{count:,}" for count in (step.count, step.history_count, step.distinct)),
        f"{discounted:.6g}",
        f"{discounted / step.count:.6g}" if step.count else "-",
        *(f"{value:.6g}" for value in (step.unseen_mass, step.unseen_below, step.backoff)),
    ]


def _legend(steps: Sequence[Step]) -> str:
    text = (
        "Each sum is the discounted count over c(h), plus the back-off weight times the order "
        "below. That weight, Katz's alpha or Jelinek-Mercer's 1 - lambda, is what the unseen words "
        "get over what they had below."
    )
    if any(step.count and step.backoff and not step.weight for step in steps):
        text += " Here a word that was seen takes nothing from below."
    if any(step.uses == CONTEXTS for step in steps):
        text += " * These count how many different words come before an n-gram."
    return text
