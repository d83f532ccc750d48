"""Listed phrases as an automaton (Aho and Corasick, 1975), in the layout of a back-off n-gram.

An entry is the first words of a phrase, and backing off is its failure arc. Its score is the sum of
the factors of the phrases that end there.

So that a beam keeps a phrase that has begun, each of its bytes promises an equal share of its
factor. A promise is only a look-ahead: if the rest does not come, it is gone.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from asrlm.core.compute.arrays import Floats, offsets_of, row_sums
from asrlm.core.models.ngram_tables import NgramTables
from asrlm.core.models.trie import ABSENT, Trie, suffix_links
from asrlm.core.sentences.hot_words import CLOSERS, OPENERS, PhraseList, comparable
from asrlm.core.sentences.vocabulary import MARKERS, UNKNOWN_ID, Vocabulary
from asrlm.search.fusion.readers import Automaton
from asrlm.search.fusion.spelling_tree import (
    KEY,
    NEWLINE,
    OUTSIDE,
    PARENT,
    SPACE,
    WORD,
    best_below,
    depths,
    keys_of,
    spelling_tree,
)
from asrlm.search.fusion.walks import Alphabet, Walk
from asrlm.text.case import letters_in_any_case
from asrlm.text.error_units import has_unspaced

_NO_MARKS = str.maketrans("", "", OPENERS + CLOSERS)


def as_letters(text: str) -> str:
    """A label cannot tell whether its punctuation ends a word, so a beam passes over all of it."""
    return letters_in_any_case(text).translate(_NO_MARKS)


def as_spaced_letters(letter: str) -> str:
    return f" {as_letters(letter)} " if has_unspaced(letter) else as_letters(letter)


class _ListedWords(Vocabulary):
    comparable = staticmethod(as_letters)

    def id(self, word: str) -> int:
        return self._ids.get(comparable(word), UNKNOWN_ID)


@dataclass(frozen=True, eq=False)
class PhraseAutomaton(Automaton):
    promises: Floats  # of the whole words so far, for each entry and lastly for ABSENT

    @cached_property
    def walk(self) -> Walk:
        return super().walk._replace(promises=self.promises)

    def gains(self, alphabet: Alphabet) -> Floats:
        """The most that each label can add to the term and its promise."""
        by_byte, most = self._gains
        return np.minimum(row_sums(by_byte[alphabet.keys], alphabet.offsets), most)

    @cached_property
    def _gains(self) -> tuple[Floats, float]:
        """That of each byte, and that of any one word."""
        tree, best, trie = self.walk.tree, self.walk.best, self.tables.trie
        by_byte, inner = np.zeros(256), slice(OUTSIDE + 1, None)
        np.maximum.at(by_byte, tree[inner, KEY], best[inner] - best[tree[inner, PARENT]])
        parents = np.searchsorted(trie.children, np.arange(len(trie.words)), "right") - 1
        arcs = self.tables.log_probabilities + self.promises[:-1] - self.promises[parents]
        spelled = np.zeros(len(self.vocabulary))
        spelled[tree[:, WORD]] = best
        by_byte[SPACE] = np.max(arcs - spelled[trie.words], initial=0)
        return by_byte, max(arcs.max(), best.max()) + by_byte[SPACE]


@lru_cache(8)
def phrase_automaton(listed: PhraseList) -> PhraseAutomaton:
    vocabulary = _ListedWords(word for words in listed.factors for word in words)
    ids = dict(zip(vocabulary, range(len(vocabulary)), strict=True))
    phrases = {tuple(map(ids.__getitem__, words)): f for words, f in listed.factors.items()}
    sizes = np.diff(np.flatnonzero(keys_of(vocabulary, vocabulary) == NEWLINE), prepend=-1).tolist()
    shares: dict[tuple[int, ...], float] = {(word,): 0.0 for word in range(len(vocabulary))}
    rates = [0.0] * len(vocabulary)  # the most that a byte of each word promises
    for phrase, factor in phrases.items():
        # A size counts the space after the word, but the last letter keeps the whole promise.
        rate, promise = factor / max(sum(map(sizes.__getitem__, phrase)) - 1, 1), 0.0
        for length, word in enumerate(phrase, 1):
            promise = promise + rate * sizes[word] if length < len(phrase) else 0.0
            shares[phrase[:length]] = max(shares.get(phrase[:length], 0.0), promise)
            rates[word] = max(rates[word], rate)

    entries = sorted(shares, key=lambda beginning: (len(beginning), beginning))
    numbers = {beginning: entry for entry, beginning in enumerate(entries)}
    parents = np.array([numbers.get(beginning[:-1], ABSENT) for beginning in entries])
    levels = offsets_of(np.bincount(list(map(len, entries)))[1:])
    children = np.searchsorted(parents, np.arange(levels[-2] + 1)).astype(np.int32)
    trie = Trie(levels, np.array([beginning[-1] for beginning in entries], np.int32), children)
    failures = suffix_links(trie)

    completed = np.array([phrases.get(beginning, 0.0) for beginning in entries], np.float32)
    completed[: len(MARKERS)] = 0
    promises = np.array([*map(shares.__getitem__, entries), 0.0])
    for level in map(trie.level, range(2, trie.order + 1)):
        completed[level] += completed[failures[level]]
        promises[level] = np.maximum(promises[level], promises[failures[level]])

    def look_ahead() -> Floats:
        tree = spelling_tree(vocabulary)
        promised: Floats = best_below(tree, np.array(rates)).clip(0) * depths(tree)
        return promised

    tables = NgramTables(trie, completed, np.zeros(levels[-2], np.float32))
    return PhraseAutomaton(vocabulary, tables, failures, look_ahead, promises)
