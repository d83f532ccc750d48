"""The forms in which a feature follows a text while a search is still making it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.models.interfaces import BackoffModel
from asrlm.core.models.ngram_tables import NgramTables
from asrlm.core.sentences.vocabulary import MARKERS, UNKNOWN_ID, Vocabulary
from asrlm.search.fusion.records import NO_WALK, Ngram, Walk
from asrlm.search.fusion.spelling_tree import best_below, spelling_tree


class Reader(Protocol):
    """Reads the UTF-8 of a text's words, with one space after each. The scores add up to the term.

    States are hashable, and equal states have equal futures.
    """

    @property
    def start(self) -> Any: ...

    def comparable(self, text: str) -> str:
        """The form in which it is given each letter: in one case, say."""

    def advance(self, state: Any, byte: int) -> tuple[float, Any]: ...

    def finish(self, state: Any) -> float: ...

    def look_ahead(self, state: Any) -> float:
        """What an unfinished word or phrase is expected to add. It only steers the pruning."""


class WordReader(NamedTuple):
    """The same, a word at a time."""

    start: Hashable
    advance: Callable[[Any, str], tuple[float, Hashable]]
    finish: Callable[[Any], float]

    def reading(self, words: Sequence[str], forms: Sequence[str]) -> "WordReader":
        """One that reads each of these words as its form, which may be any number of words."""
        form_of = dict(zip(words, forms, strict=True))

        def advance(state: Hashable, word: str) -> tuple[float, Hashable]:
            total = 0.0
            for part in form_of[word].split():
                score, state = self.advance(state, part)
                total += score
            return total, state

        return self._replace(advance=advance)


@dataclass(frozen=True, eq=False)
class Automaton:
    """Weighted arcs on words, and failure arcs, in the layout of a back-off n-gram. A state is one
    integer. `look_ahead` gives, for each node of the spelling tree, what its word may add."""

    vocabulary: Vocabulary
    tables: NgramTables
    links: Integers
    look_ahead: Callable[[], Floats]

    @staticmethod
    def of(model: BackoffModel) -> "Automaton":
        """A half-spelled word is expected to score as the likeliest unigram that it can become."""

        def look_ahead() -> Floats:
            return best_below(spelling_tree(model.vocabulary), _expected_scores(model))

        return Automaton(model.vocabulary, model.tables, model.links, look_ahead)

    @cached_property
    def walk(self) -> Walk:
        tree, ngram = spelling_tree(self.vocabulary), Ngram.of(self.tables, self.links)
        return NO_WALK._replace(tree=tree, best=self.look_ahead(), ngram=ngram)


def _expected_scores(model: BackoffModel) -> Floats:
    """Each word's unigram. Where that is zero, as all are in a maximum-likelihood bigram, the word
    may still follow some history, so its best n-gram stands in."""
    words, scores = model.tables.trie.words, model.tables.log_probabilities
    expected = scores[: len(model.vocabulary)].astype(np.float64)
    are_zero = np.isneginf(expected)
    if are_zero[len(MARKERS) :].any() or are_zero[UNKNOWN_ID]:
        rows = are_zero[words]
        np.maximum.at(expected, words[rows], scores[rows])
    return expected
