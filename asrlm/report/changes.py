"""The utterances that rescoring fixed and broke, with both outputs under the reference."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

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
        return self.before.reference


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
    """Two alignments to one reference, column by column."""
    for (old_extra, old), (new_extra, new) in zip(_steps(before), _steps(after), strict=True):
        yield from (Column(*pair) for pair in zip_longest(old_extra, new_extra, fillvalue=NOTHING))
        if old and new:
            yield Column(old, new)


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


def _steps(words: Iterable[AlignedWord]) -> Iterator[tuple[list[AlignedWord], AlignedWord | None]]:
    """Each reference word with the insertions before it; then those at the end."""
    inserted: list[AlignedWord] = []
    for word in words:
        if word.reference is None:
            inserted.append(word)
        else:
            yield inserted, word
            inserted = []
    yield inserted, None
