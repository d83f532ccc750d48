"""Backs off early: a context that none of a node's next words extends is dropped at that node.

Each next word would have paid its back-off weight anyway, so no path's score changes, while far
more histories merge. The words that can follow a node are kept as a set of bits, a bit for each
word id modulo `BITS`. A collision only keeps a context that could have gone.
"""

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.compute.kernels import kernel, step_kernel
from asrlm.core.models.ngram_tables import NgramTables
from asrlm.core.models.trie import ABSENT
from asrlm.core.sentences.vocabulary import END_ID

NO_WORD = -1
BITS = 2048
MOST_EXTENSIONS = 32  # a context with more is kept unchecked


@kernel
def next_words(sources: Integers, targets: Integers, words: Integers, nodes: int) -> Integers:
    """A row of bits for each node. Links with no word are looked through."""
    bits = np.zeros((nodes, BITS // 64), np.int64)
    bits[nodes - 1, 0] = 1 << END_ID
    for link in range(len(sources) - 1, -1, -1):
        word = words[link]
        if word != NO_WORD:
            bits[sources[link], word % BITS // 64] |= 1 << word % 64
            continue
        for part in range(BITS // 64):
            bits[sources[link], part] |= bits[targets[link], part]
    return bits


@step_kernel
def back_off_early(
    tables: NgramTables, links: Integers, context: int, bits: Integers, node: int
) -> tuple[float, int]:
    """The back-off weights to pay now, and the context that is left."""
    _, words, children = tables.trie
    score = 0.0
    while context != ABSENT and children[context + 1] - children[context] <= MOST_EXTENSIONS:
        for child in range(children[context], children[context + 1]):
            if bits[node, words[child] % BITS // 64] >> words[child] % 64 & 1:
                return score, context
        score += tables.backoffs[context]
        context = links[context]
    return score, context
