"""Gathers the features of one utterance into the `Fusion` that kernels take."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import quote
from asrlm.core.notes import note
from asrlm.core.sentences.vocabulary import MARKERS, Vocabulary
from asrlm.search.fusion.folding import Folding
from asrlm.search.fusion.readers import Automaton
from asrlm.search.fusion.records import NO_WALK, Alphabet, Fusion, Walk
from asrlm.search.fusion.server import ServedModel, ServedReader, Server
from asrlm.search.fusion.spelling_tree import NEWLINE, keys_of
from asrlm.search.terms import TermWeights

SAMPLED_WORDS = 1000
MANY_WORDS = 0.25  # as a share of the vocabulary


class Alphabets(dict[Callable[[str], str], Alphabet]):
    """A network's labels, in each form in which some feature compares letters."""

    def __init__(self, labels: Sequence[bytes]) -> None:
        self._labels = labels
        self.folding = cache(partial(Folding.of, labels))  # for walks, which read across labels

    def __missing__(self, comparable: Callable[[str], str]) -> Alphabet:
        return self.setdefault(comparable, Alphabet.of(self._labels, comparable))

    def question_spelling(self, vocabulary: Vocabulary) -> None:
        """A model of raw text, with capitals and punctuation, would know few of the words."""
        if not any(b" " in label for label in self._labels):
            note("no label parts words, as `|` or a space does, so an utterance is one word")
        sample = vocabulary[len(MARKERS) :: 1 + len(vocabulary) // SAMPLED_WORDS]
        letters = {*self[vocabulary.comparable].keys.tolist(), NEWLINE}
        lost = [w for w in sample if not letters.issuperset(keys_of([w], vocabulary).tolist())]
        if len(lost) > MANY_WORDS * len(sample):
            note(
                f"the labels cannot spell {len(lost) / len(sample):.0%} of the model's words, such "
                f"as {quote(lost[len(lost) // 2])}; train it on text from `asrlm prepare`"
            )


class Fused(NamedTuple):
    """All that a search needs for one utterance."""

    utterance: str
    fusion: Fusion
    server: Server
    weights: TermWeights
    lm_weight: float  # the size of the largest, which says how far apart totals lie


class Fuser:
    def __init__(self, alphabets: Alphabets, weights: TermWeights) -> None:
        self.alphabets, self._weights = alphabets, weights
        self._served: dict[str, ServedModel | ServedReader] = {}
        self.walks: dict[str, Walk] = {}  # by term
        self.models: list[str] = []  # the walks that are language models
        self.word_bonus = 0.0
        self.gains: Floats = np.zeros(len(alphabets[str].offsets) - 1)

    def add_automaton(self, term: str, automaton: Automaton, weight: float) -> None:
        folding = self.alphabets.folding(automaton.vocabulary.comparable)
        self.walks[term] = automaton.walk._replace(folding=folding, weight=weight)

    def add_served(self, term: str, served: ServedModel | ServedReader, weight: float) -> None:
        self._served[term] = served
        self.walks[term] = NO_WALK._replace(
            folding=self.alphabets.folding(served.comparable),
            tree=served.tree,
            best=served.best,
            ngram=NO_WALK.ngram._replace(start=0),
            is_asked=True,
            weight=weight,
        )

    def adjust(self, term: str, **fields: Any) -> None:
        self.walks[term] = self.walks[term]._replace(**fields)

    def fused(self, utterance: str) -> Fused:
        """A walk whose weights are all 0 is left out, so that it cannot even sway the pruning."""
        walks = {
            term: walk
            for term, walk in sorted(self.walks.items(), key=lambda item: not len(item[1].promises))
            if walk.weight or walk.oov_penalty or walk.spelling_weight or len(walk.bonuses)
        }
        alphabet = self.alphabets[str]
        server = Server({i: self._served[t] for i, t in enumerate(walks) if t in self._served})
        at_least_one = tuple(walks.values()) or (NO_WALK,)
        fusion = Fusion(alphabet, at_least_one, self.word_bonus, server.answer, self.gains)
        lm_weight = max((abs(self.walks[model].weight) for model in self.models), default=0.0)
        return Fused(utterance, fusion, server, self._weights, lm_weight)
