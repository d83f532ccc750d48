"""Sound as a source: the network hears it once, and its output goes to the search that fits."""

import shutil
import weakref
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from asrlm.core.errors import AsrlmError
from asrlm.core.models.interfaces import Scorer
from asrlm.core.notes import note
from asrlm.core.options.hypotheses import SOUND, SourceOptions
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.formats.audio import Recording
from asrlm.formats.audio.recordings import find_recordings
from asrlm.formats.emissions import labels_beside, open_emissions, write_archive
from asrlm.formats.emissions.labels import write_labels
from asrlm.formats.files import check_folder
from asrlm.formats.files.pipes import scratch_folder
from asrlm.formats.listing import files_in
from asrlm.formats.transcripts import read_transcripts
from asrlm.recognisers import AcousticModel
from asrlm.recognisers.encoders import SUFFIX
from asrlm.recognisers.recognition import Hearing
from asrlm.recognisers.saved_set import FILE_NAME, SavedSet
from asrlm.recognisers.transducer import Transducer
from asrlm.recognisers.whisper import Whisper
from asrlm.search.ctc.space import check_weights
from asrlm.search.decoders.attention import AttentionSpace
from asrlm.search.decoders.space import DecoderSpace, Encoded
from asrlm.search.decoders.transducer import TransducerSpace
from asrlm.search.fusion.folding import is_punctuated
from asrlm.search.sources.kinds import Kind
from asrlm.search.sources.networks import beam_of, emission_space
from asrlm.search.space import SHORT_LIST, SearchSpace, cannot_recombine
from asrlm.text.languages import ENGLISH

DECODERS: dict[type, type[DecoderSpace]] = {Whisper: AttentionSpace, Transducer: TransducerSpace}
MOST_SCORES = 1 << 26  # that a decoder gives in one step: the beam times its tokens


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
        request, keep, decoder = self.request, self.request.save_emissions, self._decoder
        is_archive = keep is not None and keep.suffix.lower() == ".npz"
        if decoder is None and request.deciding.recombine:
            raise cannot_recombine()
        if decoder and is_archive:
            cause = "only a CTC network's output fits an .npz"
            raise AsrlmError(cause, path=keep, remedy="Name a folder.")
        if decoder and beam_of(self, 1) > (most := MOST_SCORES // self._model.config.vocab_size):
            cause = f"this network's beam and lists hold at most {most:,} hypotheses"
            raise AsrlmError(cause, remedy="Lower --beam or --nbest.")
        if decoder is AttentionSpace:
            self._decoder_space()  # which refuses a language that it does not know
        if keep and not is_archive:
            check_folder(keep)
            self._set.joined_to(keep)

    def check_weights(self, weights: Weights, models: Sequence[Scorer]) -> None:
        if self._decoder:
            self._decoder_space().with_models(models).weights_of(weights)
        else:
            check_weights(weights, models, self.options)

    def space(self) -> SearchSpace:
        """Files that are not to be kept last as long as the result."""
        keep, cache = self.request.save_emissions, self.request.cache
        hearing = Hearing(self._recordings, self.request.failures)
        archive = keep if keep and keep.suffix.lower() == ".npz" else None
        kept = keep if keep and not archive else cache and cache / self._set.name
        folder, network = kept or scratch_folder(), self._recogniser
        with self._set.saving_to(kept) if kept else nullcontext():
            if self._decoder is None:
                write_labels(labels_beside(folder), network.labels, network.name)
            files = hearing.into(folder, network)
        if archive:
            write_archive(archive, files)
            write_labels(labels_beside(archive), network.labels, network.name)
        output: Any = (
            Encoded(network, files, self._recordings)
            if self._decoder
            else open_emissions(list(files.values()), labels_beside(folder))
        )
        if not kept:
            weakref.finalize(output, shutil.rmtree, folder, ignore_errors=True)
        return self._decoder_space(output) if self._decoder else emission_space(output, self)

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

    @cached_property
    def _set(self) -> SavedSet:
        return SavedSet.of(self._recogniser.digest, self._recordings)

    @property
    def _decoder(self) -> type[DecoderSpace] | None:
        return DECODERS.get(self._model.architecture)

    def _decoder_space(self, encoded: Encoded | None = None) -> DecoderSpace:
        decoder, encoded = DECODERS[self._model.architecture], encoded or Encoded(self._recogniser)
        options = self.options
        if is_punctuated(encoded.network.spellings):
            options = replace(options, normalise=_steps_for_written_text(options))
        usual = max(decoder.default_beam, SHORT_LIST if self.request.deciding.given() else 1)
        return decoder(encoded, options, beam_of(self, usual))


class EncoderOutput(Sound):
    """A folder that `--save-emissions` filled, for a network whose decoder runs in the search."""

    @staticmethod
    def is_in(path: Path) -> bool:
        folder = path.parent if path.is_file() and path.suffix == SUFFIX else path
        return (folder / FILE_NAME).is_file() and bool(files_in(folder, [SUFFIX], nested=False))

    def files(self, path: Path) -> list[Path]:
        return [self._folder / FILE_NAME, *self._files.values()]

    def utterances(self) -> list[str]:
        return list(self._files)

    def check(self) -> None:
        path = self._folder
        if self.request.save_emissions:
            raise AsrlmError("the input is emissions already", remedy="Drop --save-emissions.")
        if not self._decoder or SavedSet.read(path).network != self._recogniser.digest:
            cause = "it holds the output of another network's encoder, or of another precision"
            raise AsrlmError(cause, path=path, remedy="Give the --acoustic-model that saved it.")
        super().check()

    def space(self) -> SearchSpace:
        return self._decoder_space(Encoded(self._recogniser, self._files))

    @property
    def _folder(self) -> Path:
        if len(self.paths) > 1 or not self.paths[0].is_dir():
            cause = "an encoder's saved output is read as a whole, and alone"
            raise AsrlmError(cause, path=self.paths[0], remedy="Give its folder, and nothing else.")
        return self.paths[0]

    @cached_property
    def _files(self) -> dict[str, Path]:
        return {unquote(file.stem): file for file in files_in(self._folder, [SUFFIX], nested=False)}


def _steps_for_written_text(options: SourceOptions) -> Sequence[str]:
    """The text stays as the network wrote it, so both sides are normalised to count errors."""
    if options.normalise or options.keep_punctuation:
        return options.normalise
    is_english = options.language == ENGLISH and not options.keep_case
    return ["whisper"] if is_english else ["hyphens", "punctuation"]
