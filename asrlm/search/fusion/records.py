"""The data that the kernels of `walks` take: a `Walk` for each feature, and where a text is."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from asrlm.core.compute.arrays import Bytes, Floats, Integers, offsets_of
from asrlm.core.models.ngram_tables import NgramTables, state_of
from asrlm.core.models.trie import ABSENT, Trie
from asrlm.core.sentences.vocabulary import MARKERS, START_ID
from asrlm.search.fusion.folding import Folding
from asrlm.search.fusion.spelling_tree import OUTSIDE, ROOT

# Python code is asked through a callback: ask(question, walk, state, word or byte or node).
Ask = Callable[[int, int, int, int], None] | None
ADVANCE, FINISH, LOOK_AHEAD = range(3)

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
