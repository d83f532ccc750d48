"""Applies features to one lattice, each in the best way that it offers.

1. Scores of single words are a column of the links.
2. Automata, such as n-grams, expand it exactly.
3. Other readers expand its best part, keeping a few states at each node.
4. Any other feature scores its best distinct paths.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.hypotheses.nbest import OLD_LM
from asrlm.core.notes import note
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.search.features.base import Feature
from asrlm.search.fusion.readers import WordReader
from asrlm.search.lattices.expansion import Beam, expand_by_states
from asrlm.search.lattices.nbest import best_paths
from asrlm.search.lattices.ngram_expansion import NO_BEAM, expand_by_ngram
from asrlm.search.lattices.old_lm import OldLm
from asrlm.search.lattices.paths import prune
from asrlm.search.space import LIST_SIZE
from asrlm.search.terms import Terms, TermWeights
from asrlm.search.totals import totals_of

STATES_PER_NODE = 16
LINKS_FOR_STATES = 1000  # a larger lattice is pruned to this before a feature reads word by word


class Search:
    def __init__(
        self,
        features: Sequence[Feature],
        utterance: str,
        old_lm: OldLm | None,
        options: SourceOptions,
    ) -> None:
        """The features are tried on one utterance, to see what they offer."""
        self._models, self._old_lm = Terms(feature.term for feature in features).models, old_lm
        self._beam, self._paths = options.beam or np.inf, options.nbest or LIST_SIZE
        self._by_word: list[Feature] = []
        self._compiled: list[Feature] = []
        self._stepwise: list[Feature] = []
        self._whole: list[Feature] = []
        for feature in features:
            if feature.word_scores([], utterance) is not None:
                self._by_word.append(feature)
            elif feature.automaton(utterance):
                self._compiled.append(feature)
            elif options.nbest is None and feature.word_reader(utterance):
                self._stepwise.append(feature)
            else:
                self._whole.append(feature)
        self._note_limits()

    @property
    def is_compiled(self) -> bool:
        """If so, several threads may run it."""
        return not (self._stepwise or self._whole)

    def run(self, lattice: Lattice, weights: TermWeights) -> Lattice:
        """A lattice with a column for each term, in the order of the weights."""
        for feature in self._by_word:
            scores = np.zeros(len(lattice.words), np.float32)
            scores[1:] = feature.word_scores(lattice.words[1:], lattice.utterance)
            lattice = lattice.with_columns({feature.term.name: scores[lattice.labels]})
        if self._old_lm:
            lattice = self._old_lm.subtracted_from(lattice)
        for feature in self._compiled:
            name, automaton = feature.term.name, feature.automaton(lattice.utterance)
            assert automaton is not None
            beam = NO_BEAM if self._beam == np.inf else self._beam_for(lattice, weights, name)
            words = lattice.words[1:]
            forms, openings = feature.read(words), feature.read_first(words)
            lattice = expand_by_ngram(lattice, automaton, name, beam, forms, openings)
        for feature in self._stepwise:
            reader = feature.word_reader(lattice.utterance)
            assert reader is not None
            reader = reader.reading(lattice.words[1:], feature.read(lattice.words[1:]))
            lattice = self._go_word_by_word(lattice, reader, weights, feature.term.name)
        if self._whole:
            lattice = self._score_paths(lattice, weights)
        return replace(lattice, columns={name: lattice.columns[name] for name in weights})

    def _beam_for(self, lattice: Lattice, weights: TermWeights, name: str) -> Beam:
        others = totals_of(lattice.columns, {**weights, name: 0.0})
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
        return totals_of(lattice.columns, weights)

    def _go_word_by_word(
        self, lattice: Lattice, reader: WordReader, weights: TermWeights, name: str
    ) -> Lattice:
        if lattice.links > LINKS_FOR_STATES and self._stand_in(lattice):
            totals = self._estimated_totals(lattice, weights)
            lattice = prune(lattice, totals, links=LINKS_FOR_STATES)
        elif lattice.links > LINKS_FOR_STATES:
            # With one state at each node, the model is its own stand-in, unless it forbids paths.
            rough = expand_by_states(lattice, reader, self._beam_for(lattice, weights, name), 1)
            if np.isfinite(rough.scores).all():
                scouted = rough.of(lattice, name)
                totals = totals_of(scouted.columns, weights)
                lattice = prune(scouted, totals, links=LINKS_FOR_STATES)
        beam = self._beam_for(lattice, weights, name)
        return expand_by_states(lattice, reader, beam, STATES_PER_NODE).of(lattice, name)

    def _score_paths(self, lattice: Lattice, weights: TermWeights) -> Lattice:
        paths = best_paths(lattice, self._estimated_totals(lattice, weights), self._paths)
        if paths.size == self._paths and not self._stand_in(lattice):
            note("with no LM in the lattices, the paths to score are poor: add an n-gram as --lm")
        texts, utterances = paths.texts(), [lattice.utterance] * paths.size
        columns = {feature.term.name: np.zeros(len(paths.links)) for feature in self._whole}
        for feature in self._whole:
            columns[feature.term.name][paths.offsets[:-1]] = feature.score(texts, utterances)
        return paths.side_by_side().with_columns(columns)

    def _note_limits(self) -> None:
        limits = []
        if (self._compiled or self._stepwise) and self._beam < np.inf:
            limits.append(f"a beam of {self._beam:g}")
        if self._stepwise:
            part = f"the best {LINKS_FOR_STATES:,} links"
            limits.append(f"{STATES_PER_NODE} states at each node of {part}")
        if self._whole:
            limits.append(f"the {self._paths:,} best distinct paths")
        if limits:
            note(f"the search keeps {' and '.join(limits)}, so it may miss the best path")
