"""Features inside a compiled search. Each walks along the text as the search spells it.

A word's score falls due at its end. So that a half-spelled word does not look cheaper than a whole
one, it carries a look-ahead: the score of the likeliest word that it could still become.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from asrlm.core.compute.arrays import Bytes, Floats, Integers, offsets_of
from asrlm.core.compute.kernels import inner_kernel
from asrlm.core.models.ngram_tables import NgramTables, advance_state, state_of
from asrlm.core.models.trie import ABSENT, Trie
from asrlm.core.sentences.vocabulary import END_ID, MARKERS, START_ID, UNKNOWN_ID
from asrlm.search.fusion.folding import BYTES, Folding
from asrlm.search.fusion.pieces import read_piece_byte
from asrlm.search.fusion.spelling_tree import KEY, OUTSIDE, PARENT, ROOT, SPACE, WORD, follow

# Python code is asked through a callback: ask(question, walk, state, word or byte or node).
Ask = Callable[[int, int, int, int], None] | None
ADVANCE, FINISH, LOOK_AHEAD = range(3)
APOSTROPHE = ord("'")

TEXT = [  # the fields that the hypotheses of any search have
    ("in_word", np.bool_),
    ("places", np.int32),  # where its run of places starts
    ("text", np.int64),  # a hash of the text so far
    ("future", np.int64),  # a hash of its places: equal ones score all that follows alike
    ("language", np.float64),  # what the features have added to the total
    ("ahead", np.float64),  # their look-ahead
    ("promised", np.float64),  # the part of that for hot words, which sets no floor for others
    ("is_listed", np.bool_),  # whether the word that ended last is a hot word
]
PLACE = np.dtype(  # where a text has led one walk
    [
        ("spelling", np.float64),  # ln P of the letters of its last word, should that be unknown
        ("letters", np.int32),  # the state of the letter model
        ("state", np.int32),
        ("node", np.int32),  # of the spelling tree
        ("held", np.int32),  # the state of its folding
    ],
    align=True,
)
Places = NDArray[Any]


class Alphabet(NamedTuple):
    """Label i spells the bytes `keys[offsets[i]:offsets[i + 1]]`."""

    offsets: Integers
    keys: Bytes

    @staticmethod
    def of(labels: Sequence[bytes], comparable: Callable[[str], str] = str) -> "Alphabet":
        texts = (
            "".join(map(comparable, label.decode(errors="surrogateescape"))) for label in labels
        )
        keys = [text.encode(errors="surrogateescape") for text in texts]
        return Alphabet(offsets_of(list(map(len, keys))), np.frombuffer(b"".join(keys), np.uint8))


class Ngram(NamedTuple):
    tables: NgramTables
    links: Integers
    start: int

    @staticmethod
    def of(tables: NgramTables, links: Integers) -> "Ngram":
        tables, links = _read_only(tables), _read_only(links)
        return Ngram(tables, links, state_of(tables, links, START_ID))


class Walk(NamedTuple):
    folding: Folding  # to the form in which this feature compares letters
    tree: Integers  # finds its words; empty if it reads bytes
    best: Floats  # the look-ahead of each node, in any state; empty if it must be asked for
    ngram: Ngram
    is_asked: bool  # for its scores, since it has no n-gram
    weight: float
    # A model's walk carries the terms that depend on which words it knows, for one look-ahead.
    oov_penalty: float
    letters: Ngram  # for the spelling of unknown words
    letter_ids: Integers  # by byte
    spelling_weight: float
    bonuses: Floats  # by word id, and weighted; empty if there are none
    promises: Floats  # by state, if it reads hot words; that walk comes first
    reads_pieces: bool = False  # if so, its tree is a `piece_tree`


class Fusion(NamedTuple):
    """What kernels take. They are compiled once for each number of walks."""

    alphabet: Alphabet  # as the labels have it, so that texts in two cases stay two texts
    walks: tuple[Walk, ...]
    word_bonus: float
    answer: Floats  # the two numbers that `ask` leaves
    gains: Floats  # the most that hot words add for each label: add it before pruning a label

    def start(self) -> Places:
        """Those of the empty text."""
        return np.array([(0, w.letters.start, w.ngram.start, ROOT, 0) for w in self.walks], PLACE)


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
    """The combiner's rule: a zero counts as 0 at weight 0, and at any other it is impossible."""
    if score == -np.inf:
        return score if weight else 0.0
    return weight * score


@inner_kernel
def mix(digest: Any, value: Any) -> Any:
    """A 64-bit hash of a sequence, one value at a time. The product wraps around."""
    digest = (digest + value + 2) * 0x2545F4914F6CDD1D
    return digest ^ ((digest >> 32) & 0xFFFFFFFF)


def _read_only(value: Any) -> Any:
    """Numba compiles anew for arrays that can be written to, and a model's may be either kind."""
    if isinstance(value, tuple):
        return type(value)(*map(_read_only, value))
    view = np.asarray(value).view()
    view.flags.writeable = False
    return view


def _no_walk() -> Walk:
    """It knows no word, and scores each 0. Every other walk starts as a copy of it."""
    size, ids, floats = len(MARKERS), np.zeros(0, np.int32), np.zeros(0)
    trie = Trie(offsets_of([size]), np.arange(size, dtype=np.int32), np.zeros(1, np.int32))
    tables = NgramTables(trie, np.zeros(size, np.float32), floats.astype(np.float32))
    zeros = Ngram(_read_only(tables), _read_only(np.full(size, ABSENT, np.int32)), ABSENT)
    tree = np.zeros((OUTSIDE + 1, 5), np.int32)
    best = np.zeros(len(tree))
    nothing = Folding.of([])
    return Walk(nothing, tree, best, zeros, False, 0.0, 0.0, zeros, ids, 0.0, floats, floats)


NO_WALK = _no_walk()
