"""Which references occur in a training text, and where. A model that has read them scores too well.

Text is seldom cut into lines as speech is into utterances. So a reference of RUN words or more is
found wherever lines break, whole or by any LONG_RUN words of it; a shorter one must fill a line.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from asrlm.core.compute.arrays import Flags, Integers, offsets_of, ranges, row_sums
from asrlm.core.compute.kernels import parallel_map
from asrlm.core.errors import list_some
from asrlm.core.sentences.corpus import Corpus, WordIds
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.text.case import fold

SHORTEST, RUN, LONG_RUN = 5, 8, 16  # in words; a sentence below SHORTEST is never left out
# Stock phrases recur in any text. Of the references with at least so many words, this share may.
CHANCE_SHARES = {1: 0.8, RUN: 0.1, LONG_RUN: 0.01}
MULTIPLIER, FILTER_BITS = 0x9E3779B97F4A7C15, 22
LEAK_REMEDY = "Take those sentences out of the training text, then train and tune again."

Hashes = NDArray[np.uint64]


@dataclass(frozen=True)
class Leak:
    found: list[str]  # ids
    utterances: int
    is_alarming: bool

    def __str__(self) -> str:
        return (
            f"{len(self.found):,} of {self.utterances:,} references occur in the training text"
            + (f" ({list_some(self.found, 3)})" if self.found else "")
        )


def find_leak(references: Transcripts, training_text: Iterable[Corpus]) -> Leak:
    matches = _match(references.texts, training_text)
    found = matches.as_line | matches.in_passing
    ids = [references.utterances[row] for row in np.flatnonzero(found).tolist()]
    return Leak(ids, len(found), _is_beyond_chance(references.texts, found))


def sentences_to_leave_out(sets: Sequence[Corpus], text: Iterable[Corpus]) -> list[int]:
    """The numbers, from 0, of those that hold a reference. A shorter run than LONG_RUN may be a
    stock phrase, so it counts only if some set has more of those than chance explains."""
    matches = _match(Corpus.join(sets), text)
    found = np.split(matches.in_passing & ~matches.as_line, offsets_of(list(map(len, sets)))[1:-1])
    is_leak = any(map(_is_beyond_chance, sets, found))
    return sorted({*matches.certain, *(matches.doubtful if is_leak else ())})


def _is_beyond_chance(references: Corpus, found: Flags) -> bool:
    groups = {words: found[references.lengths >= words] for words in CHANCE_SHARES}
    return any(group.sum() > CHANCE_SHARES[n] * len(group) for n, group in groups.items())


class _Matches(NamedTuple):
    as_line: Flags  # for each reference
    in_passing: Flags  # whether or not it fills a line
    certain: list[int]  # sentences that are a reference, or have a part in a LONG_RUN of one
    doubtful: list[int]  # sentences that have a part in a shorter reference


def _match(references: Corpus, text: Iterable[Corpus]) -> _Matches:
    word_ids = WordIds(list(map(fold, references.words)))

    def encode(sentences: Corpus) -> Hashes:
        known = [word_ids.get(fold(word), len(word_ids)) + 1 for word in sentences.words]
        return np.array(known, np.uint64)[sentences.ids]

    codes, widths = encode(references), np.minimum(references.lengths, LONG_RUN)
    run_counts = (references.lengths - widths + 1) * (widths >= RUN)
    starts, widths = ranges(references.offsets[:-1], run_counts), widths.repeat(run_counts)
    own_runs = np.zeros(len(starts), np.uint64)
    for width, hashes in _longer_runs(codes, starts):
        own_runs[widths == width] = hashes[widths == width]
    own_lines = _line_hashes(codes, references.offsets)
    lines, runs, openings = map(_HashSet, (own_lines, own_runs, _run_hashes(codes)[starts]))

    def search(block: Corpus) -> tuple[Flags, Flags]:
        codes, (certain, doubtful) = encode(block), np.zeros((2, len(block)), np.bool_)
        certain[lines.mark(_line_hashes(codes, block.offsets))] = True
        certain &= block.lengths >= SHORTEST
        starts = openings.mark(_run_hashes(codes))
        for width, hashes in _longer_runs(codes, starts):
            words = starts[runs.mark(hashes), None] + np.arange(width)
            sentences = np.searchsorted(block.offsets, words, "right") - 1
            (certain if width == LONG_RUN else doubtful)[sentences] = True
        return certain, doubtful

    numbers: tuple[list[int], list[int]] = [], []
    first = 0
    for flags in parallel_map(search, text):
        for so_far, found in zip(numbers, flags, strict=True):
            so_far += (first + np.flatnonzero(found)).tolist()
        first += len(flags[0])
    in_passing = row_sums(runs.marked(own_runs), offsets_of(run_counts)) > 0
    return _Matches(lines.marked(own_lines) & (references.lengths > 0), in_passing, *numbers)


def _run_hashes(codes: Hashes) -> Hashes:
    """A polynomial hash of the run that starts at each word, by doubling: 1, 2, 4, 8 words."""
    hashes, width = codes * np.uint64(MULTIPLIER), 1
    while width < RUN:
        hashes = hashes[:-width] * np.uint64(pow(MULTIPLIER, width, 1 << 64)) + hashes[width:]
        width *= 2
    return hashes


def _longer_runs(codes: Hashes, starts: Integers) -> Iterator[tuple[int, Hashes]]:
    """For each width from RUN to LONG_RUN, the hashes of the runs from these starts."""
    hashes, padded = np.zeros(len(starts), np.uint64), np.pad(codes, (0, LONG_RUN))
    for width in range(1, LONG_RUN + 1):
        hashes = (hashes + padded[starts + width - 1]) * np.uint64(MULTIPLIER)
        if width >= RUN:
            yield width, hashes


def _line_hashes(codes: Hashes, offsets: Integers) -> Hashes:
    """Of each line's length and its first LONG_RUN words."""
    lengths = np.diff(offsets)
    hashes, rows = lengths.astype(np.uint64), np.arange(len(lengths))
    for place in range(LONG_RUN):
        rows = rows[lengths[rows] > place]
        hashes[rows] = (hashes[rows] * np.uint64(MULTIPLIER)) + codes[offsets[rows] + place]
    return hashes * np.uint64(MULTIPLIER)


class _HashSet:
    """Sorted hashes, behind a table of their top bits that turns most strangers away."""

    def __init__(self, hashes: Hashes) -> None:
        self._hashes = np.unique(hashes)
        self._marks = np.zeros(len(self._hashes), np.bool_)
        self._filter = np.zeros(1 << FILTER_BITS, np.bool_)
        self._filter[self._top_bits(hashes)] = True

    def mark(self, hashes: Hashes) -> Integers:
        """Marks the members among these hashes as seen, and returns their places."""
        likely = np.flatnonzero(self._filter[self._top_bits(hashes)])
        nearest = np.searchsorted(self._hashes, hashes[likely]).clip(max=len(self._hashes) - 1)
        is_member = self._hashes[nearest] == hashes[likely]
        self._marks[nearest[is_member]] = True
        members: Integers = likely[is_member]
        return members

    def marked(self, members: Hashes) -> Flags:
        return self._marks[np.searchsorted(self._hashes, members)]

    @staticmethod
    def _top_bits(hashes: Hashes) -> Hashes:
        return hashes >> np.uint64(64 - FILTER_BITS)
