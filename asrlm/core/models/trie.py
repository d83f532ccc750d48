"""A set of n-grams as a trie in flat arrays, and how to find one in it.

Entries lie order by order, each order sorted by (entry of the context, word). So the n-grams that
extend one context are neighbours, and entry w is the unigram of word w.
"""

from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Integers, slices
from asrlm.core.compute.kernels import kernel, parallel_map, step_kernel
from asrlm.core.compute.sorting import stable_order
from asrlm.core.compute.workspace import IN_MEMORY, Workspace
from asrlm.core.sentences.vocabulary import START_ID

ABSENT = -1  # no such entry; as a context, the empty one
LANES = 256


class Trie(NamedTuple):
    level_starts: Integers  # the n-grams are the entries level_starts[n - 1]:level_starts[n]
    words: Integers  # each entry's last word
    children: Integers  # below the top order, children[e]:children[e + 1] extend entry e

    @property
    def order(self) -> int:
        return len(self.level_starts) - 1

    def level(self, order: int) -> slice:
        return slice(int(self.level_starts[order - 1]), int(self.level_starts[order]))

    def parents(self, entries: slice) -> Integers:
        """The contexts of a run of entries above the unigrams."""
        ends = np.array([entries.start, entries.stop - 1], self.children.dtype)
        first, last = np.searchsorted(self.children, ends, "right") - 1
        bounds = self.children[first : last + 2].clip(entries.start, entries.stop)
        return np.repeat(np.arange(first, last + 1, dtype=np.int32), np.diff(bounds))

    def spell(self, entries: slice, order: int) -> Integers:
        """The word ids of a run of entries of one order, an n-gram to a row."""
        rows = np.empty((entries.stop - entries.start, order), np.int32)
        current: Integers = np.arange(entries.start, entries.stop)
        for column in reversed(range(order)):
            rows[:, column] = self.words[current]
            if column:
                run = slice(int(current[0]), int(current[-1]) + 1)
                current = self.parents(run)[current - run.start]
        return rows


@step_kernel
def find_child(trie: Trie, context: int, word: int) -> int:
    """The entry that extends `context` by `word`, or ABSENT."""
    low, end = trie.children[context], trie.children[context + 1]
    high = end
    while low < high:
        middle = (np.int64(low) + high) >> 1
        if trie.words[middle] < word:
            low = middle + 1
        else:
            high = middle
    return low if low < end and trie.words[low] == word else ABSENT


@kernel
def find_children(trie: Trie, contexts: Integers, words: Integers) -> Integers:
    """`find_child` for many pairs; an ABSENT context gives ABSENT.

    A binary search mostly waits for memory, so many advance in step and wait together.
    """
    children, listed = trie.children, trie.words
    found = np.full(len(contexts), ABSENT, np.int32)
    # Unsigned indices spare Numba its test for negative ones.
    pairs, active = np.empty(LANES, np.uint32), np.empty(LANES, np.uint32)
    lows, sizes = np.empty(LANES, np.uint32), np.empty(LANES, np.uint32)
    targets = np.empty(LANES, np.int32)
    for first in range(0, len(contexts), LANES):
        lanes = searching = np.uint64(0)
        for pair in range(first, min(first + LANES, len(contexts))):
            pairs[lanes] = pair
            lanes += np.uint64(contexts[pair] != ABSENT)
        for lane in range(lanes):
            context, targets[lane] = contexts[pairs[lane]], words[pairs[lane]]
            lows[lane], sizes[lane] = children[context], children[context + 1] - children[context]
        for lane in range(lanes):
            active[searching] = lane
            searching += np.uint64(sizes[lane] > 1)
        while searching:
            still_searching = np.uint64(0)
            for place in range(searching):
                lane = active[place]
                half = sizes[lane] >> 1
                # All ones if the probe is not past the target: a branch here would be a coin toss.
                onward = (np.int64(listed[np.uint64(lows[lane] + half)]) - targets[lane] - 1) >> 63
                lows[lane] += half & onward
                sizes[lane] -= half
                active[still_searching] = lane
                still_searching += np.uint64(sizes[lane] > 1)
            searching = still_searching
        for lane in range(lanes):
            hit = (listed[min(lows[lane], len(listed) - 1)] == targets[lane]) & (sizes[lane] > 0)
            found[pairs[lane]] = np.int64(lows[lane]) | (np.int64(hit) - 1)  # or ABSENT
    return found


def match_ngrams(trie: Trie, stream: Integers) -> Integers:
    """Row n - 1 has the entry of the n-gram that ends at each token of the stream, or ABSENT.

    N-grams are looked up in order of their first word, so that searches which read the same part
    of the trie follow each other. The longer the stream, the more that saves.
    """
    entries = np.full((trie.order, len(stream)), ABSENT, np.int32)
    entries[0] = stream
    ends = stable_order(stream)
    found = entries[0].take(ends)
    for row in entries[1:]:
        ends, contexts, words = _step_on(entries[0], ends, found)
        found = find_children(trie, contexts, words)
        row[ends] = found
    return entries


@kernel
def _step_on(
    stream: Integers, ends: Integers, entries: Integers
) -> tuple[Integers, Integers, Integers]:
    """The matches that may grow by a word: their new ends, their entries, and those words."""
    new_ends, contexts, words = np.empty_like(ends), np.empty_like(ends), np.empty_like(ends)
    kept = 0
    for match in range(len(ends)):  # with no branch: what is not kept is overwritten
        end = ends[match] + 1
        word = stream[end] if end < len(stream) else START_ID
        new_ends[kept], contexts[kept], words[kept] = end, entries[match], word
        kept += (entries[match] != ABSENT) & (word != START_ID)  # no n-gram spans two sentences
    return new_ends[:kept], contexts[:kept], words[:kept]


def suffix_links(trie: Trie, workspace: Workspace = IN_MEMORY) -> Integers:
    """For each entry, the longest one that is left when older words are dropped: its back-off."""
    links: Integers = workspace.zeros(len(trie.words), np.int32)
    links[trie.level(1)] = ABSENT

    def link(entries: slice) -> None:
        words, contexts = trie.words[entries], links[trie.parents(entries)]
        found = find_children(trie, contexts, words)
        # Only a pruned model lacks a suffix; then try shorter and shorter contexts.
        while len(retry := np.flatnonzero((found == ABSENT) & (contexts != ABSENT))):
            contexts[retry] = links[contexts[retry]]
            found[retry] = find_children(trie, contexts[retry], words[retry])
        links[entries] = np.where(found == ABSENT, words, found)

    for order in range(2, trie.order + 1):
        level = trie.level(order)
        list(parallel_map(link, slices(level.start, level.stop, workspace.block)))
    return links
