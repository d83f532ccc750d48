"""Minimum Bayes risk: pick the hypothesis with the fewest expected errors, not the likeliest.

risk(W) = sum over W' in the list of P(W' | X) errors(W', W)
"""

import numpy as np

from asrlm.core.compute.arrays import Floats, offsets_of, owners, ranges, row_blocks, row_sums
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.progress import progress
from asrlm.metrics.settings import ScoringSettings
from asrlm.search.totals import LIKELY_BEAM

CANDIDATES = 200  # in a list, so that time grows with its length and not with the square
PAIRS_PER_BLOCK = 1 << 15


def expected_errors(lists: NBestLists, posteriors: Floats, scoring: ScoringSettings) -> Floats:
    """The risk of each list's likeliest hypotheses. The others are no candidates: their risk is
    infinite. One that is beyond the beam does not count as a possible truth either."""
    texts, own_list = scoring.units(lists.texts), owners(lists.offsets)
    best = np.maximum.reduceat(posteriors, lists.offsets[:-1])[own_list]
    is_likely = posteriors >= best * np.exp(-LIKELY_BEAM)
    places = np.argsort(np.lexsort((-posteriors, own_list))) - lists.offsets[own_list]
    likely, candidates = map(np.flatnonzero, (is_likely, is_likely & (places < CANDIDATES)))
    bounds = np.searchsorted(likely, lists.offsets)
    starts, sizes = bounds[own_list[candidates]], np.diff(bounds)[own_list[candidates]]
    risks = np.full(len(posteriors), np.inf)
    with progress("Weighing risks", len(candidates)) as advance:
        for first, stop in row_blocks(offsets_of(sizes), PAIRS_PER_BLOCK):
            block = slice(first, stop)
            choices = np.repeat(candidates[block], sizes[block])
            truths = likely[ranges(starts[block], sizes[block])]
            costs = posteriors[truths] * scoring.unit_errors(
                texts.take(truths), texts.take(choices)
            )
            risks[candidates[block]] = row_sums(costs, offsets_of(sizes[block]))
            advance(stop - first)
    return risks.round(12)  # so that rounding errors break no tie
