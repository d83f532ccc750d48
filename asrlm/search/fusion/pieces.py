"""Walks an n-gram of characters or subwords along the bytes that a search spells.

It takes the longest piece that fits, each time. For characters that is exact. A tokeniser cuts
some words otherwise, so the texts that are found are scored again as it cuts them.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.compute.kernels import inner_kernel
from asrlm.core.models.ngram_tables import advance_state
from asrlm.core.sentences.vocabulary import UNKNOWN_ID
from asrlm.search.fusion.spelling_tree import (
    CHILD,
    KEY,
    OUTSIDE,
    PARENT,
    ROOT,
    SIBLING,
    SPACE,
    WORD,
    follow,
)

FIRST, REST = SIBLING + 1, SIBLING + 2  # further columns: the longest piece, and what follows it
# Where a walk is between words. A space is read only once another word follows.
OPENING, IN_WORD, AFTER_WORD = range(3)
GOES_ON, FIRST_BYTE = 0x80, 0xC0  # UTF-8 has the first for the later bytes of a character
NO_BYTE = -1


def piece_tree(texts: Mapping[int, str], comparable: Callable[[str], str]) -> Integers:
    """A spelling tree of the pieces with these ids. Of those that spell the same, the first counts.

    What is left of a node after its longest piece may start no piece. It then has a node to which
    no letter leads.
    """
    ids = {comparable(text).encode(): piece for piece, text in reversed([*texts.items()]) if text}
    spelt = sorted({text[:size] for text in ids for size in range(1, len(text) + 1)})
    nodes = {text: node for node, text in enumerate(spelt, OUTSIDE + 1)} | {b"": ROOT}
    rows, reachable = [[0] * (REST + 1) for _ in (ROOT, OUTSIDE)], len(spelt)
    for place, text in enumerate(spelt):  # which grows
        size = next((size for size in range(len(text), 0, -1) if text[:size] in ids), 0)
        rest = text[size:] if size else text[1:].lstrip(bytes(range(GOES_ON, FIRST_BYTE)))
        if rest not in nodes:
            nodes[rest] = OUTSIDE + 1 + len(spelt)
            spelt.append(rest)
        row = [0] * (REST + 1)
        row[WORD], row[FIRST] = ids.get(text, UNKNOWN_ID), ids.get(text[:size], UNKNOWN_ID)
        row[REST] = nodes[rest]
        if place < reachable:
            parent = rows[nodes[text[:-1]]]
            row[KEY], row[PARENT], row[SIBLING] = text[-1], nodes[text[:-1]], parent[CHILD]
            parent[CHILD] = len(rows)
        rows.append(row)
    return np.array(rows, np.int32)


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
