"""Runs a smoother over the counts, lowest order first, and stores the answers as tables."""

from functools import partial

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, log_of, offsets_of
from asrlm.core.compute.kernels import parallel_map
from asrlm.core.models.ngram_tables import NgramData, NgramTables
from asrlm.core.progress import progress
from asrlm.core.sentences.vocabulary import START_ID
from asrlm.models.ngram.count_view import CountView
from asrlm.models.ngram.counts import NgramCounts
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.smoothing.base import Estimator, Histories, LowerOrders, Smoother


def estimate_model(
    counts: NgramCounts, smoother: Smoother, order: int, held_out: Integers | None = None
) -> NgramModel:
    """`held_out` is a token stream; without one, a method that needs it takes `counts.sample`."""
    view = CountView(counts, order, smoother.lower_orders, held_out)
    estimator, trie = smoother.fit(view), view.trie
    log_probabilities = counts.workspace.zeros(len(trie.words), np.float32)
    backoffs = counts.workspace.zeros(len(trie.children) - 1, np.float32)

    floor = 0.0 if smoother.lower_orders is LowerOrders.ZERO else 1 / view.predictable
    unigrams = _estimate_unigrams(view, estimator, floor)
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
        estimate = estimator(
            Histories(
                level,
                ngram_counts[counted].astype(np.float64),
                np.exp(lower[counted], dtype=np.float64),
                offsets_of(sizes[seen]),
            )
        )
        log_probabilities[entries][counted] = log_of(estimate.probabilities).clip(max=0)
        backoffs[histories][seen] = log_of(estimate.backoffs)
        return len(ngram_counts)

    with progress("Smoothing", len(trie.words)) as advance:
        for level in range(2, order + 1):
            for done in parallel_map(partial(estimate_block, level), view.history_blocks(level)):
                advance(done)
    return NgramModel(NgramData(counts.vocabulary, NgramTables(trie, log_probabilities, backoffs)))


def _estimate_unigrams(view: CountView, estimator: Estimator, floor: float) -> Floats:
    """The empty history is one like any other, but its back-off is multiplied out."""
    counts = view.counts(1, view.trie.level(1))
    probabilities, seen = np.full(len(counts), floor), np.flatnonzero(counts)
    if len(seen):
        lower, offsets = probabilities[seen], offsets_of([len(seen)])
        estimate = estimator(Histories(1, counts[seen].astype(np.float64), lower, offsets))
        probabilities *= estimate.backoffs[0]
        probabilities[seen] = estimate.probabilities
    probabilities[START_ID] = 0
    return probabilities
