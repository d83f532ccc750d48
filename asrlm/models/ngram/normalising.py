"""Back-off weights that make every distribution sum to 1, after n-grams were merged or pruned:

backoff(h) = (1 - sum of P(w | h)) / (1 - sum of P(w | h')), both over the w listed after h
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, log_of, owners, row_blocks, row_sums
from asrlm.core.compute.workspace import IN_MEMORY, Workspace
from asrlm.core.models.ngram_tables import NgramTables, advance_states
from asrlm.core.models.trie import Trie, suffix_links
from asrlm.core.sentences.vocabulary import START_ID

RESOLUTION = 1e-7  # of float32: less left-over mass than this cannot be told from none


class Listed(NamedTuple):
    """A block of histories of one order, with the n-grams that the tables list after them."""

    histories: slice
    entries: slice
    offsets: Integers  # history i has the n-grams offsets[i]:offsets[i + 1]
    own: Floats  # P(w | h), for each n-gram
    lower: Floats  # P(w | h'), for each n-gram


def context_places(trie: Trie, order: int) -> Integers:
    """For each n-gram of this order, the place of its context in the order below."""
    below = trie.level(order - 1)
    return owners(trie.children[below.start : below.stop + 1])


def listed_blocks(tables: NgramTables, links: Integers) -> Iterator[Listed]:
    """Lowest order first. Each block is read when it is asked for, so it sees earlier changes."""
    trie = tables.trie
    for order in range(1, trie.order):
        level = trie.level(order)
        children = trie.children[level.start : level.stop + 1]
        for first, stop in row_blocks(children, IN_MEMORY.block):
            histories = slice(level.start + first, level.start + stop)
            entries = slice(int(children[first]), int(children[stop]))
            offsets, words = children[first : stop + 1] - entries.start, trie.words[entries]
            lower, _ = advance_states(tables, links, links[histories][owners(offsets)], words)
            own = tables.log_probabilities[entries].astype(np.float64)
            predicted = words != START_ID
            yield Listed(
                histories, entries, offsets, np.exp(own) * predicted, np.exp(lower) * predicted
            )


def normalised_tables(
    trie: Trie, log_probabilities: Floats, workspace: Workspace = IN_MEMORY
) -> NgramTables:
    """Listed probabilities are scaled only where no back-off weight could make up the sum."""
    sizes = len(trie.words), len(trie.children) - 1
    tables = NgramTables(trie, *(workspace.zeros(size, np.float32) for size in sizes))
    tables.log_probabilities[:] = log_probabilities
    unigrams = tables.log_probabilities[trie.level(1)]
    unigrams[START_ID] = -np.inf
    unigrams -= np.log(np.exp(unigrams, dtype=np.float64).sum() or 1.0)

    for block in listed_blocks(tables, suffix_links(trie, workspace)):
        listed = row_sums(block.own, block.offsets)
        left_below = np.maximum(1 - row_sums(block.lower, block.offsets), RESOLUTION)
        has_takers = left_below > 10 * RESOLUTION
        left = np.where(has_takers, np.maximum(1 - listed, RESOLUTION), left_below)
        tables.backoffs[block.histories] = np.log(left / left_below)
        scales = np.divide(1 - left, listed, out=np.ones_like(left), where=listed > RESOLUTION)
        tables.log_probabilities[block.entries] = log_of(block.own * scales[owners(block.offsets)])
    return tables
