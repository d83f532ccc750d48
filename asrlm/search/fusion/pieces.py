"""Walks an n-gram of characters or subwords along the bytes that a search spells.

It cuts by a `piece_tree`. A tokeniser may cut a word that the model never saw otherwise, so the
texts that are found are scored again.
"""

from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.compute.kernels import inner_kernel
from asrlm.core.models.ngram_tables import advance_state
from asrlm.search.fusion.spelling_tree import (
    CHILD,
    OUTSIDE,
    ROOT,
    SIBLING,
    SPACE,
    follow,
)

FIRST, REST = SIBLING + 1, SIBLING + 2  # further columns: the piece to take, and the node then
# Where a walk is between words. A space is read only once another word follows.
OPENING, IN_WORD, AFTER_WORD = range(3)
GOES_ON, FIRST_BYTE = 0x80, 0xC0  # UTF-8 has the first for the later bytes of a character
NO_BYTE = -1


@inner_kernel
def read_piece_byte(place: Any, key: int, is_mark: bool, tree: Integers, ngram: Any) -> float:
    """The ln P of the pieces that this byte ends. A mark that starts no piece reads as a space."""
    score, byte = 0.0, np.int64(key)
    if byte == SPACE or (is_mark and _is_foreign(tree, place["node"], byte)):
        if place["letters"] == IN_WORD:
            place["letters"] = AFTER_WORD
        return _make_way(place, np.int64(NO_BYTE), tree, ngram)
    if place["letters"] == AFTER_WORD:
        score += _add_byte(place, np.int64(SPACE), tree, ngram)
    place["letters"] = IN_WORD
    score += _add_byte(place, byte, tree, ngram)
    if tree[place["node"], CHILD] == ROOT:  # no piece is longer
        score += _make_way(place, np.int64(NO_BYTE), tree, ngram)
    return score


@inner_kernel
def _is_foreign(tree: Integers, node: int, byte: Any) -> bool:
    root: Any = np.int32(ROOT)
    return follow(tree, node, byte) == OUTSIDE and follow(tree, root, byte) == OUTSIDE


@inner_kernel
def _add_byte(place: Any, byte: Any, tree: Integers, ngram: Any) -> float:
    score = _make_way(place, byte, tree, ngram)
    child = follow(tree, place["node"], byte)
    if child != OUTSIDE:
        place["node"] = child
    elif byte != SPACE and byte & FIRST_BYTE != GOES_ON:
        score += _take_piece(place, tree, ngram)  # which is <unk> at the root
    return score


@inner_kernel
def _make_way(place: Any, byte: Any, tree: Integers, ngram: Any) -> float:
    """Takes pieces until what is left can go on with this byte, or nothing is left."""
    score = 0.0
    while place["node"] != ROOT:
        if follow(tree, place["node"], byte) != OUTSIDE:
            break
        score += _take_piece(place, tree, ngram)
    return score


@inner_kernel
def _take_piece(place: Any, tree: Integers, ngram: Any) -> float:
    state: Any = np.int64(place["state"])
    piece: Any = np.int64(tree[place["node"], FIRST])
    score, place["state"] = advance_state(ngram.tables, ngram.links, state, piece)
    place["node"] = tree[place["node"], REST]
    return score
