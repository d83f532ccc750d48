"""Sets the search up for one set of labels and one language model."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, offsets_of
from asrlm.core.compute.kernels import parallel_map
from asrlm.core.errors import quote
from asrlm.core.hypotheses.emissions import Emissions, Labels
from asrlm.core.hypotheses.nbest import ACOUSTIC, NBestLists
from asrlm.core.models.interfaces import BackoffModel, LanguageModel
from asrlm.core.models.ngram_tables import NgramTables, state_of
from asrlm.core.models.trie import ABSENT, Trie
from asrlm.core.notes import note
from asrlm.core.progress import progress
from asrlm.core.sentences.vocabulary import MARKERS, START_ID, Vocabulary
from asrlm.core.weights import Weights
from asrlm.search.ctc.beam import beam_search, trace
from asrlm.search.ctc.departures import DEPARTURES
from asrlm.search.ctc.paths import Speller, as_corpus
from asrlm.search.ctc.recording_cache import CACHE, RecordingCache
from asrlm.search.features.spelling import BYTE_NAMES, SPELLING, letter_model
from asrlm.search.fusion.server import ModelServer, shared_look_ahead
from asrlm.search.fusion.spelling_tree import NEWLINE, Alphabet, best_below, keys_of, spelling_tree
from asrlm.search.fusion.walks import Fusion, Ngram

DEFAULT_BEAM = 100
WIDENINGS = (1.0, 1.5, 2.0, 3.0)  # of the margin, until enough texts are found
SAMPLED_WORDS = 1000
MANY_WORDS = 0.25  # as a share of the vocabulary


def margin_of(beam: int, weight: float) -> float:
    """How far below the best a hypothesis may fall: 8 by default, and more with a wider beam or
    with an LM weight that makes totals lie further apart."""
    return max(8.0, 0.8 * math.sqrt(beam)) * max(1.0, abs(weight))


class Found(NamedTuple):
    """One utterance's texts, best first: the best path of each, ln P of all its paths, and how
    the best one departs from the greedy path."""

    paths: Integers
    acoustic: Floats
    departures: Integers


def greedy(frames: Floats) -> Found:
    """The likeliest label of each frame. The score is that of this one path."""
    path, score = frames.argmax(axis=1), frames.max(axis=1).sum(dtype=np.float64)
    return Found(path[None], score[None], np.zeros(1, np.int32))


class Decoder:
    """A back-off n-gram is read in place; any other model is asked through its interface."""

    def __init__(self, labels: Labels, model: LanguageModel[Any] | None, beam: int) -> None:
        self.model, self.beam, self.speller = model, beam, Speller(labels)
        vocabulary = Vocabulary(()) if model is None else model.vocabulary
        self._alphabet = Alphabet.of(labels, vocabulary.comparable)
        _question_spelling(vocabulary, self._alphabet)
        self._is_served = model is not None and not isinstance(model, BackoffModel)
        tree = spelling_tree(vocabulary)
        words = _ngram_of(model) if isinstance(model, BackoffModel) else _no_ngram()
        if model is not None and self._is_served:
            best, words = shared_look_ahead(model, tree), words._replace(start=0)
        else:
            unigrams = words.tables.log_probabilities[: len(vocabulary)]
            best = best_below(tree, unigrams.astype(np.float64))
        no_letters = _no_ngram(), np.zeros(0, np.int32)
        self._fusion = Fusion(tree, best, words, np.zeros(2), *no_letters, cache_scores=np.zeros(0))

    def inputs(
        self, emissions: Emissions, weights: Weights, cache: RecordingCache | None
    ) -> Iterator[tuple[Floats, Fusion]]:
        """What `search` takes, for each utterance."""
        fusion = self._weighted(weights)
        for utterance, frames in emissions.items():
            if cache is not None and (weight := weights.column_weights.get(CACHE)):
                scores = cache.word_scores(utterance)
                fusion = fusion._replace(cache_scores=scores, cache_weight=float(weight))
            yield frames, fusion

    def _weighted(self, weights: Weights) -> Fusion:
        fusion = self._fusion._replace(
            word_bonus=float(weights.word_bonus),
            departure_weight=float(weights.column_weights.get(DEPARTURES, 0)),
        )
        if self.model is None:
            return fusion
        if spelling_weight := weights.column_weights.get(SPELLING):
            letters = letter_model(self.model.vocabulary)
            fusion = fusion._replace(
                letters=_ngram_of(letters),
                letter_ids=letters.vocabulary.encode(BYTE_NAMES),
                spelling_weight=float(spelling_weight),
            )
        weight, penalty = float(weights.lm_weights[0]), float(weights.oov_penalty)
        return fusion._replace(weight=weight, oov_penalty=penalty)

    def search(self, frames: Floats, fusion: Fusion, count: int, least: int = 1) -> Found:
        """The best `count` texts, trying for at least `least`. If the model allows none, the
        greedy one stands."""
        for widening in WIDENINGS:
            beam, steps = self._run(frames, fusion, widening * margin_of(self.beam, fusion.weight))
            if not 0 < len(beam) < least:
                break
        if not len(beam) and self._is_served:  # a grammar's sentences may all sound unlikely
            beam, steps = self._run(frames, fusion, math.inf)
        if not len(beam):
            return greedy(frames)
        best = np.argsort(-(beam["acoustic"] + beam["language"]), kind="stable")[:count]
        paths = trace(steps, beam["step"][best], len(frames))
        return Found(paths, beam["acoustic"][best], beam["departures"][best])

    def lists(
        self,
        emissions: Emissions,
        weights: Weights,
        count: int,
        least: int = 1,
        cache: RecordingCache | None = None,
    ) -> NBestLists:
        def search(utterance: tuple[Floats, Fusion]) -> tuple[bytes, Floats, Integers]:
            found = self.search(*utterance, count, least)
            return self.speller.lines(found.paths), found.acoustic, found.departures

        results: Iterator[tuple[bytes, Floats, Integers]]
        inputs = self.inputs(emissions, weights, cache)
        results = (map if self._is_served else parallel_map)(search, inputs)
        lines, scores, departures = [], [], []
        with progress("Searching", len(emissions)) as advance:
            for texts, acoustic, departed in results:
                lines.append(texts)
                scores.append(acoustic)
                departures.append(departed)
                advance(1)
        return NBestLists(
            list(emissions),
            offsets_of(list(map(len, scores))),
            as_corpus(b"".join(lines)),
            {ACOUSTIC: np.concatenate(scores), DEPARTURES: np.concatenate(departures, dtype=float)},
            emissions.path,
        )

    def _run(self, frames: Floats, fusion: Fusion, margin: float) -> tuple[Any, Any]:
        if self.model is None or not self._is_served:
            return beam_search(frames, self._alphabet, fusion, None, self.beam, margin)
        server = ModelServer(self.model, fusion.tree)
        fusion = fusion._replace(answer=server.answer)
        result = beam_search(frames, self._alphabet, fusion, server.ask, self.beam, margin)
        server.check()
        return result


def _question_spelling(vocabulary: Vocabulary, alphabet: Alphabet) -> None:
    """A model of raw text, with capitals and punctuation, would silently know few of the words."""
    sample = vocabulary[len(MARKERS) :: 1 + len(vocabulary) // SAMPLED_WORDS]
    letters = {*alphabet.keys.tolist(), NEWLINE}
    lost = [w for w in sample if not letters.issuperset(keys_of([w], vocabulary).tolist())]
    if len(lost) > MANY_WORDS * len(sample):
        note(
            f"the labels cannot spell {len(lost) / len(sample):.0%} of the model's words, such as "
            f"{quote(lost[len(lost) // 2])}; train it on text from `asrlm prepare`"
        )


def _ngram_of(model: BackoffModel) -> Ngram:
    tables, links = _read_only(model.tables), _read_only(model.links)
    return Ngram(tables, links, state_of(tables, links, START_ID))


def _no_ngram() -> Ngram:
    """A unigram model that gives every word probability 1."""
    words = len(MARKERS)
    trie = Trie(np.array([0, words]), np.arange(words, dtype=np.int32), np.zeros(1, np.int32))
    tables = NgramTables(trie, np.zeros(words, np.float32), np.zeros(0, np.float32))
    return Ngram(_read_only(tables), _read_only(np.full(words, ABSENT, np.int32)), ABSENT)


def _read_only(value: Any) -> Any:
    """Numba compiles anew for arrays that can be written to, and a model's may be either kind."""
    if isinstance(value, tuple):
        return type(value)(*map(_read_only, value))
    view = np.asarray(value).view()
    view.flags.writeable = False
    return view
