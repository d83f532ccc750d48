"""Runs a smoother over the counts, lowest order first, and stores the answers as tables."""

from functools import partial

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, log_of, offsets_of
from asrlm.core.compute.kernels import parallel_map
from asrlm.core.models.ngram_tables import NgramData, NgramTables
from asrlm.core.models.trie import ABSENT
from asrlm.core.progress import progress
from asrlm.core.sentences.vocabulary import END_ID, START_ID
from asrlm.models.ngram.counts import NgramCounts
from asrlm.models.ngram.fitting import FittedSmoother
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.smoothing.base import Histories


def estimate_model(counts: NgramCounts, fitted: FittedSmoother) -> NgramModel:
    view, trie = fitted.view, fitted.view.trie
    log_probabilities = counts.workspace.zeros(len(trie.words), np.float32)
    backoffs = counts.workspace.zeros(len(trie.children) - 1, np.float32)

    unigrams = _estimate_unigrams(fitted)
    unigrams[[START_ID] if counts.sentence_end else [START_ID, END_ID]] = 0
    log_probabilities[trie.level(1)] = log_of(unigrams).clip(max=0)

    def estimate_block(level: int, block: tuple[slice, Integers]) -> int:
        histories, bounds = block
        entries, sizes = slice(bounds[0], bounds[-1]), np.diff(bounds)
        ngram_counts = view.counts(level, entries)
        lower = log_probabilities[counts.links[entries]]
        log_probabilities[entries] = lower  # which stands where a history has no counts

        # A history's n-grams either all have counts or have none.
        seen = sizes > 0
        seen[seen] = ngram_counts[bounds[:-1][seen] - bounds[0]] > 0
        if not seen.any():
            return len(ngram_counts)
        counted = slice(None) if ngram_counts.all() else ngram_counts > 0
        estimate = fitted.estimate(
            Histories(
                level,
                ngram_counts[counted].astype(np.float64),
                np.exp(lower[counted], dtype=np.float64),
                offsets_of(sizes[seen]),
            ),
            lambda place: histories.start + int(np.flatnonzero(seen)[place]),
        )
        log_probabilities[entries][counted] = log_of(estimate.probabilities).clip(max=0)
        backoffs[histories][seen] = log_of(estimate.backoffs)
        return len(ngram_counts)

    with progress("Smoothing", len(trie.words)) as advance:
        for level in range(2, view.order + 1):
            for done in parallel_map(partial(estimate_block, level), view.history_blocks(level)):
                advance(done)
    return NgramModel(NgramData(counts.vocabulary, NgramTables(trie, log_probabilities, backoffs)))


def _estimate_unigrams(fitted: FittedSmoother) -> Floats:
    """The empty history is one like any other, but its back-off is multiplied out."""
    counts = fitted.view.counts(1, fitted.view.trie.level(1))
    probabilities, seen = np.full(len(counts), fitted.floor), np.flatnonzero(counts)
    if len(seen):
        lower, offsets = probabilities[seen], offsets_of([len(seen)])
        histories = Histories(1, counts[seen].astype(np.float64), lower, offsets)
        estimate = fitted.estimate(histories, lambda _: ABSENT)
        probabilities *= estimate.backoffs[0]
        probabilities[seen] = estimate.probabilities
    return probabilities
