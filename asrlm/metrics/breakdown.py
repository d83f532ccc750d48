"""Where the errors are: by speaker, utterance, length, frequency and word."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from asrlm.core.compute.arrays import Flags, Integers, offsets_of, owners
from asrlm.core.sentences.corpus import Corpus, WordIds
from asrlm.metrics.alignment import WordKey
from asrlm.metrics.edits import DELETION, INSERTION, MATCH, SUBSTITUTION
from asrlm.metrics.wer import AlignedTranscripts, WordErrors

# The least value of each class.
LENGTHS, FREQUENCIES = (0, 1, 6, 11, 21, 41), (0, 1, 10, 100, 1000)


@dataclass(frozen=True)
class Confusion:
    reference: str | None  # None for an insertion
    hypothesis: str | None  # None for a deletion
    count: int


def errors_by(aligned: AlignedTranscripts, groups: Sequence[str]) -> Mapping[str, WordErrors]:
    """`groups` has a name for each utterance."""
    names = WordIds()
    members = names.of(groups)
    counts = aligned.alignments.counts[np.argsort(members, kind="stable")]
    parts = np.split(counts, offsets_of(np.bincount(members))[1:-1])
    pooled = (WordErrors.pooled(part, aligned.error_unit) for part in parts)
    return dict(zip(names, pooled, strict=False))


def counts_by_length(aligned: AlignedTranscripts, lengths: Integers) -> dict[str, Integers]:
    """For each class, each utterance's matches, substitutions, deletions and insertions in it."""
    return _counts_by(aligned, lengths[owners(aligned.alignments.offsets)], LENGTHS)


def counts_by_frequency(
    aligned: AlignedTranscripts, frequencies: Mapping[str, int], key: WordKey
) -> dict[str, Integers]:
    """The same by the frequency of the reference's word or, for an insertion, the inserted one."""
    operations = aligned.alignments.operations
    values = np.zeros(len(operations), np.int64)
    for side, lacking in ((aligned.hypotheses, DELETION), (aligned.references, INSERTION)):
        of_words = np.array([frequencies.get(key(word), 0) for word in side.words], np.int64)
        values[operations != lacking] = of_words[side.ids]
    return _counts_by(aligned, values, FREQUENCIES)


def _counts_by(
    aligned: AlignedTranscripts, values: Integers, starts: Sequence[int]
) -> dict[str, Integers]:
    """`values` has one for each operation."""
    operations, offsets, _ = aligned.alignments
    shape = len(starts), len(aligned.utterances), 4
    places = np.searchsorted(starts, values, "right") - 1, owners(offsets), operations
    counts = np.bincount(np.ravel_multi_index(places, shape), minlength=math.prod(shape))
    names = [f"{low}" + f"-{high - 1}" * (high > low + 1) for low, high in pairwise(starts)]
    return dict(zip([*names, f"{starts[-1]}+"], counts.reshape(shape), strict=True))


def errors_of_tokens(aligned: AlignedTranscripts) -> Integers:
    """For each reference word, and then the utterance's end. An insertion counts for the next."""
    operations, offsets, _ = aligned.alignments
    takes_word = operations != INSERTION
    tokens = np.cumsum(takes_word) - takes_word + owners(offsets)
    size = len(aligned.references.ids) + len(aligned.references)
    return np.bincount(tokens[operations != MATCH], minlength=size)


def commonest_errors(
    aligned: AlignedTranscripts, limit: int, key: WordKey
) -> Mapping[str, list[Confusion]]:
    """Spelled as they are compared, the most frequent first, and then in alphabetical order."""
    operations = aligned.alignments.operations
    words = sorted({*map(key, aligned.references.words), *map(key, aligned.hypotheses.words)})
    spellings = [None, *words]
    said = _ids_along(aligned.references, operations != INSERTION, words, key)
    heard = _ids_along(aligned.hypotheses, operations != DELETION, words, key)

    def commonest(operation: int) -> list[Confusion]:
        keys = (said * len(spellings) + heard)[operations == operation]
        pairs, counts = np.unique(keys, return_counts=True)
        top = np.argsort(-counts, kind="stable")[:limit]
        return [
            Confusion(spellings[pair // len(spellings)], spellings[pair % len(spellings)], count)
            for pair, count in zip(pairs[top].tolist(), counts[top].tolist(), strict=True)
        ]

    kinds = {"substitutions": SUBSTITUTION, "deletions": DELETION, "insertions": INSERTION}
    return {name: commonest(operation) for name, operation in kinds.items()}


def _ids_along(side: Corpus, present: Flags, words: Sequence[str], key: WordKey) -> Integers:
    """For each operation, this side's word as 1 + its place in `words`, or 0."""
    ids = np.zeros(len(present), np.int64)
    ids[present] = 1 + WordIds(words).of(list(map(key, side.words)))[side.ids]
    return ids
