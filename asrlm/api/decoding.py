"""From sound or emissions to words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from asrlm.api.rescoring import Choice, Models, as_models, open_models
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.notes import note
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.formats.emissions import labels_beside
from asrlm.formats.emissions.labels import LabelSource
from asrlm.formats.files import UTF8, check_folder, check_output
from asrlm.formats.options import ReadOptions
from asrlm.formats.sources import TranscriptSource
from asrlm.formats.weights import read_weights
from asrlm.metrics.wer import WordErrors, align_transcripts
from asrlm.models.names import in_order_of, model_names
from asrlm.recognisers.recognition import Recogniser
from asrlm.search.beams import check_size
from asrlm.search.ctc.space import check_weights
from asrlm.search.inputs import DecodeSource, Input, Settings, files_read

WHISPER_LIST = 10  # the fewest hypotheses that a language model is given to choose from
WHISPER_LIST_LIMIT = 100


@dataclass(frozen=True, kw_only=True, repr=False)
class Decoding:
    best: Mapping[str, Choice]
    transcripts: Transcripts
    lists: NBestLists  # best first, with the acoustic score and each model's apart
    words: Mapping[str, Sequence[TimedWord]] | None  # if times were asked for
    weights: Weights
    evaluation: WordErrors | None  # if there were references; a failure's words count as deleted
    failures: Mapping[str, str]  # the utterances that could not be read, and why

    def __repr__(self) -> str:
        return f"Decoding({self.evaluation or f'{len(self.best):,} utterances'})"


def decode(
    source: DecodeSource,
    *,
    acoustic_model: StrPath | None = None,
    labels: LabelSource | None = None,
    blank: str | int | None = None,
    frame_shift: float | None = None,
    lm: Models = (),
    weights: Weights | StrPath | None = None,
    dev: DecodeSource | None = None,
    dev_ref: TranscriptSource | None = None,
    ref: TranscriptSource | None = None,
    beam: int | None = None,
    nbest: int = 1,
    times: bool = False,
    keep_punctuation: bool = False,
    save_emissions: StrPath | None = None,
    missing: str = "error",
    encoding: str = UTF8,
) -> Decoding:
    """Decode sound files, or emissions in files or arrays. With no model, `beam=1` is greedy.

    The weights are given, or tuned on `dev`.
    """
    given = _given_weights(weights, len(as_models(lm)), dev is not None, dev_ref is not None)
    if beam is not None:
        check_size("beam", beam)
    check_size("nbest", nbest)
    keep = None if save_emissions is None else Path(save_emissions)
    with TemporaryDirectory(prefix="asrlm-") as scratch:
        settings = Settings(
            recogniser=Recogniser(acoustic_model),
            scratch=Path(scratch),
            beam=beam,
            nbest=nbest,
            list_size=max(nbest, WHISPER_LIST if as_models(lm) else 1),
            punctuated=keep_punctuation,
            labels=labels,
            blank=blank,
            frame_shift=frame_shift,
            encoding=encoding,
        )
        test = Input(source, ref, missing, settings)
        tuning = None if dev is None else Input(dev, dev_ref, missing, settings)
        _check_request(test, settings, keep, times, dev)
        _refuse_unused([test] if tuning is None else [test, tuning], settings, acoustic_model)
        models = in_order_of(given, open_models(lm, encoding))
        if tuning is None:
            check_weights(given, models, ReadOptions())
        chosen = given if tuning is None else _tune(tuning, models)

        space, words = test.space(keep), None
        if times:
            space.emissions.labels.seconds_per_frame()  # to refuse before the search
        search = space.with_models(models)
        scored = search.candidates(chosen, nbest)
        transcripts, scores = scored.choose(chosen)
        if times:
            words = search.timed_words(transcripts, chosen, nbest)

    evaluation = None
    if test.references is not None:
        evaluation = align_transcripts(
            test.references, transcripts, missing="deleted"
        ).word_errors()
    return Decoding(
        best=dict(zip(transcripts, map(Choice, transcripts.texts, scores.tolist()), strict=True)),
        transcripts=transcripts,
        lists=scored.best_first(chosen, nbest),
        words=words,
        weights=chosen,
        evaluation=evaluation,
        failures={utterance: str(error) for utterance, error in test.failures.items()},
    )


def _given_weights(
    weights: Weights | StrPath | None, models: int, has_dev: bool, has_dev_ref: bool
) -> Weights:
    if has_dev_ref and not has_dev:
        raise AsrlmError("there are dev references, but no dev set", remedy="Give it with --dev.")
    if has_dev and weights is not None:
        raise AsrlmError("weights are both given and to be tuned", remedy="Drop them or --dev.")
    if not isinstance(weights, Weights):
        weights = Weights() if weights is None else read_weights(weights)
    if not has_dev:
        try:
            weights.check_models(models)
        except AsrlmError as error:
            error.remedy = "Give one --lm-weight for each --lm, or tune them: --dev and --dev-ref."
            raise
    return weights


def _check_request(
    test: Input, settings: Settings, keep: Path | None, times: bool, dev: DecodeSource | None
) -> None:
    if keep is not None:
        if not test.is_sound:
            raise AsrlmError("the input is emissions already", remedy="Drop --save-emissions.")
        if keep.suffix.lower() == ".npy":
            raise AsrlmError("one array has no ids", path=keep, remedy="Name a folder or an .npz.")
        if keep.suffix.lower() == ".npz":
            read = files_read(dev, settings.labels, settings.encoding)
            for path in (keep, labels_beside(keep)):
                check_output(path, inputs=read, suffixes=[".npz", ".json"])
        else:
            check_folder(keep)
            if not settings.recogniser.is_whisper:
                test.check_folder(keep)
    if test.is_sound and settings.recogniser.is_whisper:
        if keep is not None or times:
            cause = "Whisper has no frames, so it gives no emissions and no word times"
            raise AsrlmError(cause, remedy="Use a CTC model for those, or --nbest for lists.")
        if max(settings.list_size, settings.beam or 0) > WHISPER_LIST_LIMIT:
            cause = f"Whisper's beam and lists hold at most {WHISPER_LIST_LIMIT} hypotheses"
            raise AsrlmError(cause, remedy="Lower --beam or --nbest.")


def _refuse_unused(inputs: Sequence[Input], settings: Settings, network: StrPath | None) -> None:
    of_emissions = (settings.labels, settings.blank, settings.frame_shift)
    if network is not None and not any(source.is_sound for source in inputs):
        cause = "the input is emissions, so no acoustic model would be run"
        raise AsrlmError(cause, remedy="Drop --acoustic-model, or give the sound.")
    if all(source.is_sound for source in inputs) and any(o is not None for o in of_emissions):
        cause = "the input is sound, and a network states its own labels, blank and frame shift"
        raise AsrlmError(cause, remedy="Drop --labels, --blank and --frame-shift.")


def _tune(dev: Input, models: Sequence[Scorer]) -> Weights:
    if dev.references is None:
        raise AsrlmError("the dev set has no references", remedy="Give them with --dev-ref.")
    rescorer = dev.space(whole=True).with_models(models)
    weights = replace(rescorer.tune(dev.references), lm_names=model_names(models))
    transcripts = rescorer.choose(weights).transcripts
    errors = align_transcripts(dev.references, transcripts, missing="deleted").word_errors()
    note(f"on the dev set: {errors}")
    return weights
