"""Rescoring a recogniser's hypotheses, and tuning the weights for it."""

import shutil
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from asrlm.api.arguments import (
    Models,
    as_models,
    as_weights,
    models_for,
)
from asrlm.core.compute.workspace import temporary_files
from asrlm.core.display import Result
from asrlm.core.errors import StrPath
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.models.interfaces import BackoffModel, Scorer, for_decoding
from asrlm.core.notes import note
from asrlm.core.options import with_keywords
from asrlm.core.options.hypotheses import Deciding, SourceOptions
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.formats.files import create
from asrlm.formats.files.structured import plain
from asrlm.formats.nbest.batches import ScatteredError
from asrlm.formats.plugins import with_plugins
from asrlm.formats.sources import TranscriptSource
from asrlm.formats.transcripts.writers import transcript_lines
from asrlm.metrics.settings import SignedErrors
from asrlm.metrics.wer import percent
from asrlm.models.names import model_names
from asrlm.report.rescoring import weights_text
from asrlm.search.first_pass import baseline, check_first_pass, choose
from asrlm.search.sources import HypothesisSource, Source
from asrlm.search.sources.kinds import Request
from asrlm.search.space import (
    FIRST_PASS,
    SHORT_LIST,
    Choices,
    Rescorer,
    ScoredHypothesis,
    SearchSpace,
)

SPOOL_BYTES = 1 << 24  # of output in memory; the rest waits in a temporary file


@dataclass(frozen=True)
class Choice:
    text: str
    score: float


@dataclass(frozen=True, kw_only=True)
class Evaluation(SignedErrors):
    """The errors after rescoring, between what there was before and the best there could be."""

    first_pass_wer: float | None
    oracle_wer: float | None
    first_pass_name: str = FIRST_PASS

    def _counts(self) -> str:
        before = f"{self.first_pass_name} {percent(self.first_pass_wer)}"
        return f"{super()._counts()}; {before}, oracle {percent(self.oracle_wer)}"


@dataclass(frozen=True, kw_only=True)
class Recognition(Result):
    """A text for each utterance, from any search."""

    best: Mapping[str, Choice]
    transcripts: Transcripts
    words: Mapping[str, Sequence[TimedWord]] | None  # with confidences, if times were asked for
    weights: Weights
    evaluation: SignedErrors | None  # if there were references

    def record(self) -> dict[str, Any]:
        return {**(plain(self.evaluation) or {}), "weights": self.weights, "best": self.best}

    def __str__(self) -> str:
        if self.evaluation is None:
            return f"{len(self.best):,} utterances"
        return "\n".join([str(self.evaluation), *self.evaluation.hot_word_lines()])


@dataclass(frozen=True, kw_only=True)
class Rescoring(Recognition):
    evaluation: Evaluation | None
    _rescorer: Rescorer = field(compare=False)
    _mbr: bool

    def ranking(self, utterance: str) -> list[ScoredHypothesis]:
        """One utterance's hypotheses, highest total first, with their terms and posteriors."""
        return self._rescorer.ranking(utterance, self.weights, mbr=self._mbr)


@with_keywords
def read_hypotheses(source: HypothesisSource, *, options: SourceOptions) -> SearchSpace:
    """Read a recogniser's output once, for several calls of `tune`, `rescore` and the like.

    `source` may list several files of lattices, emissions or sound. It may also list hypotheses,
    as dicts like the lines of our n-best format.
    """
    return Source(source, None, options).space()


@with_plugins
@with_keywords
def tune(
    hypotheses: HypothesisSource,
    ref: TranscriptSource,
    *,
    lm: Models = (),
    column_weights: Mapping[str, float] | None = None,
    deciding: Deciding,
    options: SourceOptions,
) -> Weights:
    """The weights and the calibration that fit a dev set; `column_weights` are held."""
    source = Source(hypotheses, ref, options, Request(deciding=deciding))
    return tuned(source, models_for(source, lm), column_weights)[-1]


@with_plugins
@with_keywords
def rescore(
    hypotheses: HypothesisSource,
    *,
    lm: Models = (),
    weights: Weights | StrPath | None = None,
    ref: TranscriptSource | None = None,
    times: bool = False,
    deciding: Deciding,
    options: SourceOptions,
) -> Rescoring:
    """Choose the hypothesis with the highest total or, with `mbr`, the fewest expected errors.

    With `recombine`, each list also offers the text that joins its hypotheses' best parts.
    With no weights, those that the input states are used, or else the first pass stands.
    """
    ((given := as_weights(weights)) or Weights()).check_models(len(as_models(lm)))
    source = Source(hypotheses, ref, options, Request(deciding=deciding, times=times))
    models = models_for(source, lm, given)
    space, references = source.open()
    if references is not None:
        check_first_pass(space, references)
    rescorer = space.deciding_with(models, deciding)
    result = rescored(space, references, rescorer, given, deciding, times=times)
    if result.evaluation and (result.evaluation.wer or 0) > (result.evaluation.first_pass_wer or 0):
        note("the WER rose; `asrlm explain`, with the same files and weights, looks for the cause")
    return result


def tuned(
    source: Source,
    models: Sequence[Scorer],
    held: Mapping[str, float] | None = None,
    *,
    calibrate: bool = True,
) -> tuple[SearchSpace, Transcripts, Rescorer, Weights]:
    """The weights, after all that is needed to try them on the same set with no more scoring."""
    space, references = source.open()
    assert references is not None
    check_first_pass(space, references)
    rescorer = space.deciding_with(models, source.request.deciding)
    weights = replace(rescorer.tune(references, held), lm_names=model_names(models))
    if calibrate:
        weights = rescorer.calibrated(references, weights, mbr=source.request.deciding.mbr)
    return space, references, rescorer, weights


def tuned_on_dev(dev: Source, models: Sequence[Scorer], *, calibrate: bool = True) -> Weights:
    """For a command that tunes on its way, and so tells the result in notes."""
    _, references, rescorer, weights = tuned(dev, models, calibrate=calibrate)
    chosen = rescorer.choose(weights, mbr=dev.request.deciding.mbr).transcripts
    note(f"on the dev set: {rescorer.scoring.errors(references, chosen)}")
    note(f"tuned to {weights_text(weights)}")
    return weights


def rescored(
    space: SearchSpace,
    references: Transcripts | None,
    rescorer: Rescorer,
    given: Weights | None,
    deciding: Deciding,
    *,
    times: bool = False,
) -> Rescoring:
    choices, weights = choose(space, rescorer, given, mbr=deciding.mbr)
    transcripts, count = choices.transcripts, SHORT_LIST if deciding.mbr else 1
    return Rescoring(
        best=best_of(choices),
        transcripts=transcripts,
        words=rescorer.words(transcripts, weights, count) if times else None,
        weights=weights,
        evaluation=None if references is None else _evaluate(transcripts, space, references),
        _rescorer=rescorer,
        _mbr=deciding.mbr,
    )


def best_of(choices: Choices) -> dict[str, Choice]:
    transcripts, scores = choices
    return dict(zip(transcripts, map(Choice, transcripts.texts, scores.tolist()), strict=True))


def _evaluate(transcripts: Transcripts, space: SearchSpace, references: Transcripts) -> Evaluation:
    name, before = baseline(space, references)
    after = space.scoring.signed_errors(references, transcripts, space.options.missing)
    first_pass = space.scoring.errors(references, before)
    oracle = space.scoring.errors(references, space.oracle(references))
    return Evaluation(
        **vars(after), first_pass_wer=first_pass.wer, oracle_wer=oracle.wer, first_pass_name=name
    )


def write_best(source: Source, lm: Models, weights: Weights | None, out: Path | None) -> None:
    """Write the transcripts that `rescore` chooses, all or none, to a file or to standard output.
    It holds one batch of n-best lists at a time."""
    models = [for_decoding(model) for model in models_for(source, lm, weights)]
    deciding = source.request.deciding

    def write(batches: Iterable[SearchSpace]) -> None:
        with tempfile.SpooledTemporaryFile(SPOOL_BYTES) as spool:
            for space in batches:
                rescorer = space.deciding_with(models, deciding)
                (chosen, _), _ = choose(space, rescorer, weights, mbr=deciding.mbr)
                with temporary_files(None):
                    spool.writelines(f"{line}\n".encode() for line in transcript_lines(chosen, out))
            spool.seek(0)
            with create(out) if out else nullcontext(sys.stdout.buffer) as stream:
                shutil.copyfileobj(spool, stream)

    # Other models may read what was said before, which can lie in any batch.
    if all(isinstance(model, BackoffModel) for model in models):
        with suppress(ScatteredError):
            return write(source.batches())
    return write([source.space()])
