"""How much choice a recogniser's output leaves: its size, its density and its oracle WER."""

from dataclasses import dataclass

from asrlm.core.display import Figure, Result
from asrlm.core.options import with_keywords
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.formats.sources import TranscriptSource
from asrlm.metrics.wer import WordErrors
from asrlm.report.table import Table
from asrlm.search.first_pass import baseline, check_first_pass
from asrlm.search.sources import HypothesisSource, Source


@dataclass(frozen=True, kw_only=True)
class HypothesisStatistics(Result):
    sizes: dict[str, int]
    density: float | None  # words on offer, for each word of the references or else the first pass
    first_pass_name: str
    first_pass: WordErrors | None  # if there were references
    oracle: WordErrors | None
    signature: str | None

    def as_json(self) -> dict[str, object]:
        figures: dict[str, object] = {**self.sizes, "density": self.density}
        if self.first_pass and self.oracle:
            figures["reference_words"] = self.oracle.reference_words
            figures["first_pass_name"] = self.first_pass_name
            for name, errors in (("first_pass", self.first_pass), ("oracle", self.oracle)):
                figures |= {f"{name}_wer": errors.wer, f"{name}_errors": errors.errors}
            figures["signature"] = self.signature
        return figures

    def _summary(self) -> str:
        return ", ".join(f"{size:,} {name.replace('_', ' ')}" for name, size in self.sizes.items())

    def _parts(self) -> list[str | Figure]:
        headers = [name.replace("_", " ") for name in self.sizes]
        table, lines = Table(headers, [[f"{n:,}" for n in self.sizes.values()]], ()), []
        if self.density is not None:
            basis = "the references" if self.oracle else "the first pass"
            lines.append(f"density: {self.density:,.2f} words for each word of {basis}")
        if self.oracle:
            lines += [f"{self.first_pass_name}: {self.first_pass}", f"oracle: {self.oracle}"]
        return [table, "\n".join(lines)]


@with_keywords
def hypothesis_stats(
    hypotheses: HypothesisSource, *, ref: TranscriptSource | None = None, options: SourceOptions
) -> HypothesisStatistics:
    """What `asrlm stats` shows of lattices and lists."""
    space, references = Source(hypotheses, ref, options).open()
    first_pass = space.first_pass()
    name, before, at_best = space.first_pass_name, None, None
    if references is not None:
        check_first_pass(space, references)
        name, first_pass = baseline(space, references)
        before = space.scoring.errors(references, first_pass)
        best = space.oracle(references)
        at_best = space.scoring.signed_errors(references, best, space.options.missing)
    sizes = {"utterances": len(first_pass), **space.sizes()}
    spoken = len((first_pass if references is None else references).texts.ids)
    return HypothesisStatistics(
        sizes=sizes,
        density=sizes["words"] / spoken if spoken else None,
        first_pass_name=name,
        first_pass=before,
        oracle=at_best,
        signature=at_best.signature if at_best else None,
    )
