"""Emissions as a search space: the first pass is greedy, and each set of weights is a new search.

The first model runs inside the search, if it goes word by word. All models then score the texts
that were found, so totals come from the combiner, as those of any n-best list do.
"""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np

from asrlm.core.compute.arrays import offsets_of, owners, ranges
from asrlm.core.errors import AsrlmError
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.hypotheses.emissions import Emissions
from asrlm.core.hypotheses.nbest import OLD_LM, NBestLists
from asrlm.core.models.interfaces import LanguageModel, Scorer, for_decoding
from asrlm.core.notes import note
from asrlm.core.progress import progress
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.search.ctc.decoder import DEFAULT_BEAM, Decoder, greedy
from asrlm.search.ctc.departures import DEPARTURES
from asrlm.search.ctc.paths import Speller, as_corpus
from asrlm.search.ctc.recording_cache import CACHE, RecordingCache, shares_recordings
from asrlm.search.ctc.tuning import COLUMNS, FACTORS, acoustic_scale, pooled, tune_search
from asrlm.search.features.spelling import SPELLING, spelling_scores
from asrlm.search.lists.space import ListSpace, ScoredLists
from asrlm.search.space import Choices, ScoredHypothesis
from asrlm.search.tuning import FEW_UTTERANCES

LIST_SIZE = 100  # for tuning, for models outside the search, and for the oracle
SHORT_LIST = 10  # for minimum Bayes risk, and for a look at one utterance
FIRST_WEIGHT = 0.5
ENOUGH_WORDS = 1000  # in a vocabulary, to learn from it how words are spelled
TUNING_ROUNDS = 3
WIDEST_BEAM = 1_000_000


def check_size(name: str, size: int) -> None:
    if not (isinstance(size, int) and 1 <= size <= WIDEST_BEAM):
        raise AsrlmError(f"{name} is {size}", remedy=f"Give a count from 1 to {WIDEST_BEAM:,}.")


@dataclass(frozen=True, eq=False)
class EmissionSpace:
    emissions: Emissions
    beam: int = DEFAULT_BEAM
    first_pass_name: ClassVar[str] = "greedy"

    def first_pass(self) -> Transcripts:
        return self._greedy

    def oracle(self, references: Transcripts) -> Transcripts:
        """Emissions can spell anything, so this is the best that rescoring could do: the oracle of
        the lists that the search finds with no model."""
        return ListSpace(self.shortlists(LIST_SIZE, [], Weights())).oracle(references)

    def shortlists(self, size: int, models: Sequence[Scorer], weights: Weights) -> NBestLists:
        """The lists that `decode --nbest` would write."""
        check_size("the list size", size)
        space = replace(self, beam=max(self.beam, size))
        return best_first(space.with_models(models).search(weights, size), weights, size)

    def with_models(self, models: Sequence[Scorer]) -> "FusedSearch":
        return FusedSearch(self, [for_decoding(model) for model in models])

    @cached_property
    def decoder(self) -> Decoder:
        return Decoder(self.emissions.labels, None, self.beam)

    @cached_property
    def _greedy(self) -> Transcripts:
        speller = Speller(self.emissions.labels)
        lines = b"".join(speller.lines(greedy(frames).paths) for frames in self.emissions.values())
        return Transcripts(list(self.emissions), as_corpus(lines), self.emissions.path)


class FusedSearch:
    def __init__(self, space: EmissionSpace, models: Sequence[Scorer]) -> None:
        self._space, self._models, self._fused = space, models, None
        self._model: LanguageModel[Any] | None = None  # the one inside the search
        labels = space.emissions.labels
        if models and isinstance(models[0], LanguageModel):
            self._fused = Decoder(labels, models[0], space.beam)
            self._model = models[0]
        self._rescores = len(models) > (self._fused is not None)
        if self._rescores:
            note(
                "only a first model that goes word by word runs inside the search; "
                f"any other rescores the {LIST_SIZE} best texts"
            )
        if models and not any(b" " in spelling for spelling in labels.spellings):
            note("no label parts words, as `|` or a space does, so an utterance is one word")

    def decoder(self, weights: Weights) -> Decoder:
        """A model that has no say is left out, so that it cannot even sway the pruning."""
        weights.check_models(len(self._models))
        factors = map(weights.column_weights.get, FACTORS)
        says = [*weights.lm_weights[:1], weights.oov_penalty, *factors]
        return self._fused if self._fused is not None and any(says) else self._space.decoder

    def search(self, weights: Weights, least: int = 1) -> ScoredLists:
        """Lists of at least this many texts, where the emissions leave that many in doubt."""
        count = max(least, LIST_SIZE if self._rescores else 1)
        return self._score(self._lists(weights, count, least), weights)

    def tune(self, references: Transcripts, held: Mapping[str, float] | None = None) -> Weights:
        """Search, tune on all the texts found so far, and search again with the new weights."""
        off, held = Weights(lm_weights=(0.0,) * len(self._models)), held or {}
        weights = Weights(
            lm_weights=(FIRST_WEIGHT,) * len(self._models),
            column_weights=self._first_column_weights()
            | {name: weight for name, weight in held.items() if name in COLUMNS},
        )
        found = [self._lists(off, LIST_SIZE)]
        for _ in range(1 if self._fused is None else TUNING_ROUNDS):
            found.append(self._lists(weights, LIST_SIZE))
            weights = tune_search(self._score(pooled(found), weights), references, held)
        # Lists cannot show all the harm that a model with zeros does inside the search.
        with_model, without = self.errors_under(references, [weights, off])
        if with_model <= without:
            return weights
        return replace(off, posterior_scale=acoustic_scale(found[0], references))

    def only(self, utterances: Sequence[str]) -> "FusedSearch":
        whole, part = self._space.emissions, copy.copy(self)
        readers = {utterance: partial(whole.__getitem__, utterance) for utterance in utterances}
        part._space = replace(self._space, emissions=Emissions(readers, whole.labels, whole.path))
        vars(part).pop("_cache", None)
        return part

    def choose(self, weights: Weights, *, mbr: bool = False) -> Choices:
        return self.search(weights, SHORT_LIST if mbr else 1).choose(weights, mbr=mbr)

    def errors_under(self, references: Transcripts, trials: Sequence[Weights]) -> list[int]:
        return [self.search(w).errors_under(references, [w])[0] for w in trials]

    def ranking(
        self, utterance: str, weights: Weights, *, mbr: bool = False
    ) -> list[ScoredHypothesis]:
        return self.search(weights, SHORT_LIST).ranking(utterance, weights, mbr=mbr)

    def timed_words(
        self, chosen: Transcripts, weights: Weights, least: int
    ) -> dict[str, list[TimedWord]]:
        """Paths take much room, so they are not kept: the search finds each text's again."""
        decoder, emissions, words = self.decoder(weights), self._space.emissions, {}
        inputs = decoder.inputs(emissions, weights, self._cache_under(weights))
        with progress("Timing words", len(emissions)) as advance:
            for utterance, (frames, fusion) in zip(emissions, inputs, strict=True):
                paths = decoder.search(frames, fusion, decoder.beam, least).paths
                texts = (as_corpus(decoder.speller.lines(path[None]))[0] for path in paths)
                path = next(p for p, t in zip(paths, texts, strict=True) if t == chosen[utterance])
                words[utterance] = list(decoder.speller.words(path, frames))
                advance(1)
        return words

    def _first_column_weights(self) -> dict[str, float]:
        """For the columns that this model and this dev set can tell something about."""
        weights: dict[str, float] = {}
        if self._model is None:
            return weights
        if len(self._model.vocabulary) >= ENOUGH_WORDS:
            weights[SPELLING] = FIRST_WEIGHT
            if shares_recordings(self._space.first_pass()):
                weights[CACHE] = FIRST_WEIGHT
        if len(self._space.emissions) >= FEW_UTTERANCES:
            weights[DEPARTURES] = 0.0
        return weights

    @cached_property
    def _cache(self) -> RecordingCache | None:
        first_pass = self._space.first_pass()
        return None if self._model is None else RecordingCache(first_pass, self._model)

    def _cache_under(self, weights: Weights) -> RecordingCache | None:
        """It costs a greedy pass, so it is made only for weights that name it."""
        return self._cache if CACHE in weights.column_weights else None

    def _lists(self, weights: Weights, count: int, least: int = 1) -> NBestLists:
        emissions, cache = self._space.emissions, self._cache_under(weights)
        return self.decoder(weights).lists(emissions, weights, count, least, cache)

    def _score(self, lists: NBestLists, weights: Weights) -> ScoredLists:
        columns = dict(lists.columns)
        if DEPARTURES not in weights.column_weights:
            del columns[DEPARTURES]
        if self._model is not None and SPELLING in weights.column_weights:
            columns[SPELLING] = spelling_scores(lists.texts, self._model.vocabulary)
        if (cache := self._cache_under(weights)) is not None:
            columns[CACHE] = cache.scores(lists)
        return ListSpace(replace(lists, columns=columns)).with_models(self._models)


def best_first(scored: ScoredLists, weights: Weights, count: int) -> NBestLists:
    """The models' scores become the columns `old_lm`, `old_lm2` and so on."""
    lists = scored.lists
    sizes = np.minimum(np.diff(lists.offsets), count)
    order = np.lexsort((-scored.totals(weights), owners(lists.offsets)))
    rows = order[ranges(lists.offsets[:-1], sizes)]
    models = [f"{OLD_LM}{k + 1 if k else ''}" for k in range(len(weights.lm_weights))]
    columns = dict(zip([*lists.columns, *models], scored.terms[:, rows], strict=False))
    return NBestLists(
        lists.utterances, offsets_of(sizes), lists.texts.take(rows), columns, lists.path
    )
