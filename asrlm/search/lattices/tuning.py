"""Tunes weights on lattices, with the objective that lists use and only three expansions of each.

The first expansion finds the best path under a wide range of LM weights, and so a place to start.
The second keeps the best part of each lattice there. Then, in turn, the best paths under the
present weights join a pool of candidates, and the weights are tuned on the pool (Och, 2003).
The third does that again under the tuned weights.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Protocol, TypeVar

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, offsets_of
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.hypotheses.nbest import ACOUSTIC, OLD_LM
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.search.lattices.collection import LatticeSet
from asrlm.search.lattices.nbest import best_paths
from asrlm.search.lattices.paths import Paths, best_path, prune
from asrlm.search.lattices.terms import link_totals, term_weights
from asrlm.search.lists.space import count_errors
from asrlm.search.tuning import tune_weights
from asrlm.search.tuning.close_calls import close_calls, term_sizes

LM_SCALES = tuple(3.0**power for power in range(-3, 6))  # in sizes of the acoustic score
OLD_LM_SHARES = (0.0, 0.75)
KEPT_LINKS = 3000
PATHS_PER_ROUND = 100
MOST_ROUNDS = 5
SETTLED = 1.02  # the growth of the pool below which rounds stop

Candidates = list[tuple[str, Floats]]  # texts, with their terms
Result = TypeVar("Result")


class Searchable(Protocol):
    """What tuning uses of `ScoredLattices`."""

    @property
    def lattices(self) -> LatticeSet: ...
    @property
    def columns(self) -> Sequence[str]: ...
    @property
    def models(self) -> int: ...
    def map(
        self, function: Callable[[Lattice], Result], weights: Weights, task: str
    ) -> Iterator[Result]: ...


def tune_on_lattices(
    lattices: Searchable, references: Transcripts, held: Mapping[str, float] | None = None
) -> Weights:
    pool = _Pool(references)
    weights = _starting_point(lattices, pool, held or {})

    def totals(lattice: Lattice) -> Floats:
        return link_totals(lattice, term_weights(weights, lattices.columns))

    def best_part(lattice: Lattice) -> Lattice:
        return prune(lattice, totals(lattice), links=KEPT_LINKS)

    # The best part depends on the weights, and may lack the paths that show the tuned ones' harm.
    for _ in range(2):
        kept = list(lattices.map(best_part, weights, "Finding candidates"))
        for _ in range(MOST_ROUNDS):
            before = len(pool)
            for lattice in kept:
                pool.add(
                    lattice.utterance,
                    _measure(best_paths(lattice, totals(lattice), PATHS_PER_ROUND)),
                )
            terms, offsets, errors = pool.table()
            weights = tune_weights(terms, lattices.columns, offsets, errors, held)
            if len(pool) < SETTLED * before:
                break
    return weights


def _measure(paths: Paths) -> Candidates:
    return list(zip(paths.texts(), paths.terms().T, strict=True))


def _starting_point(lattices: Searchable, pool: "_Pool", held: Mapping[str, float]) -> Weights:
    """The probe with the fewest errors. Its paths become rank 1 in the pool."""
    probes = [
        replace(weights, column_weights={**weights.column_weights, **held})
        for weights in _probes(lattices.models, _sizes(lattices.lattices, pool.references))
    ]
    by_term = [term_weights(weights, lattices.columns) for weights in probes]

    def winners(lattice: Lattice) -> tuple[str, Candidates]:
        """Where a probe leaves no path possible, the path of the first, which has no LM, stands."""
        found: Candidates = []
        for weights in by_term:
            path = best_path(lattice, totals := link_totals(lattice, weights))
            found += found[:1] if found and path.sums(totals)[0] == -np.inf else _measure(path)
        return lattice.utterance, found

    by_utterance = dict(lattices.map(winners, probes[len(probes) // 2], "Trying weights"))
    utterances = [utterance for utterance in by_utterance for _ in probes]
    texts = Corpus.of(text for found in by_utterance.values() for text, _ in found)
    errors = count_errors(utterances, pool.references, texts).reshape(-1, len(probes))
    best = int(errors.sum(axis=0).argmin())
    for utterance, found in by_utterance.items():
        pool.add(utterance, [found[best], *found])
    return probes[best]


def _sizes(lattices: LatticeSet, references: Transcripts) -> dict[str, float]:
    """That of each of the recogniser's columns, among the paths with the best acoustic scores."""

    def nearest(lattice: Lattice) -> tuple[str, Candidates]:
        paths = best_paths(lattice, link_totals(lattice, {ACOUSTIC: 1.0}), PATHS_PER_ROUND)
        return lattice.utterance, _measure(paths)

    pool = _Pool(references)
    for utterance, found in lattices.map(nearest, "Measuring scores"):
        pool.add(utterance, found)
    terms, offsets, errors = pool.table()
    names = sorted(lattices.columns, key=lambda name: name != ACOUSTIC)
    terms = terms[list(map(lattices.columns.index, names))]
    sizes = term_sizes(terms, len(names), offsets, close_calls(terms[0], offsets, errors))
    return dict(zip(names, sizes.tolist(), strict=True))


def _probes(models: int, sizes: Mapping[str, float]) -> list[Weights]:
    shares = (OLD_LM_SHARES if models else (1.0,)) if OLD_LM in sizes else (0.0,)
    return [
        Weights(
            lm_weights=tuple(weight * (1 - share) / models for _ in range(models)),
            column_weights={OLD_LM: weight * share / sizes[OLD_LM]} if OLD_LM in sizes else {},
        )
        for weight in (sizes[ACOUSTIC] * scale for scale in (0, *LM_SCALES))
        for share in shares
    ]


class _Pool:
    """Each utterance's candidates so far: their texts and terms."""

    def __init__(self, references: Transcripts) -> None:
        self.references = references
        self._lists: dict[str, dict[str, Floats]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._lists.values()))

    def add(self, utterance: str, candidates: Candidates) -> None:
        self._lists.setdefault(utterance, {}).update(candidates)

    def table(self) -> tuple[Floats, Integers, Integers]:
        """The terms, the offsets of the lists, and the errors."""
        lists = self._lists.values()
        utterances = [utterance for utterance, texts in self._lists.items() for _ in texts]
        errors = count_errors(utterances, self.references, Corpus.of(chain(*lists)))
        terms = np.array([row for candidates in lists for row in candidates.values()]).T.copy()
        return terms, offsets_of(list(map(len, lists))), errors
