"""Gives the rounds of tuning a place to start, and needs only three expansions of each lattice.

The first expansion finds the best path under a wide range of LM weights. The second keeps the best
part of each lattice under the best of those, and the rounds search that part. The third does it
again under the tuned weights.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.hypotheses.nbest import ACOUSTIC, OLD_LM, NBestLists
from asrlm.core.weights import Weights
from asrlm.search.lattices.collection import LatticeSet
from asrlm.search.lattices.nbest import best_paths
from asrlm.search.lattices.paths import Paths, best_path, prune
from asrlm.search.space import LIST_SIZE
from asrlm.search.terms import Policy, Terms, TermWeights
from asrlm.search.totals import totals_of
from asrlm.search.tuning.close_calls import close_calls, term_sizes
from asrlm.search.tuning.rounds import Pool, tune_in_rounds

LM_SCALES = tuple(3.0**power for power in range(-3, 6))  # in sizes of the acoustic score
OLD_LM_SHARES = (0.0, 0.75)
KEPT_LINKS = 3000
MOST_ROUNDS = 5

Expanded = Callable[[Callable[[Lattice], Any], Weights, str], Iterator[Any]]  # `ScoredLattices.map`


def best_list(lattice: Lattice, weights: TermWeights, count: int = LIST_SIZE) -> NBestLists:
    return best_paths(lattice, totals_of(lattice.columns, weights), count).as_list()


def tune_on_lattices(lattices: LatticeSet, expanded: Expanded, pool: Pool) -> Weights:
    def best_part(by_term: TermWeights, lattice: Lattice) -> Lattice:
        return prune(lattice, totals_of(lattice.columns, by_term), links=KEPT_LINKS)

    def search(parts: Sequence[Lattice], weights: Weights) -> Iterator[NBestLists]:
        return map(partial(best_list, weights=pool.terms.weights_of(weights)), parts)

    probes = _probes(pool.terms, _sizes(lattices, pool))
    weights = _best_probe(probes, expanded, pool)
    # The best part depends on the weights, and may lack the paths that show the tuned ones' harm.
    for _ in range(2):
        keep = partial(best_part, pool.terms.weights_of(weights))
        parts = list(expanded(keep, weights, "Finding candidates"))
        weights = tune_in_rounds(partial(search, parts), pool, weights, MOST_ROUNDS)
    return weights


def _best_probe(probes: Sequence[Weights], expanded: Expanded, pool: Pool) -> Weights:
    """The one with the fewest errors. Its paths become rank 1 in the pool."""
    by_term = list(map(pool.terms.weights_of, probes))

    def winners(lattice: Lattice) -> NBestLists:
        """Where a probe leaves no path possible, the path of the first, which has no LM, stands."""
        found: list[Paths] = []
        for weights in by_term:
            path = best_path(lattice, totals := totals_of(lattice.columns, weights))
            found.append(found[0] if found and path.sums(totals)[0] == -np.inf else path)
        return Paths.join(found).as_list()

    lists = NBestLists.join(list(expanded(winners, probes[len(probes) // 2], "Trying weights")))
    errors = pool.errors_in(lists).reshape(-1, len(probes))
    best = int(errors.sum(axis=0).argmin())
    is_best = np.arange(errors.size) % len(probes) == best
    pool.add([lists.first(1, by=is_best.astype(float)), lists], probes[best])
    return probes[best]


def _sizes(lattices: LatticeSet, pool: Pool) -> dict[str, float]:
    """That of each of the recogniser's columns, among the paths with the best acoustic scores."""
    nearest = lattices.map(partial(best_list, weights={ACOUSTIC: 1.0}), "Measuring scores")
    lists = NBestLists.join(list(nearest))
    others = [name for name in lists.columns if name != ACOUSTIC]
    values = np.array([lists.columns[name] for name in (ACOUSTIC, *others)])
    calls = close_calls(values[0], lists.offsets, pool.errors_in(lists))
    sizes = term_sizes(values, [True] * len(others), lists.offsets, calls)
    return dict(zip([ACOUSTIC, *others], sizes.tolist(), strict=True))


def _probes(terms: Terms, sizes: TermWeights) -> list[Weights]:
    """Each shares one LM weight between the old LM and the models."""
    shares = (OLD_LM_SHARES if terms.models else (1.0,)) if OLD_LM in sizes else (0.0,)
    held = {name: terms[name].default or 0.0 for name in terms.having(Policy.FIXED)}
    del held[ACOUSTIC]
    return [
        Weights(
            lm_weights=tuple(weight * (1 - share) / len(terms.models) for _ in terms.models),
            column_weights=({OLD_LM: weight * share / sizes[OLD_LM]} if OLD_LM in sizes else {})
            | held,
        )
        for weight in (sizes[ACOUSTIC] * scale for scale in (0, *LM_SCALES))
        for share in shares
    ]
