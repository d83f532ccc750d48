"""Listed phrases as an automaton (Aho and Corasick, 1975), in the layout of a back-off n-gram.

An entry is the first words of a phrase, and backing off is its failure arc. Its score is the sum of
the factors of the phrases that end there.

So that a beam keeps a phrase that has begun, each of its bytes promises an equal share of its
factor. A promise is only a look-ahead: if the rest does not come, it is gone.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats, Integers, offsets_of, row_sums
from asrlm.core.models.ngram_tables import NgramTables
from asrlm.core.models.trie import ABSENT, Trie, suffix_links
from asrlm.core.sentences.hot_words import CLOSERS, OPENERS, PhraseList, comparable
from asrlm.core.sentences.vocabulary import MARKERS, UNKNOWN_ID, Vocabulary
from asrlm.search.fusion.readers import Automaton
from asrlm.search.fusion.records import NO_WALK, Alphabet, Ngram, Walk
from asrlm.search.fusion.spelling_tree import (
    KEY,
    NEWLINE,
    OUTSIDE,
    PARENT,
    SPACE,
    WORD,
    best_below,
    depths,
    grow,
    keys_of,
)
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

    def listed_ids(self, words: list[str]) -> Integers:
        """For words that are in the list's own form already."""
        return np.fromiter(map(self._ids.__getitem__, words), np.int64, len(words))


@dataclass(frozen=True, eq=False)
class PhraseAutomaton(Automaton):
    promises: Floats  # of the whole words so far, for each entry and lastly for ABSENT
    tree: Integers

    @cached_property
    def walk(self) -> Walk:
        ngram, best = Ngram.of(self.tables, self.links), self.look_ahead()
        return NO_WALK._replace(tree=self.tree, best=best, ngram=ngram, promises=self.promises)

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
    tokens = list(chain.from_iterable(listed.factors))  # all the phrases, end to end
    vocabulary, factors = _ListedWords(tokens), np.fromiter(listed.factors.values(), float)
    words, lengths = vocabulary.listed_ids(tokens), np.fromiter(map(len, listed.factors), int)
    offsets, is_last = offsets_of(lengths), np.zeros(len(words), np.bool_)
    is_last[offsets[1:] - 1] = True
    keys = keys_of(vocabulary, vocabulary)
    ends = np.flatnonzero(keys == NEWLINE)
    # A size counts the space after the word, but the last letter keeps the whole promise.
    sizes = (ends - np.concatenate(([-1], ends[:-1])))[words]
    rates = (factors / np.maximum(row_sums(sizes, offsets) - 1, 1)).repeat(lengths)
    trie, entries, shares = _beginnings(words, offsets, is_last, rates * sizes, len(vocabulary))
    failures = suffix_links(trie)

    completed, promises = np.zeros(len(trie.words), np.float32), np.zeros(len(trie.words) + 1)
    completed[entries[is_last]] = factors
    completed[: len(MARKERS)] = 0
    np.maximum.at(promises, entries[~is_last], shares[~is_last])
    for level in map(trie.level, range(2, trie.order + 1)):
        completed[level] += completed[failures[level]]
        promises[level] = np.maximum(promises[level], promises[failures[level]])

    tree = grow(keys[ends[len(MARKERS) - 1] + 1 :], len(MARKERS))

    def look_ahead() -> Floats:
        most = np.zeros(len(vocabulary))  # that a byte of each word promises
        np.maximum.at(most, words, rates)
        promised: Floats = np.maximum(best_below(tree, most), 0) * depths(tree)
        return promised

    tables = NgramTables(trie, completed, np.zeros(trie.level_starts[-2], np.float32))
    return PhraseAutomaton(vocabulary, tables, failures, look_ahead, promises, tree)


def _beginnings(
    words: Integers, offsets: Integers, is_last: Flags, shares: Floats, size: int
) -> tuple[Trie, Integers, Floats]:
    """The trie of phrases over `size` words. Then, for each word of each phrase, the entry that
    ends with it and the sum of the shares up to it."""
    arcs, starts = [ABSENT * size + np.arange(size)], [0, size]  # an arc is parent * size + word
    entries, sums, rows = words.copy(), shares.copy(), offsets[:-1]
    while len(rows := rows[~is_last[rows]] + 1):
        level, numbers = np.unique(entries[rows - 1] * size + words[rows], return_inverse=True)
        entries[rows] = starts[-1] + numbers
        sums[rows] += sums[rows - 1]
        arcs.append(level)
        starts.append(starts[-1] + len(level))
    parents, last_words = np.divmod(np.concatenate(arcs), size)
    children = parents.searchsorted(np.arange(starts[-2] + 1)).astype(np.int32)
    return Trie(np.array(starts), last_words.astype(np.int32), children), entries, sums
