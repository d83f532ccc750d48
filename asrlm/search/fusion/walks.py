"""Features inside a compiled search. Each walks along the text as the search spells it.

A word's score falls due at its end. So that a half-spelled word does not look cheaper than a whole
one, it carries a look-ahead: the score of the likeliest word that it could still become.
"""

from typing import Any

import numpy as np

from asrlm.core.compute.kernels import inner_kernel
from asrlm.core.models.ngram_tables import advance_state
from asrlm.core.sentences.vocabulary import END_ID, UNKNOWN_ID
from asrlm.search.fusion.folding import BYTES
from asrlm.search.fusion.pieces import read_piece_byte
from asrlm.search.fusion.records import (
    ADVANCE,
    FINISH,
    LOOK_AHEAD,
    Ask,
    Fusion,
    Ngram,
    Places,
    Walk,
)
from asrlm.search.fusion.spelling_tree import KEY, OUTSIDE, PARENT, ROOT, SPACE, WORD, follow

APOSTROPHE = ord("'")


@inner_kernel
def spell(text: Any, places: Places, label: int, fusion: Fusion, ask: Ask) -> bool:
    """Add a label to a text, in place. Says whether that ended a word."""
    alphabet, ends_word = fusion.alphabet, False
    for row in range(alphabet.offsets[label], alphabet.offsets[label + 1]):
        ends_word |= alphabet.keys[row] == SPACE and text["in_word"]
        _write(text, alphabet.keys[row], fusion)
    text["ahead"], text["future"], text["promised"] = fusion.word_bonus * text["in_word"], 0, 0.0
    for index in range(len(fusion.walks)):
        walk, place = fusion.walks[index], places[text["places"] + index]
        for row in range(alphabet.offsets[label], alphabet.offsets[label + 1]):
            _fold(text, place, alphabet.keys[row], walk, index, fusion, ask)
        text["ahead"] += _look_ahead(text, place, walk, index, fusion, ask)
        where = (np.int64(place["state"]) << 32) + place["node"]
        within = (np.int64(place["held"]) << 32) + place["letters"]
        text["future"] = mix(mix(mix(text["future"], where), where), within)
    return ends_word


@inner_kernel
def finish(text: Any, places: Places, fusion: Fusion, ask: Ask) -> None:
    _write(text, SPACE, fusion)
    text["ahead"], text["promised"] = 0.0, 0.0
    for index in range(len(fusion.walks)):
        walk, place = fusion.walks[index], places[text["places"] + index]
        _fold(text, place, SPACE, walk, index, fusion, ask)
        text["language"] += _advance(place, FINISH, np.int64(END_ID), walk, index, fusion, ask)


@inner_kernel
def _write(text: Any, key: int, fusion: Fusion) -> None:
    """Spaces that end no word are no part of the text."""
    if key == SPACE and text["in_word"]:
        text["language"] += fusion.word_bonus
    if key != SPACE or text["in_word"]:
        text["text"], text["in_word"] = mix(text["text"], np.int64(key)), key != SPACE


@inner_kernel
def _fold(
    text: Any, place: Any, byte: int, walk: Walk, index: int, fusion: Fusion, ask: Ask
) -> None:
    """Add what one more byte adds to the total."""
    folding, move = walk.folding, BYTES * place["held"] + byte
    place["held"] = folding.holds[move]
    for row in range(folding.offsets[move], folding.offsets[move + 1]):
        _read(text, place, folding.keys[row], walk, index, fusion, ask)


@inner_kernel
def _read(
    text: Any, place: Any, key: int, walk: Walk, index: int, fusion: Fusion, ask: Ask
) -> None:
    """Punctuation reads as a space, unless it leads on to one of the feature's words, as in `AT&T`.
    For a feature with no words, only an apostrophe after a letter does."""
    node, marks = place["node"], walk.folding.marks
    if walk.reads_pieces:
        score = read_piece_byte(place, key, bool(marks[key]), walk.tree, walk.ngram)
        text["language"] += _weigh(score, walk.weight)
        return
    if not len(walk.tree):
        is_space = key == SPACE or (marks[key] and (key != APOSTROPHE or node == ROOT))
        if not (is_space and node == ROOT):
            place["node"], symbol = ROOT if is_space else OUTSIDE, SPACE if is_space else key
            text["language"] += _advance(place, ADVANCE, np.int64(symbol), walk, index, fusion, ask)
        return
    child = OUTSIDE if key == SPACE else follow(walk.tree, node, key)
    if child == OUTSIDE and (key == SPACE or marks[key] or marks[walk.tree[node, KEY]]):
        _end_word(text, place, key == SPACE, walk, index, fusion, ask)
        if key == SPACE or marks[key]:
            return
        child = follow(walk.tree, ROOT, key)
    place["node"] = child
    if walk.spelling_weight:
        _add_letter(place, np.int64(walk.letter_ids[key]), walk.letters)


@inner_kernel
def _end_word(
    text: Any, place: Any, at_space: bool, walk: Walk, index: int, fusion: Fusion, ask: Ask
) -> None:
    node, tree = place["node"], walk.tree
    while tree[node, WORD] == UNKNOWN_ID and walk.folding.marks[tree[node, KEY]]:
        node = tree[node, PARENT]  # the marks led to no word after all
    if node != ROOT:
        word = np.int64(tree[node, WORD])
        score = _advance(place, ADVANCE, word, walk, index, fusion, ask)
        if len(walk.bonuses):
            score += walk.bonuses[word]
        if len(walk.promises):
            text["is_listed"] = word != UNKNOWN_ID and walk.weight * walk.best[node] > 0
        # At a comma, the walk of the hot words is still in its word.
        if word == UNKNOWN_ID and not (text["is_listed"] if at_space else text["promised"] > 0):
            if walk.spelling_weight:
                _add_letter(place, np.int64(END_ID), walk.letters)
            score += _unknown_terms(place, walk)
        text["language"] += score
    place["node"], place["spelling"], place["letters"] = ROOT, 0.0, walk.letters.start


@inner_kernel
def _look_ahead(text: Any, place: Any, walk: Walk, index: int, fusion: Fusion, ask: Ask) -> float:
    node = place["node"]
    if len(walk.promises):
        if node != OUTSIDE and walk.weight > 0:
            text["promised"] = walk.weight * (walk.promises[place["state"]] + walk.best[node])
        return float(text["promised"])
    if node == ROOT and len(walk.tree):
        return 0.0
    if ask is None or len(walk.best):
        known, unknown = walk.best[node], walk.best[OUTSIDE]
    else:
        ask(LOOK_AHEAD, index, place["state"], node)
        known, unknown = fusion.answer[0], fusion.answer[1]
    as_unknown = _weigh(unknown, walk.weight)
    if not text["promised"]:
        as_unknown += _unknown_terms(place, walk)
    if node == OUTSIDE:
        return as_unknown
    if walk.weight < 0:  # the best total would be that of the least likely word
        return _weigh(max(known, unknown), walk.weight)
    return max(as_unknown, _weigh(known, walk.weight))


@inner_kernel
def _advance(
    place: Any, question: int, symbol: Any, walk: Walk, index: int, fusion: Fusion, ask: Ask
) -> float:
    state: Any = np.int64(place["state"])
    if ask is not None and walk.is_asked:
        ask(question, index, state, symbol)
        score, state = fusion.answer[0], int(fusion.answer[1])
    else:
        score, state = advance_state(walk.ngram.tables, walk.ngram.links, state, symbol)
    place["state"] = state
    return _weigh(score, walk.weight)


@inner_kernel
def _add_letter(place: Any, letter: Any, letters: Ngram) -> None:
    state: Any = np.int64(place["letters"])
    score, place["letters"] = advance_state(letters.tables, letters.links, state, letter)
    place["spelling"] += score


@inner_kernel
def _unknown_terms(place: Any, walk: Walk) -> float:
    score: float = walk.oov_penalty + walk.spelling_weight * place["spelling"]
    return score


@inner_kernel
def _weigh(score: float, weight: float) -> float:
    """As `totals.weigh`: a zero counts as 0 at weight 0, and at any other it is impossible."""
    if score == -np.inf:
        return score if weight else 0.0
    return weight * score


@inner_kernel
def mix(digest: Any, value: Any) -> Any:
    """A 64-bit hash of a sequence, one value at a time. The product wraps around."""
    digest = (digest + value + 2) * 0x2545F4914F6CDD1D
    return digest ^ ((digest >> 32) & 0xFFFFFFFF)
