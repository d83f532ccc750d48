"""Applies models to one lattice, each in the best way that its kind allows.

1. N-grams expand it exactly.
2. Other `LanguageModel`s expand its best part, keeping a few states at each node.
3. Any other `Scorer` scores its best distinct paths.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.hypotheses.nbest import OLD_LM
from asrlm.core.models.interfaces import (
    BackoffModel,
    LanguageModel,
    Scorer,
    for_decoding,
    score_sentences,
    start_states,
    unknown_words,
)
from asrlm.core.notes import note
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.options import ReadOptions
from asrlm.search.lattices.expansion import Beam
from asrlm.search.lattices.nbest import best_paths
from asrlm.search.lattices.ngram_expansion import NO_BEAM, expand_by_ngram
from asrlm.search.lattices.old_lm import OldLm
from asrlm.search.lattices.paths import prune
from asrlm.search.lattices.state_expansion import expand_by_states
from asrlm.search.lattices.terms import (
    OOVS,
    TermWeights,
    link_totals,
    model_columns,
    with_word_counts,
)

STATES_PER_NODE = 16
LINKS_FOR_STATES = 1000  # a larger lattice is pruned to this before a model goes word by word
DEFAULT_PATHS = 100


class Search:
    def __init__(
        self,
        models: Sequence[Scorer],
        first_pass: Transcripts,
        old_lm: OldLm | None,
        options: ReadOptions,
    ) -> None:
        self._models = dict(zip(model_columns(len(models)), map(for_decoding, models), strict=True))
        self._old_lm, self._rows = old_lm, first_pass.rows
        self._beam, self._paths = options.beam or np.inf, options.nbest or DEFAULT_PATHS
        self._contexts = Contexts.earlier_utterances(first_pass)
        self._ngrams: dict[str, BackoffModel] = {}
        self._stepwise: dict[str, tuple[LanguageModel[Any], dict[int, Hashable]]] = {}
        self._scorers: dict[str, Scorer] = {}
        for name, model in self._models.items():
            if isinstance(model, BackoffModel):
                self._ngrams[name] = model
                _ = model.links  # made now, and not by several threads
            elif isinstance(model, LanguageModel) and options.nbest is None:
                starts = start_states(model, self._contexts)
                self._stepwise[name] = model, {int(r): s for rows, s in starts for r in rows}
            else:
                self._scorers[name] = model
        self._note_limits()

    @property
    def is_compiled(self) -> bool:
        """If so, several threads may run it."""
        return not (self._stepwise or self._scorers)

    def run(self, lattice: Lattice, weights: TermWeights) -> Lattice:
        """A lattice with a column for each term, in the order of the weights."""
        row = self._rows[lattice.utterance]
        lattice = with_word_counts(lattice).with_columns({OOVS: self._count_oovs(lattice)})
        if self._old_lm:
            lattice = self._old_lm.subtracted_from(lattice)
        for name, ngram in self._ngrams.items():
            beam = NO_BEAM if self._beam == np.inf else self._beam_for(lattice, weights, name)
            lattice = expand_by_ngram(lattice, ngram, name, beam)
        for name, (model, starts) in self._stepwise.items():
            lattice = self._go_word_by_word(lattice, model, starts[row], weights, name)
        if self._scorers:
            lattice = self._score_paths(lattice, weights, row)
        return replace(lattice, columns={name: lattice.columns[name] for name in weights})

    def _count_oovs(self, lattice: Lattice) -> Floats:
        words = len(lattice.words) - 1
        each_word = Corpus(lattice.words[1:], np.arange(words), np.array([0, words]))
        counts = np.zeros(words + 1, np.float32)
        for model in self._models.values():
            counts[1:] += unknown_words(model, each_word)
        return counts[lattice.labels]

    def _beam_for(self, lattice: Lattice, weights: TermWeights, name: str) -> Beam:
        others = link_totals(lattice, {**weights, name: 0.0})
        return Beam(float(self._beam), others, weights[name])

    def _stand_in(self, lattice: Lattice) -> str | None:
        """An LM column that the lattice already has."""
        names = (name for name in (*self._models, OLD_LM) if name in lattice.columns)
        return next((name for name in names if np.ptp(lattice.columns[name].clip(-1e9)) > 0), None)

    def _estimated_totals(self, lattice: Lattice, weights: TermWeights) -> Floats:
        """The stand-in takes on the weights of the models that are still to come."""
        if name := self._stand_in(lattice):
            pending = sum(weights[other] for other in self._models if other not in lattice.columns)
            weights = {**weights, name: weights[name] + max(pending, 0)}
        return link_totals(lattice, weights)

    def _go_word_by_word(
        self,
        lattice: Lattice,
        model: LanguageModel[Any],
        start: Hashable,
        weights: TermWeights,
        name: str,
    ) -> Lattice:
        if lattice.links > LINKS_FOR_STATES and self._stand_in(lattice):
            totals = self._estimated_totals(lattice, weights)
            lattice = prune(lattice, totals, links=LINKS_FOR_STATES)
        elif lattice.links > LINKS_FOR_STATES:
            # With one state at each node, the model is its own stand-in, unless it forbids paths.
            beam = self._beam_for(lattice, weights, name)
            rough = expand_by_states(lattice, model, start, beam, 1)
            if np.isfinite(rough.scores).all():
                scouted = rough.of(lattice, name)
                lattice = prune(scouted, link_totals(scouted, weights), links=LINKS_FOR_STATES)
        beam = self._beam_for(lattice, weights, name)
        return expand_by_states(lattice, model, start, beam, STATES_PER_NODE).of(lattice, name)

    def _score_paths(self, lattice: Lattice, weights: TermWeights, row: int) -> Lattice:
        paths = best_paths(lattice, self._estimated_totals(lattice, weights), self._paths)
        if paths.size == self._paths and not self._stand_in(lattice):
            note("with no LM in the lattices, the paths to score are poor: add an n-gram as --lm")
        texts, contexts = paths.texts(), self._contexts.take(np.full(paths.size, row))
        columns = {name: np.zeros(len(paths.links)) for name in self._scorers}
        for name, scorer in self._scorers.items():
            columns[name][paths.offsets[:-1]] = score_sentences(scorer, texts, contexts)
        return paths.side_by_side().with_columns(columns)

    def _note_limits(self) -> None:
        limits = []
        if self._models and self._beam < np.inf:
            limits.append(f"a beam of {self._beam:g}")
        if self._stepwise:
            part = f"the best {LINKS_FOR_STATES:,} links"
            limits.append(f"{STATES_PER_NODE} states at each node of {part}")
        if self._scorers:
            limits.append(f"the {self._paths:,} best distinct paths")
        if limits:
            note(f"the search keeps {' and '.join(limits)}, so it may miss the best path")
