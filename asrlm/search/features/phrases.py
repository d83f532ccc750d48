"""A bonus for each listed phrase that a text completes, in any letter case. Phrases may overlap.

A phrase that has begun is given a share of its bonus in advance, so that a beam keeps it. If the
rest does not come, that promise is paid back.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from asrlm.core.compute.arrays import Floats, offsets_of, row_sums
from asrlm.core.models.ngram_tables import NgramTables, score_matches
from asrlm.core.models.trie import ABSENT, Trie, match_ngrams, suffix_links
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.markers import add_markers
from asrlm.core.sentences.vocabulary import Vocabulary
from asrlm.search.features.base import Feature
from asrlm.search.fusion.readers import Automaton
from asrlm.search.fusion.spelling_tree import best_below, depths, spelling_tree
from asrlm.search.terms import Term
from asrlm.text.case import fold, letters_in_any_case

DECIMALS = 4  # promises cancel only to the precision of the tables


class Phrases(Feature):
    def __init__(self, term: Term, factors: Mapping[str, float]) -> None:
        """Each phrase adds its factor to the term."""
        self.term = term
        self._factors = {" ".join(fold(text).split()): factor for text, factor in factors.items()}

    def score(self, texts: Corpus, utterances: Sequence[str]) -> Floats:
        vocabulary, tables = self._automaton.vocabulary, self._automaton.tables
        stream = add_markers(vocabulary.encode(texts.words), texts.ids, texts.offsets)
        scores, _ = score_matches(tables, match_ngrams(tables.trie, stream))
        return row_sums(scores, offsets_of(texts.lengths + 2)).round(DECIMALS) + 0.0

    def automaton(self, utterance: str) -> Automaton | None:
        return self._automaton

    @cached_property
    def _automaton(self) -> Automaton:
        return phrase_automaton(self._factors)


def phrase_automaton(factors: Mapping[str, float]) -> Automaton:
    """Aho and Corasick's automaton over words, laid out as a back-off n-gram. An entry is the
    beginning of a phrase, and backing off is its failure arc:

        arc(e) = completed(e) + promise(e) - promise(parent of e)
        backoff(e) = promise(failure of e) - promise(e)

    Along a whole text the promises cancel, and the factors of the completed phrases are left.
    """
    words = (word for text in factors for word in text.split())
    vocabulary = Vocabulary.of_any_case(words)
    phrases = {tuple(map(vocabulary.id, text.split())): f for text, f in factors.items()}
    shares: dict[tuple[int, ...], float] = {(word,): 0.0 for word in range(len(vocabulary))}
    rates = np.zeros(len(vocabulary))  # the most that a byte of each word promises
    for phrase, factor in phrases.items():
        sizes = [len(letters_in_any_case(vocabulary[word]).encode()) + 1 for word in phrase]
        for length, word in enumerate(phrase, 1):
            share = factor * sum(sizes[:length]) / sum(sizes) if length < len(phrase) else 0.0
            shares[phrase[:length]] = max(shares.get(phrase[:length], 0.0), share)
            rates[word] = max(rates[word], factor / sum(sizes))

    entries = sorted(shares, key=lambda beginning: (len(beginning), beginning))
    numbers = {beginning: entry for entry, beginning in enumerate(entries)}
    parents = np.array([numbers.get(beginning[:-1], ABSENT) for beginning in entries])
    levels = offsets_of(np.bincount(list(map(len, entries)))[1:])
    children = np.searchsorted(parents, np.arange(levels[-2] + 1)).astype(np.int32)
    trie = Trie(levels, np.array([beginning[-1] for beginning in entries], np.int32), children)
    failures = suffix_links(trie)

    # The last place stands for ABSENT, the empty beginning.
    completed = np.array([*(phrases.get(beginning, 0.0) for beginning in entries), 0.0])
    promises = np.array([*map(shares.__getitem__, entries), 0.0])
    for level in map(trie.level, range(2, trie.order + 1)):
        completed[level] += completed[failures[level]]
        promises[level] = np.maximum(promises[level], promises[failures[level]])
    arcs = (completed + promises)[:-1] - promises[parents]
    backoffs = (promises[failures] - promises[:-1])[: levels[-2]]
    tables = NgramTables(trie, arcs.astype(np.float32), backoffs.astype(np.float32))

    def look_ahead() -> Floats:
        tree = spelling_tree(vocabulary)
        return best_below(tree, rates) * depths(tree)

    return Automaton(vocabulary, tables, failures, look_ahead)
