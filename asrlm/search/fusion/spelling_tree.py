"""Finds a model's words letter by letter, as the labels spell them."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from asrlm.core.compute.arrays import Bytes, Floats, Integers
from asrlm.core.compute.kernels import kernel, step_kernel
from asrlm.core.sentences.vocabulary import MARKERS, Vocabulary

ROOT, OUTSIDE = 0, 1  # the nodes for no letter yet, and for letters that begin no known word
KEY, WORD, PARENT, CHILD, SIBLING = range(5)  # the columns of a spelling tree
SPACE, NEWLINE = b" \n"

_trees: WeakKeyDictionary[Vocabulary, Integers] = WeakKeyDictionary()


def spelling_tree(vocabulary: Vocabulary) -> Integers:
    """A row for each way in which a word starts, parents before children.

    WORD is the id of the word that ends there, or that of `<unk>`. CHILD is the first child and
    SIBLING the parent's next one, or ROOT for none.
    """
    if vocabulary not in _trees:
        keys = keys_of(vocabulary[len(MARKERS) :], vocabulary)
        tree = grow(keys, len(MARKERS))
        tree[:, WORD] = vocabulary.encode(vocabulary)[tree[:, WORD]]  # `I` may stand for `i`
        _trees[vocabulary] = tree
    return _trees[vocabulary]


def keys_of(words: Sequence[str], vocabulary: Vocabulary) -> Bytes:
    """The bytes by which the vocabulary compares these words, with a newline after each."""
    text = vocabulary.comparable("\n".join([*words, ""]))
    return np.frombuffer(text.encode(errors="replace"), np.uint8)


@kernel
def grow(text: Bytes, word: int) -> Integers:
    """The tree of a word to a line, with ids that count up from `word`."""
    tree = np.zeros((len(text) + 2, 5), np.int32)
    node, size = ROOT, OUTSIDE + 1
    for key in text:
        if key == NEWLINE:
            tree[node, WORD] = tree[node, WORD] or word
            node, word = ROOT, word + 1
            continue
        child = follow(tree, node, key)
        if child == OUTSIDE:
            child, size = size, size + 1
            tree[child, KEY], tree[child, PARENT] = key, node
            tree[child, SIBLING], tree[node, CHILD] = tree[node, CHILD], child
        node = child
    return tree[:size].copy()


@step_kernel
def follow(tree: Integers, node: int, key: int) -> int:
    child: int = tree[node, CHILD]
    while child != ROOT and tree[child, KEY] != key:
        child = tree[child, SIBLING]
    return OUTSIDE if child == ROOT else child


@kernel
def best_below(tree: Integers, log_probabilities: Floats) -> Floats:
    """For each node, the ln P of the likeliest known word that starts so; for OUTSIDE, of <unk>."""
    best = np.full(len(tree), -np.inf)
    for node in range(len(tree) - 1, OUTSIDE - 1, -1):
        if tree[node, WORD] or node == OUTSIDE:
            best[node] = max(best[node], log_probabilities[tree[node, WORD]])
        best[tree[node, PARENT]] = max(best[tree[node, PARENT]], best[node])
    return best


@kernel
def depths(tree: Integers) -> Integers:
    """How many bytes lead to each node; 0 for OUTSIDE."""
    found = np.zeros(len(tree), np.int32)
    for node in range(OUTSIDE + 1, len(tree)):
        found[node] = found[tree[node, PARENT]] + 1
    return found
