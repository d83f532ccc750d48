"""CTC emissions as a search space. The first pass is greedy."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, offsets_of
from asrlm.core.compute.kernels import parallel_map
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.hypotheses.emissions import Emissions, Labels
from asrlm.core.hypotheses.nbest import ACOUSTIC, NBestLists
from asrlm.core.models.interfaces import LanguageModel, Scorer
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.core.progress import progress
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.search.beams import BeamSpace
from asrlm.search.ctc.decoder import DEFAULT_BEAM, best_texts, greedy
from asrlm.search.ctc.departures import DEPARTURES
from asrlm.search.ctc.paths import Speller, as_corpus
from asrlm.search.ctc.recording_cache import RecordingCache
from asrlm.search.features.base import Feature
from asrlm.search.fusion.fuser import Alphabets, Fused
from asrlm.search.terms import Term
from asrlm.search.tuning import FEW_UTTERANCES


class EmissionSpace(BeamSpace):
    def __init__(
        self, emissions: Emissions, options: SourceOptions | None = None, beam: int = DEFAULT_BEAM
    ) -> None:
        self.emissions, self.options, self.beam = emissions, options or SourceOptions(), beam
        self.utterances, self.alphabets = list(emissions), Alphabets(emissions.labels.spellings)
        self._speller = Speller(emissions.labels)

    def __repr__(self) -> str:
        return f"EmissionSpace({self.emissions})"

    def first_pass(self) -> Transcripts:
        return self._greedy

    def path_terms(self, has_model: bool) -> list[Term]:
        is_tuned = has_model and len(self.utterances) >= FEW_UTTERANCES
        return [Term(DEPARTURES, default=None, start=0.0 if is_tuned else None)]

    def factors(self, term: str, model: LanguageModel[Any]) -> list[Feature]:
        return [*super().factors(term, model), RecordingCache(term, model, self)]

    def search(self, fusions: Iterable[Fused], count: int, least: int) -> NBestLists:
        def search(job: tuple[Floats, Fused]) -> tuple[bytes, Floats, Integers]:
            found = best_texts(*job, self.beam, count, least, advance)
            return self._speller.lines(found.paths), found.acoustic, found.departures

        jobs = ((self.emissions[fused.utterance], fused) for fused in fusions)
        _, first = job = next(jobs)
        each: Any = parallel_map if first.server.ask is None else map  # users' code gets one thread
        with progress("Searching", len(self.utterances)) as advance:
            lines, scores, departures = zip(*each(search, chain([job], jobs)), strict=True)
        return NBestLists(
            self.utterances,
            offsets_of(list(map(len, scores))),
            as_corpus(b"".join(lines)),
            {ACOUSTIC: np.concatenate(scores), DEPARTURES: np.concatenate(departures, dtype=float)},
            self.emissions.path,
        )

    def timed_words(
        self, fusions: Iterable[Fused], chosen: Transcripts, least: int
    ) -> dict[str, list[TimedWord]]:
        """Paths take much room, so they are not kept: the search finds each text's again."""
        words = {}
        with progress("Timing words", len(self.utterances)) as advance:
            for fused in fusions:
                frames, text = self.emissions[fused.utterance], chosen[fused.utterance]
                paths = best_texts(frames, fused, self.beam, self.beam, least, advance).paths
                path = next(p for p in paths if as_corpus(self._speller.lines(p[None]))[0] == text)
                words[fused.utterance] = list(self._speller.words(path, frames))
        return words

    @cached_property
    def _greedy(self) -> Transcripts:
        paths = (greedy(frames).paths for frames in self.emissions.values())
        texts = as_corpus(b"".join(map(self._speller.lines, paths)))
        return Transcripts(list(self.emissions), texts, self.emissions.path)


def check_weights(weights: Weights, models: Sequence[Scorer], options: SourceOptions) -> None:
    """Refuses those that no search of emissions could use, before a network has made any."""
    nothing = Emissions({}, Labels(names=("",), blank=0))
    EmissionSpace(nothing, options).with_models(models).weights_of(weights)
