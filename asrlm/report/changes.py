"""The utterances that rescoring fixed and broke, with both outputs under the reference."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from asrlm.core.compute.arrays import Integers
from asrlm.metrics.wer import AlignedTranscripts, AlignedWord

SHOWN = 50  # utterances of each kind
CONTEXT = 6  # words kept on each side of a change
COLUMNS = 100  # for one utterance
NOTHING = AlignedWord("match", None, None)  # across from the other output's insertion


class Column(NamedTuple):
    before: AlignedWord
    after: AlignedWord

    @property
    def reference(self) -> str | None:
        return self.before.reference or self.after.reference


@dataclass(frozen=True)
class Change:
    utterance: str
    errors_before: int
    errors_after: int
    columns: list[Column | None]  # None stands for words left out


@dataclass(frozen=True)
class Changes:
    """The utterances that moved one way, and the largest moves among them."""

    utterances: int
    errors: int
    largest: list[Change]


def fixed_and_broken(
    before: AlignedTranscripts, after: AlignedTranscripts
) -> tuple[Changes, Changes]:
    old, new = before.alignments.errors, after.alignments.errors

    def change(index: int) -> Change:
        columns = list(merge(before.words(index), after.words(index)))
        return Change(before.utterances[index], int(old[index]), int(new[index]), excerpt(columns))

    def changes(gains: Integers) -> Changes:
        moved = np.flatnonzero(gains > 0)
        # Among equal moves, short utterances are the easier to read.
        order = moved[np.lexsort((before.references.lengths[moved], -gains[moved]))]
        return Changes(len(moved), int(gains[moved].sum()), list(map(change, order[:SHOWN])))

    return changes(old - new), changes(new - old)


def merge(before: Iterable[AlignedWord], after: Iterable[AlignedWord]) -> Iterator[Column]:
    """Two alignments to one reference, column by column. Where they took different branches of an
    alternation, each branch has columns of its own."""
    old, new = _steps(before), _steps(after)
    words = ([step[-1].reference for step in steps[:-1]] for steps in (old, new))
    for block in Indel.opcodes(*words):
        sides = old[block.src_start : block.src_end], new[block.dest_start : block.dest_end]
        for one, other in zip_longest(*sides, fillvalue=[NOTHING]):
            yield from _side_by_side(one[:-1], other[:-1])
            yield Column(one[-1], other[-1])
    yield from _side_by_side(old[-1], new[-1])


def _side_by_side(old: list[AlignedWord], new: list[AlignedWord]) -> Iterator[Column]:
    return (Column(*pair) for pair in zip_longest(old, new, fillvalue=NOTHING))


def excerpt(columns: list[Column]) -> list[Column | None]:
    """The columns near those where the two outputs differ."""
    differing = [at for at, column in enumerate(columns) if column.before != column.after]
    near = {at + step for at in differing for step in range(-CONTEXT, CONTEXT + 1)}
    kept = set(sorted(near.intersection(range(len(columns))))[:COLUMNS])
    return [
        column if at in kept else None
        for at, column in enumerate(columns)
        if at in kept or at - 1 in kept or at == 0
    ]


def _steps(words: Iterable[AlignedWord]) -> list[list[AlignedWord]]:
    """Each reference word, after the insertions before it; then those at the end."""
    steps: list[list[AlignedWord]] = [[]]
    for word in words:
        steps[-1].append(word)
        if word.reference is not None:
            steps.append([])
    return steps
