"""Aligns hypotheses with references by edit distance.

The table holds each cost less that of deleting and inserting every word so far. A gap then adds
nothing, a pairing saves two gaps, and no cell is above 0.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Bytes, Integers, offsets_of, owners, slices
from asrlm.core.compute.kernels import kernel, parallel_map, step_kernel
from asrlm.core.errors import AsrlmError, choose
from asrlm.core.sentences.corpus import Corpus, WordIds
from asrlm.metrics.edits import DELETION, INSERTION, SUBSTITUTION, cheapest_edit
from asrlm.metrics.long_pairs import align_long
from asrlm.text.case import caseless

SHORT = 1024  # words; a longer pair gets no whole table
PAIRS_PER_BLOCK = 4096

WordKey = Callable[[str], str]


class Costs(NamedTuple):
    substitution: int
    gap: int  # an insertion or a deletion


METHODS = {
    # Among alignments with the fewest errors, the fewest substitutions means the most matches.
    "minimum": Costs(substitution=limits.ALIGNED_WORDS + 2, gap=limits.ALIGNED_WORDS + 1),
    "sclite": Costs(substitution=4, gap=3),
}


class Alignments(NamedTuple):
    """Pair i has `operations[offsets[i]:offsets[i + 1]]`, and `counts[i]` of each of the four."""

    operations: Bytes
    offsets: Integers
    counts: Integers

    @property
    def errors(self) -> Integers:
        errors: Integers = self.counts[:, SUBSTITUTION:].sum(axis=1)
        return errors


def align_texts(
    references: Corpus, hypotheses: Corpus, method: str = "minimum", key: WordKey = caseless
) -> Alignments:
    """Align sentence i with sentence i. Words match if their keys are equal."""
    return align_ids(*comparable(references, hypotheses, key), method)


def comparable(references: Corpus, hypotheses: Corpus, key: WordKey) -> tuple[Corpus, Corpus]:
    """Both sides in one vocabulary, that of their words' keys.

    The capital of `ß` is `SS`, so in a pair with such capitals, `ß` and `ss` are the same.
    """
    sides, word_ids = (references, hypotheses), WordIds()
    ids = [word_ids.of(list(map(key, side.words)))[side.ids] for side in sides]
    if key("SS") == "ss" and "ß" in "".join(word_ids):
        doubled = word_ids.of([word.replace("ß", "ss") for word in word_ids])
        in_capitals = np.zeros(len(references), np.bool_)
        for side in sides:
            has_ss = np.array(["SS" in word for word in side.words], np.bool_)
            in_capitals[owners(side.offsets)[has_ss[side.ids]]] = True
        for side, own in zip(sides, ids, strict=True):
            np.copyto(own, doubled[own], where=in_capitals.repeat(side.lengths))
    words = list(word_ids)
    return Corpus(words, ids[0], references.offsets), Corpus(words, ids[1], hypotheses.offsets)


def align_ids(references: Corpus, hypotheses: Corpus, method: str = "minimum") -> Alignments:
    """Like `align_texts`, for two sides in which equal words already have equal ids."""
    costs = METHODS[choose(method, METHODS, "alignment")]
    longer = np.maximum(references.lengths, hypotheses.lengths)
    if longer.max(initial=0) > limits.ALIGNED_WORDS:
        raise AsrlmError(
            f"utterance {longer.argmax() + 1:,} has {longer.max():,} words or characters to align; "
            f"the limit is {limits.ALIGNED_WORDS:,}",
            remedy="Cut the transcripts into shorter utterances.",
        )

    def align_block(pairs: slice) -> tuple[Bytes, Integers]:
        bounds = slice(pairs.start, pairs.stop + 1)
        reference, hypothesis = ((s.ids, s.offsets[bounds]) for s in (references, hypotheses))
        if longer[pairs.start] <= SHORT:
            return _align_short(*reference, *hypothesis, costs)
        long_reference, long_hypothesis = (ids[a:b] for ids, (a, b) in (reference, hypothesis))
        operations = align_long(long_reference, long_hypothesis, *costs)
        return operations, np.bincount(operations, minlength=4)[None]

    long = np.flatnonzero(longer > SHORT)
    cuts = sorted({0, *long.tolist(), *(long + 1).tolist(), len(longer)})
    blocks = [part for a, b in pairwise(cuts) for part in slices(a, b, PAIRS_PER_BLOCK)]
    parts = [
        (np.empty(0, np.uint8), np.empty((0, 4), np.int64)),
        *parallel_map(align_block, blocks),
    ]
    operations, counts = map(np.concatenate, zip(*parts, strict=True))
    return Alignments(operations, offsets_of(counts.sum(axis=1)), counts)


@step_kernel
def _cell(corner: int, left: int, above: int, same: bool, costs: Costs) -> tuple[int, int]:
    paired = corner + (0 if same else costs.substitution) - 2 * costs.gap
    return cheapest_edit(paired, left, above, same)


@kernel
def _fill(table: Integers, reference: Integers, hypothesis: Integers, costs: Costs) -> None:
    """Fill in the table, given the first row and the first column."""
    for i in range(len(reference)):
        above, row, word = table[i], table[i + 1], reference[i]
        best = row[0]
        for j in range(len(hypothesis)):
            best, _ = _cell(above[j], best, above[j + 1], word == hypothesis[j], costs)
            row[j + 1] = best


@kernel
def _trace(
    table: Integers, reference: Integers, hypothesis: Integers, costs: Costs, backwards: Bytes
) -> tuple[int, int, int]:
    """Walk back from the last cell to the first row or column: where it ends, and in how many
    steps."""
    i, j, steps = len(reference), len(hypothesis), 0
    while i and j:
        same = reference[i - 1] == hypothesis[j - 1]
        _, move = _cell(table[i - 1, j - 1], table[i, j - 1], table[i - 1, j], same, costs)
        backwards[steps] = move
        i, j, steps = i - (move != INSERTION), j - (move != DELETION), steps + 1
    return i, j, steps


@kernel
def _align_short(
    references: Integers, starts: Integers, hypotheses: Integers, others: Integers, costs: Costs
) -> tuple[Bytes, Integers]:
    rows = columns = 0
    for pair in range(len(starts) - 1):
        rows = max(rows, starts[pair + 1] - starts[pair])
        columns = max(columns, others[pair + 1] - others[pair])
    table = np.zeros((rows + 1, columns + 1), np.int64)
    backwards = np.empty(rows + columns, np.uint8)
    operations = np.empty(starts[-1] - starts[0] + others[-1] - others[0], np.uint8)
    counts, at = np.zeros((len(starts) - 1, 4), np.int64), 0
    for pair in range(len(counts)):
        reference = references[starts[pair] : starts[pair + 1]]
        hypothesis = hypotheses[others[pair] : others[pair + 1]]
        _fill(table, reference, hypothesis, costs)
        i, j, steps = _trace(table, reference, hypothesis, costs, backwards)
        for step in range(steps + i + j - 1, -1, -1):
            operations[at] = backwards[step] if step < steps else DELETION if i else INSERTION
            counts[pair, operations[at]] += 1
            at += 1
    return operations[:at], counts
