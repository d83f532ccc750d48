"""Aligns texts that have alternations, optional words or fragments, by sclite's rules.

A text becomes a network. State 0 is its start; every other state either reads one token after its
`previous` state, or joins two branches. The edit-distance table then has a row for each state of
the reference and a column for each state of the hypothesis, and a join takes the cheaper branch.

With no markup the result is that of `alignment.py`, and a test holds the two equal. That one is
faster: its gaps all cost the same, and it keeps no table of moves.
"""

from typing import NamedTuple

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Bytes, Flags, Floats, Integers
from asrlm.core.compute.kernels import kernel
from asrlm.core.errors import AsrlmError
from asrlm.core.sentences.alternations import Mark, Marked
from asrlm.core.sentences.corpus import WordIds
from asrlm.metrics.alignment import METHODS, WordKey
from asrlm.metrics.edits import DELETION, INSERTION, MATCH, cheapest_edit
from asrlm.text.case import caseless

NO_JOIN = -1
SKIPPED = ""  # stands opposite an optional word that was left out
# Besides the four operations, a cell may come from either branch of either side's join.
FIRST_ROW, SECOND_ROW, FIRST_COLUMN, SECOND_COLUMN = range(4, 8)


class Leniency(NamedTuple):
    """When two words match."""

    optional_words: bool = False  # `(uh)` may be left out, and then counts as correct
    fragments: bool = False  # `fi-` and `-ish` match `fish`
    key: WordKey = caseless  # words match if their keys are equal

    def is_optional(self, word: str) -> bool:
        return self.optional_words and len(word) > 2 and word[0] == "(" and word[-1] == ")"

    def is_fragment(self, word: str) -> bool:
        return self.fragments and len(word) > 1 and "-" in (word[0], word[-1])


STRICT = Leniency()


class NetworkCosts(NamedTuple):
    match: float
    substitution: float
    gap: float
    optional: float  # of skipping an optional word
    nothing: float  # of passing `@`
    precision: type[np.floating]


_ERROR = 2.0 * limits.ALIGNED_WORDS  # more than all matches together can make up for
NETWORK_COSTS = {
    "minimum": NetworkCosts(-1, _ERROR, _ERROR, 0, 0, np.float64),
    # sclite adds in single precision, and its rounding of 0.001 decides some ties.
    "sclite": NetworkCosts(0, *METHODS["sclite"], 2, 0.001, np.float32),
}


class Network(NamedTuple):
    words: list[str]  # empty for the start, a join and `@`
    previous: Integers
    joined: Integers  # a join's second branch, or NO_JOIN

    @staticmethod
    def of(tokens: Marked) -> "Network":
        states, current = [("", 0, NO_JOIN)], 0
        forks: list[tuple[int, int | None]] = []  # where each began, and its branches so far end
        for token in tokens:
            if token is Mark.OPEN:
                forks.append((current, None))
            elif token in (Mark.OR, Mark.CLOSE):
                start, earlier = forks.pop()
                if earlier is not None:
                    states.append(("", earlier, current))
                    current = len(states) - 1
                if token is Mark.OR:
                    forks.append((start, current))
                    current = start
            else:
                states.append((token if isinstance(token, str) else "", current, NO_JOIN))
                current = len(states) - 1
        words, previous, joined = zip(*states, strict=True)
        return Network(list(words), np.array(previous), np.array(joined))


class Reading(NamedTuple):
    """The branches that align best, and their alignment."""

    reference: list[str]
    hypothesis: list[str]
    operations: list[int]


def align_networks(
    reference: Marked, hypothesis: Marked, method: str, leniency: Leniency
) -> Reading:
    longer = max(len(reference), len(hypothesis))
    if longer > limits.ALIGNED_WORDS or len(reference) * len(hypothesis) > limits.NETWORK_CELLS:
        raise AsrlmError(
            f"a pair of {len(reference):,} and {len(hypothesis):,} words has markup; the limit is "
            f"{limits.ALIGNED_WORDS:,} for each, and {limits.NETWORK_CELLS:,} for their product",
            remedy="Cut the transcripts into shorter utterances.",
        )
    rows, columns = Network.of(reference), Network.of(hypothesis)
    moves = _best_moves(rows, columns, NETWORK_COSTS[method], leniency)
    return _trace(moves, rows, columns, leniency)


class _Matcher:
    """Which of the hypothesis's states a reference word matches."""

    def __init__(self, hypothesis: list[str], leniency: Leniency) -> None:
        self._leniency, self._ids = leniency, WordIds()
        self._states = self._ids.of([self._bare(word) for word in hypothesis])
        self._fragments = [word for word in self._ids if leniency.is_fragment(word)]

    def __call__(self, word: str) -> Flags:
        word, matches = self._bare(word), np.zeros(len(self._ids), np.bool_)
        if self._leniency.is_fragment(word):
            matches[:] = [_is_part(word, other) for other in self._ids]
            return matches[self._states]
        for fragment in self._fragments:
            matches[self._ids[fragment]] = _is_part(fragment, word)
        if word in self._ids:
            matches[self._ids[word]] = True
        return matches[self._states]

    def _bare(self, word: str) -> str:
        return self._leniency.key(word[1:-1] if self._leniency.is_optional(word) else word)


def _is_part(fragment: str, word: str) -> bool:
    return word.endswith(fragment[1:]) if fragment[0] == "-" else word.startswith(fragment[:-1])


def _best_moves(rows: Network, columns: Network, costs: NetworkCosts, leniency: Leniency) -> Bytes:
    """How each cell is best reached. A row of costs is kept only while a later state needs it."""

    def gap_costs(network: Network) -> Floats:
        gaps = [costs.optional if leniency.is_optional(w) else costs.gap for w in network.words]
        return np.where(list(map(bool, network.words)), gaps, costs.nothing).astype(costs.precision)

    deletions, insertions = gap_costs(rows), gap_costs(columns)
    matcher, is_word = _Matcher(columns.words, leniency), np.array(list(map(bool, columns.words)))
    moves = np.empty((len(deletions), len(insertions)), np.uint8)
    sources = list(zip(rows.previous.tolist(), rows.joined.tolist(), strict=True))
    last_use = {source: state for state, pair in enumerate(sources) for source in pair}
    table: dict[int, Floats] = {0: np.full(len(insertions), np.inf, costs.precision)}
    for state, (word, (previous, joined)) in enumerate(zip(rows.words, sources, strict=True)):
        if joined != NO_JOIN:
            moves[state] = np.where(table[joined] < table[previous], SECOND_ROW, FIRST_ROW)
            table[state] = np.minimum(table[previous], table[joined])
        else:
            same = matcher(word)
            pairing = np.where(same, costs.match, costs.substitution).astype(costs.precision)
            pairing[~is_word | (not word)] = np.inf
            above, row = table[previous], np.empty_like(pairing)
            row[0], moves[state, 0] = above[0] + deletions[state] if state else 0, DELETION
            edits = (pairing, same, deletions[state], insertions)
            _fill_row(row, moves[state], above, columns.previous, columns.joined, *edits)
            table[state] = row
        for source in {previous, joined} - {NO_JOIN, state}:
            if last_use[source] == state:
                del table[source]
    return moves


@kernel
def _fill_row(
    row: Floats,
    moves: Bytes,
    above: Floats,
    previous: Integers,
    joined: Integers,
    pairing: Floats,
    same: Flags,
    deletion: float,
    insertions: Floats,
) -> None:
    """A tie goes to the earlier branch."""
    for j in range(1, len(row)):
        left = previous[j]
        if joined[j] != NO_JOIN:
            moves[j] = SECOND_COLUMN if row[joined[j]] < row[left] else FIRST_COLUMN
            row[j] = min(row[left], row[joined[j]])
            continue
        row[j], moves[j] = cheapest_edit(
            above[left] + pairing[j], row[left] + insertions[j], above[j] + deletion, same[j]
        )


def _trace(moves: Bytes, rows: Network, columns: Network, leniency: Leniency) -> Reading:
    backwards = Reading([], [], [])
    i, j = len(rows.words) - 1, len(columns.words) - 1
    while i or j:
        move = int(moves[i, j])
        if move >= FIRST_ROW:
            i = {FIRST_ROW: rows.previous[i], SECOND_ROW: rows.joined[i]}.get(move, i)
            j = {FIRST_COLUMN: columns.previous[j], SECOND_COLUMN: columns.joined[j]}.get(move, j)
            continue
        said, i = (SKIPPED, i) if move == INSERTION else (rows.words[i], rows.previous[i])
        heard, j = (SKIPPED, j) if move == DELETION else (columns.words[j], columns.previous[j])
        if not (said or heard):  # `@`
            continue
        if move in (DELETION, INSERTION) and leniency.is_optional(said or heard):
            move = MATCH
        backwards.reference.extend([said] * (move != INSERTION))
        backwards.hypothesis.extend([heard] * (move != DELETION))
        backwards.operations.append(move)
    return Reading(
        backwards.reference[::-1], backwards.hypothesis[::-1], backwards.operations[::-1]
    )
