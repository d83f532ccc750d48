"""Why a language model did not help: checks of the hypotheses, the models and the weights."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from asrlm.core.display import Result, wrap
from asrlm.core.progress import progress
from asrlm.diagnosis.evidence import Evidence, Fact, Finding
from asrlm.diagnosis.models import check_leak, check_sums, check_zeros
from asrlm.diagnosis.scores import check_room, check_signs, check_variety, check_weights
from asrlm.diagnosis.spelling import check_conventions, check_vocabulary

CHECKS: list[Callable[[Evidence], Iterator[Finding | Fact]]] = [
    check_vocabulary,
    check_conventions,
    check_sums,
    check_zeros,
    check_signs,
    check_variety,
    check_room,
    check_weights,
    check_leak,
]


@dataclass(frozen=True)
class Diagnosis(Result):
    findings: Sequence[Finding]  # the most likely cause first
    facts: Sequence[Fact]
    not_checked: Sequence[str]

    def __str__(self) -> str:
        lines = [] if self.findings else ["No fault found.", ""]
        for number, finding in enumerate(self.findings, 1):
            cause, remedy = f"{number}. {finding.cause}", f"   Remedy: {finding.remedy}"
            lines += [wrap(cause, "   "), wrap(remedy, "   "), ""]
        lines += ["Measured:", *(wrap(f"- {fact.text}", "  ") for fact in self.facts)]
        if self.not_checked:
            lines += ["", "Not checked:", *(wrap(f"- {gap}", "  ") for gap in self.not_checked)]
        return "\n".join(lines)


def diagnose(evidence: Evidence) -> Diagnosis:
    results: list[Finding | Fact] = []
    with progress("Checking", len(CHECKS)) as advance:
        for check in CHECKS:
            results += check(evidence)
            advance(1)
    findings = [result for result in results if isinstance(result, Finding)]
    return Diagnosis(
        sorted(findings, key=lambda finding: -finding.severity),
        [result for result in results if isinstance(result, Fact)],
        list(_gaps(evidence)),
    )


def _gaps(evidence: Evidence) -> Iterator[str]:
    if not evidence.models:
        yield "the model's words and sums: give --lm"
    if evidence.references is None:
        yield "the room below the first pass, and the references' spelling: give --ref"
    if evidence.weights is None:
        yield "the weights: give --weights or --lm-weight, as for `asrlm rescore`"
    if evidence.training_text is None:
        yield "references in the training text: give --train and --ref"
    for named in evidence.models:
        if named.predictions is None:
            yield f"the spelling and sums of {named.name}, which does not go word by word"
