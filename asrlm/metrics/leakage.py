"""Which references occur in a training text. A model that has read them scores too well.

Text is seldom cut into lines as speech is into utterances. So a reference counts as found when most
of its runs of eight words are in the text, wherever lines break; a shorter one must fill a line.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from asrlm.core.arrays import Flags, offsets_of, ranges, row_sums
from asrlm.core.corpus import Corpus, WordIds
from asrlm.core.errors import list_some
from asrlm.core.kernels import parallel_map
from asrlm.core.transcripts import Transcripts
from asrlm.core.vocabulary import fold

RUN = 8
FOUND_RUNS = 0.8
# Stock phrases recur in any text. Of the references with at least so many words, this share may.
CHANCE_SHARES = {1: 0.8, RUN: 0.1, 2 * RUN: 0.01}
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


def find_leaks(sets: Sequence[Transcripts], training_text: Iterable[Corpus]) -> list[Leak]:
    texts = Corpus.join(references.texts for references in sets)
    found, bounds = _occur_in(texts, training_text), offsets_of(list(map(len, sets)))[1:-1]
    return list(map(_leak, sets, np.split(found, bounds)))


def _leak(references: Transcripts, found: Flags) -> Leak:
    groups = {words: found[references.texts.lengths >= words] for words in CHANCE_SHARES}
    is_alarming = any(group.sum() > CHANCE_SHARES[n] * len(group) for n, group in groups.items())
    ids = [references.utterances[row] for row in np.flatnonzero(found).tolist()]
    return Leak(ids, len(found), is_alarming)


def _occur_in(texts: Corpus, training_text: Iterable[Corpus]) -> Flags:
    word_ids = WordIds(list(map(fold, texts.words)))

    def hashes(sentences: Corpus) -> tuple[Hashes, Hashes]:
        known = [word_ids.get(fold(word), len(word_ids)) + 1 for word in sentences.words]
        codes = np.array(known, np.uint64)[sentences.ids]
        return _run_hashes(codes), _short_line_hashes(codes, sentences)

    runs, lines = hashes(texts)
    run_counts = np.maximum(texts.lengths - RUN + 1, 0)
    runs = runs[ranges(texts.offsets[:-1], run_counts)]
    wanted = _HashSet(np.concatenate((runs, lines)))
    for members in parallel_map(lambda block: [*map(wanted.among, hashes(block))], training_text):
        wanted.mark(np.concatenate(members))

    found_runs = row_sums(wanted.marked(runs), offsets_of(run_counts))
    found: Flags = (run_counts > 0) & (found_runs >= FOUND_RUNS * run_counts)
    found[_is_short(texts)] = wanted.marked(lines)
    return found


def _is_short(sentences: Corpus) -> Flags:
    return (sentences.lengths > 0) & (sentences.lengths < RUN)


def _run_hashes(codes: Hashes) -> Hashes:
    """A polynomial hash of the run that starts at each word, by doubling: 1, 2, 4, 8 words."""
    hashes, width = codes * np.uint64(MULTIPLIER), 1
    while width < RUN:
        hashes = hashes[:-width] * np.uint64(pow(MULTIPLIER, width, 1 << 64)) + hashes[width:]
        width *= 2
    return hashes


def _short_line_hashes(codes: Hashes, sentences: Corpus) -> Hashes:
    is_short = _is_short(sentences)
    starts, lengths = sentences.offsets[:-1][is_short], sentences.lengths[is_short]
    hashes = np.zeros(len(starts), np.uint64)
    for place in range(RUN - 1):
        rows = lengths > place
        hashes[rows] = (hashes[rows] + codes[starts[rows] + place]) * np.uint64(MULTIPLIER)
    return hashes


class _HashSet:
    """Sorted hashes, behind a table of their top bits that turns most strangers away."""

    def __init__(self, hashes: Hashes) -> None:
        self._hashes = np.unique(hashes)
        self._marks = np.zeros(len(self._hashes), np.bool_)
        self._filter = np.zeros(1 << FILTER_BITS, np.bool_)
        self._filter[self._top_bits(hashes)] = True

    def among(self, hashes: Hashes) -> Hashes:
        candidates: Hashes = hashes[self._filter[self._top_bits(hashes)]]
        places = np.searchsorted(self._hashes, candidates).clip(max=len(self._hashes) - 1)
        members: Hashes = candidates[self._hashes[places] == candidates]
        return members

    def mark(self, members: Hashes) -> None:
        self._marks[np.searchsorted(self._hashes, members)] = True

    def marked(self, members: Hashes) -> Flags:
        return self._marks[np.searchsorted(self._hashes, members)]

    @staticmethod
    def _top_bits(hashes: Hashes) -> Hashes:
        return hashes >> np.uint64(64 - FILTER_BITS)
