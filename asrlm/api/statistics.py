"""How sparse a text is, or how much choice a recogniser's output leaves."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from asrlm.core.display import Figure, Result
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.options import with_keywords
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.files import check_output, format_suffix
from asrlm.formats.listing import is_path, text_files
from asrlm.formats.nbest.csv import lacks_scores
from asrlm.formats.sources import TextSource, TranscriptSource, as_training_source, open_text
from asrlm.metrics.wer import WordErrors
from asrlm.models.ngram.sparsity import text_statistics
from asrlm.models.ngram.training import TrainingData
from asrlm.report.sparsity import Sparsity
from asrlm.report.table import Table
from asrlm.search.first_pass import baseline, check_first_pass
from asrlm.search.sources import HypothesisSource, Source, holds_hypotheses
from asrlm.search.space import SearchSpace


@dataclass(frozen=True, kw_only=True)
class HypothesisStatistics(Result):
    sizes: dict[str, int]
    density: float | None  # words on offer, for each word of the references or else the first pass
    first_pass_name: str
    first_pass: WordErrors | None  # if there were references
    oracle: WordErrors | None
    signature: str | None

    def record(self) -> dict[str, object]:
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
def stats(
    text: TextSource | HypothesisSource,
    *,
    order: int = 3,
    test: TextSource | None = None,
    plot: StrPath | None = None,
    sentence_end: bool = True,
    keyed: bool | None = None,
    test_keyed: bool | None = None,
    ref: TranscriptSource | None = None,
    options: SourceOptions,
) -> Sparsity | HypothesisStatistics:
    """How sparse a text's n-grams are, with Good-Turing's counts, and how new `test` is. Or, for
    lattices and lists, their size, their density and, with `ref`, their oracle WER."""
    source: Any = text
    for_text = any(value is not None for value in (test, plot, keyed)) or not sentence_end
    if ref is not None and for_text:
        cause = (
            "--ref is for hypotheses, and --test, --plot, --keyed and --no-sentence-end for text"
        )
        raise AsrlmError(cause, remedy="Give only those that fit the input.")
    is_text = for_text or options.format == "text"
    if ref is not None or (not is_text and _are_hypotheses(source, options)):
        return _of_hypotheses(*Source(source, ref, options).open())
    options.check_unused("text", but=["encoding", "format"])
    if plot is not None and format_suffix(plot) != ".svg":
        raise AsrlmError("plots are written as SVG", path=plot, remedy="End the name in .svg.")
    data = TrainingData(train=as_training_source(source), keyed=keyed, encoding=options.encoding)
    check_output(plot, inputs=text_files(data.train, test))
    tested = None if test is None else open_text(test, keyed=test_keyed, encoding=data.encoding)
    result = Sparsity(**vars(text_statistics(data, order, tested, sentence_end=sentence_end)))
    if plot is not None:
        from asrlm.report.plots.counts import write_counts_plot  # and matplotlib

        write_counts_plot(plot, result)
    return result


def _are_hypotheses(source: Any, options: SourceOptions) -> bool:
    first = source[0] if isinstance(source, list | tuple) and source else source
    if not is_path(first):
        is_record = isinstance(first, Mapping) and first is not source
        return is_record or isinstance(source, SearchSpace | NBestLists)
    if not options.format and lacks_scores(Path(first), options.encoding):
        return False
    is_named = options.format or options.labels is not None or options.acoustic_model
    return bool(is_named) or holds_hypotheses(Path(first), options)


def _of_hypotheses(space: SearchSpace, references: Transcripts | None) -> HypothesisStatistics:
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
