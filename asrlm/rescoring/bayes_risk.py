"""Minimum Bayes risk: pick the hypothesis with the fewest expected errors, not the likeliest.

risk(W) = sum over W' in the list of P(W' | X) errors(W', W)
"""

import numpy as np

from asrlm.core.arrays import Floats, offsets_of, owners, ranges, row_blocks, row_sums
from asrlm.core.nbest import NBestLists
from asrlm.core.progress import progress
from asrlm.core.vocabulary import fold
from asrlm.metrics.alignment import align_ids

PAIRS_PER_BLOCK = 1 << 15


def expected_errors(lists: NBestLists, posteriors: Floats) -> Floats:
    """Each hypothesis's risk. One with posterior 0 is no candidate: its risk is infinite."""
    texts, possible = lists.texts.respell(fold), np.flatnonzero(posteriors)
    bounds = np.searchsorted(possible, lists.offsets)
    own_list = owners(bounds)
    starts, sizes = bounds[own_list], np.diff(bounds)[own_list]
    risks = np.full(len(posteriors), np.inf)
    with progress("Weighing risks", len(possible)) as advance:
        for first, stop in row_blocks(offsets_of(sizes), PAIRS_PER_BLOCK):
            block = slice(first, stop)
            candidates = np.repeat(possible[block], sizes[block])
            truths = possible[ranges(starts[block], sizes[block])]
            errors = align_ids(texts.take(truths), texts.take(candidates)).errors
            risks[possible[block]] = row_sums(posteriors[truths] * errors, offsets_of(sizes[block]))
            advance(stop - first)
    return risks.round(12)  # so that rounding errors break no tie
