"""The sources that come from a network: its emissions, and sound that it has yet to hear."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.emissions import Emissions
from asrlm.core.hypotheses.nbest import ACOUSTIC, Hypothesis, NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.notes import note
from asrlm.core.options.hypotheses import EMISSIONS, SOUND
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.formats.audio import Recording
from asrlm.formats.audio.recordings import find_recordings
from asrlm.formats.emissions import files_of, open_emissions
from asrlm.formats.files import check_folder
from asrlm.formats.transcripts import read_transcripts
from asrlm.recognisers import AcousticModel
from asrlm.recognisers.ctc import CtcNetwork
from asrlm.recognisers.recognition import Batch, emissions_of, set_aside
from asrlm.recognisers.saved_set import SavedSet
from asrlm.search.attention.beam import AttentionSearch
from asrlm.search.ctc.decoder import DEFAULT_BEAM
from asrlm.search.ctc.space import EmissionSpace, check_weights
from asrlm.search.lists.space import ListSpace
from asrlm.search.sources.kinds import Kind
from asrlm.search.space import NOT_FOR_SEARCHES, SearchSpace

WHISPER_LIST = 10  # the fewest hypotheses that there are to choose from
WHISPER_LIST_LIMIT = 100


class EmissionFiles(Kind):
    name = EMISSIONS

    def files(self, path: Path) -> list[Path]:
        return files_of(self.paths, self.options.labels) if path == self.paths[0] else []

    def utterances(self) -> list[str] | None:
        return list(self._emissions) if self.request.decodes else None

    def check(self) -> None:
        if self.request.save_emissions:
            raise AsrlmError("the input is emissions already", remedy="Drop --save-emissions.")

    def space(self) -> SearchSpace:
        emissions, failures = self._emissions, self.request.failures
        if failures is not None:
            for utterance in emissions:
                try:
                    emissions[utterance]
                except AsrlmError as error:
                    set_aside(utterance, error, failures)
            readers = {u: partial(emissions.__getitem__, u) for u in emissions if u not in failures}
            emissions = Emissions(readers, emissions.labels, emissions.path)
        return _emission_space(emissions, self)

    @cached_property
    def _emissions(self) -> Emissions:
        options = self.options
        return open_emissions(
            self.paths or self.given,
            options.labels,
            blank=options.blank,
            frame_shift=options.frame_shift,
            encoding=options.encoding,
        )


class Sound(Kind):
    name = SOUND

    def files(self, path: Path) -> list[Path]:
        """The paths are read as one set, so the first stands for all."""
        if path != self.paths[0]:
            return []
        beside = [path / name for path in self.paths for name in ("wav.scp", "segments")]
        lists = [path for path in (*self.paths, *beside) if path.exists() and not path.is_dir()]
        sound = sorted({recording.path for recording in self._recordings.values()})
        return list(dict.fromkeys([*lists, *self._reference_files(), *sound]))

    def utterances(self) -> list[str]:
        return list(self._recordings)

    def check(self) -> None:
        request, keep = self.request, self.request.save_emissions
        if not issubclass(self._model.architecture, CtcNetwork):
            if keep or request.times:
                cause = "Whisper has no frames, so it gives no emissions and no word times"
                raise AsrlmError(cause, remedy="Use a CTC model for those, or --nbest for lists.")
            if max(request.search.nbest or 1, request.search.beam or 1) > WHISPER_LIST_LIMIT:
                cause = f"Whisper's beam and lists hold at most {WHISPER_LIST_LIMIT} hypotheses"
                raise AsrlmError(cause, remedy="Lower --beam or --nbest.")
        elif request.deciding.recombine:
            raise AsrlmError("recombining is for n-best lists", remedy=NOT_FOR_SEARCHES)
        elif keep and keep.suffix.lower() != ".npz":
            check_folder(keep)
            SavedSet.of(self._recogniser.digest, self._recordings).joined_to(keep)

    def check_weights(self, weights: Weights, models: Sequence[Scorer]) -> None:
        check_weights(weights, models, self.options)

    def space(self) -> SearchSpace:
        """Each architecture's output goes to its own search."""
        request, batch = self.request, Batch(self._recordings, self.request.failures)
        if isinstance(recogniser := self._recogniser, CtcNetwork):
            return _emission_space(emissions_of(recogniser, batch, request.save_emissions), self)
        beam, nbest = request.search.beam, request.search.nbest or 1
        count = (
            max(nbest, WHISPER_LIST) if request.has_models or request.deciding.given() else nbest
        )
        search = AttentionSearch(
            recogniser, count, self.options.keep_punctuation, beam and max(beam, nbest)
        )
        hypotheses = (
            Hypothesis(utterance, text, {ACOUSTIC: score})
            for utterance, texts in batch.map(search.texts)
            for text, score in texts.items()
        )
        return ListSpace(NBestLists.of(hypotheses), self.options)

    def own_references(self) -> Transcripts | None:
        """Those of a LibriSpeech tree. They were not asked for, so where they do not pair with the
        recordings there is no WER, and no refusal."""
        if not (files := self._reference_files()):
            return None
        texts = {u: t for file in files for u, t in read_transcripts(file, format="text").items()}
        if lacking := [utterance for utterance in self._recordings if utterance not in texts]:
            note(f"there is no WER, since the *.trans.txt files have no line for {lacking[0]}")
            return None
        if (unheard := len(texts) - len(self._recordings)) and self.options.missing != "deleted":
            note(
                f"there is no WER, since {unheard:,} line(s) of the *.trans.txt files have no "
                "recording. Give --ref, or count their words as errors with --missing deleted."
            )
            return None
        return Transcripts.of(texts)

    def _reference_files(self) -> list[Path]:
        return [file for path in self.paths for file in sorted(path.rglob("[!.]*.trans.txt"))]

    @cached_property
    def _recordings(self) -> dict[str, Recording]:
        if self.given and not self.paths:
            remedy = "Give paths, a NumPy array, or a mapping from utterance id to array."
            raise AsrlmError("these are neither sound files nor emissions", remedy=remedy)
        _ = self._model  # a misspelt name is refused first
        return find_recordings(self.paths, self.options.encoding)

    @property
    def _model(self) -> AcousticModel:
        name = self.options.acoustic_model
        model: AcousticModel = self.request.networks.setdefault(name, AcousticModel(name))
        return model

    @property
    def _recogniser(self) -> Any:
        return self._model.recogniser


def _emission_space(emissions: Emissions, kind: Kind) -> SearchSpace:
    search = kind.request.search
    if kind.request.times:
        emissions.labels.seconds_per_frame()  # to refuse before the search
    return EmissionSpace(
        emissions, kind.options, max(search.beam or DEFAULT_BEAM, search.nbest or 1)
    )
