"""Rescoring a recogniser's hypotheses, and tuning the weights for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from asrlm.core.errors import StrPath
from asrlm.core.models.interfaces import Scorer
from asrlm.core.notes import note
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.formats.files import UTF8
from asrlm.formats.options import ReadOptions
from asrlm.formats.sources import TranscriptSource
from asrlm.formats.weights import read_weights
from asrlm.metrics.wer import WordErrors, align_transcripts, percent
from asrlm.models.loading import ModelSource, open_model
from asrlm.models.names import in_order_of, model_names
from asrlm.search.first_pass import baseline, check_first_pass, choose
from asrlm.search.sources import HypothesisSource, Records, Source
from asrlm.search.space import FIRST_PASS, Rescorer, ScoredHypothesis, SearchSpace

Models = ModelSource | Sequence[ModelSource]


@dataclass(frozen=True)
class Choice:
    text: str
    score: float


@dataclass(frozen=True, kw_only=True)
class Evaluation(WordErrors):
    """The errors after rescoring, between what there was before and the best there could be."""

    first_pass_wer: float | None
    oracle_wer: float | None
    first_pass_name: str = FIRST_PASS

    def __str__(self) -> str:
        before = f"{self.first_pass_name} {percent(self.first_pass_wer)}"
        return f"{super().__str__()}; {before}, oracle {percent(self.oracle_wer)}"


@dataclass(frozen=True, kw_only=True, repr=False)
class Rescoring:
    best: Mapping[str, Choice]
    transcripts: Transcripts
    weights: Weights
    evaluation: Evaluation | None  # if there were references
    _rescorer: Rescorer = field(compare=False)
    _mbr: bool

    def ranking(self, utterance: str) -> list[ScoredHypothesis]:
        """One utterance's hypotheses, highest total first, with their terms and posteriors."""
        return self._rescorer.ranking(utterance, self.weights, mbr=self._mbr)

    def __repr__(self) -> str:
        return f"Rescoring({self.evaluation or f'{len(self.best):,} utterances'})"


def read_hypotheses(
    source: StrPath | Sequence[StrPath] | Records,
    *,
    format: str | None = None,
    encoding: str = UTF8,
    manifest: StrPath | None = None,
    labels: StrPath | None = None,
    blank: str | int | None = None,
    old_lm: StrPath | None = None,
    words: StrPath | None = None,
    first_pass: StrPath | None = None,
    skip_bad: bool = False,
    beam: float | None = None,
    nbest: int | None = None,
) -> SearchSpace:
    """Read a recogniser's output once, or with options, for `tune`, `rescore` and `compare`.

    `manifest` gives the ids of NeMo's lists, `labels` and `blank` name the columns of emissions,
    and `old_lm` is taken out of Kaldi's graph costs. The options from `words` on are for lattices,
    of which `source` may list several files. It may also list hypotheses, as dicts like the lines
    of our n-best format.
    """
    options = ReadOptions(
        format=format,
        encoding=encoding,
        manifest=optional_path(manifest),
        labels=optional_path(labels),
        blank=blank,
        words=optional_path(words),
        old_lm=optional_path(old_lm),
        first_pass=optional_path(first_pass),
        skip_bad=skip_bad,
        beam=beam,
        nbest=nbest,
    )
    return Source(source, options=options).space()


def optional_path(path: StrPath | None) -> Path | None:
    return None if path is None else Path(path)


def tune(
    hypotheses: HypothesisSource,
    ref: TranscriptSource,
    *,
    lm: Models = (),
    column_weights: Mapping[str, float] | None = None,
    missing: str = "error",
) -> Weights:
    """The weights and the scale of posteriors that fit a dev set; `column_weights` are held."""
    return tune_and_rescore(Source(hypotheses, ref, missing=missing), lm, column_weights).weights


def rescore(
    hypotheses: HypothesisSource,
    *,
    lm: Models = (),
    weights: Weights | StrPath | None = None,
    ref: TranscriptSource | None = None,
    mbr: bool = False,
    recombine: bool = False,
    missing: str = "error",
) -> Rescoring:
    """Choose the hypothesis with the highest total or, with `mbr`, the fewest expected errors.

    With `recombine`, each list also offers the text that joins its hypotheses' best parts.
    With no weights, those that the input states are used, or else the first pass stands.
    """
    if not isinstance(weights, Weights | None):
        weights = read_weights(weights)
    (weights or Weights()).check_models(len(as_models(lm)))
    space, references = Source(hypotheses, ref, missing=missing).open()
    if references is not None:
        check_first_pass(space, references)
    scored = space.with_models(in_order_of(weights, open_models(lm)))
    result = _choose(space, scored.recombining() if recombine else scored, weights, references, mbr)
    if result.evaluation and (result.evaluation.wer or 0) > (result.evaluation.first_pass_wer or 0):
        note("the WER rose; `asrlm explain`, with the same files and weights, looks for the cause")
    return result


def tune_and_rescore(
    source: Source, lm: Models, held: Mapping[str, float] | None = None
) -> Rescoring:
    """Tune, and see what the weights do on the same set, scoring its hypotheses only once."""
    space, references = source.open()
    assert references is not None
    check_first_pass(space, references)
    models = open_models(lm, source.options.encoding)
    rescorer = space.with_models(models)
    weights = replace(rescorer.tune(references, held), lm_names=model_names(models))
    return _choose(space, rescorer, weights, references, mbr=False)


def _choose(
    space: SearchSpace,
    rescorer: Rescorer,
    given: Weights | None,
    references: Transcripts | None,
    mbr: bool,
) -> Rescoring:
    (transcripts, scores), weights = choose(space, rescorer, given, mbr=mbr)
    return Rescoring(
        best=dict(zip(transcripts, map(Choice, transcripts.texts, scores.tolist()), strict=True)),
        transcripts=transcripts,
        weights=weights,
        evaluation=None if references is None else _evaluate(transcripts, space, references),
        _rescorer=rescorer,
        _mbr=mbr,
    )


def as_models(lm: Models) -> list[ModelSource]:
    return [*lm] if isinstance(lm, Sequence) and not isinstance(lm, str) else [lm]


def open_models(lm: Models, encoding: str = UTF8) -> list[Scorer]:
    return [open_model(source, encoding=encoding) for source in as_models(lm)]


def _evaluate(transcripts: Transcripts, space: SearchSpace, references: Transcripts) -> Evaluation:
    name, before = baseline(space, references)
    rescored, first_pass, oracle = (
        align_transcripts(references, chosen, missing="deleted").word_errors()
        for chosen in (transcripts, before, space.oracle(references))
    )
    return Evaluation(
        **vars(rescored),
        first_pass_wer=first_pass.wer,
        oracle_wer=oracle.wer,
        first_pass_name=name,
    )
