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

from asrlm.core.arrays import Floats, offsets_of
from asrlm.core.corpus import Corpus
from asrlm.core.lattice import Lattice
from asrlm.core.nbest import OLD_LM
from asrlm.core.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.rescoring.lattices.nbest import best_paths
from asrlm.rescoring.lattices.paths import Paths, best_path, prune
from asrlm.rescoring.lattices.terms import link_totals, term_weights
from asrlm.rescoring.lists import count_errors
from asrlm.rescoring.tuning import tune_weights

LM_SCALES = (1 / 16, 1 / 4, 1 / 2, 1, 2, 4, 8, 12, 18, 32)  # decoders' scores differ this much
OLD_LM_SHARES = (0.0, 0.75)
KEPT_LINKS = 3000
PATHS_PER_ROUND = 100
MOST_ROUNDS = 5
# A pool spreads far wider than a recogniser's list, and too flat a softmax inflates the weights.
SHARPNESS = 10.0
SETTLED = 1.02  # the growth of the pool below which rounds stop

Result = TypeVar("Result")


class Searchable(Protocol):
    """What tuning uses of `ScoredLattices`."""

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
    pool = _Pool(references, lattices.columns)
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
            weights = pool.tune(held)
            if len(pool) < SETTLED * before:
                break
    return weights


def _measure(paths: Paths) -> list[tuple[str, Floats]]:
    return list(zip(paths.texts(), paths.terms().T, strict=True))


def _starting_point(lattices: Searchable, pool: "_Pool", held: Mapping[str, float]) -> Weights:
    probes = [
        replace(weights, column_weights={**weights.column_weights, **held})
        for weights in _probes(lattices.models, OLD_LM in lattices.columns)
    ]
    by_term = [term_weights(weights, lattices.columns) for weights in probes]

    def winners(lattice: Lattice) -> tuple[str, list[tuple[str, Floats]]]:
        paths = (best_path(lattice, link_totals(lattice, weights)) for weights in by_term)
        return lattice.utterance, [_measure(path)[0] for path in paths]

    errors = np.zeros(len(probes), np.int64)
    for utterance, found in lattices.map(winners, probes[len(probes) // 2], "Trying weights"):
        pool.add(utterance, found)
        texts = Corpus.of(text for text, _ in found)
        errors += count_errors([utterance] * len(found), pool.references, texts)
    return probes[errors.argmin()]


def _probes(models: int, has_old_lm: bool) -> list[Weights]:
    """The first has no LM, so that each list of the pool opens with a path that is possible."""
    shares = (OLD_LM_SHARES if models else (1.0,)) if has_old_lm else (0.0,)
    return [
        Weights(
            lm_weights=tuple(scale * (1 - share) / models for _ in range(models)),
            column_weights={OLD_LM: scale * share} if has_old_lm else {},
        )
        for scale in (0, *LM_SCALES)
        for share in shares
    ]


class _Pool:
    """Each utterance's candidates so far: their texts and terms."""

    def __init__(self, references: Transcripts, columns: Sequence[str]) -> None:
        self.references, self._columns = references, list(columns)
        self._lists: dict[str, dict[str, Floats]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._lists.values()))

    def add(self, utterance: str, candidates: list[tuple[str, Floats]]) -> None:
        self._lists.setdefault(utterance, {}).update(candidates)

    def tune(self, held: Mapping[str, float] | None) -> Weights:
        lists, columns = self._lists.values(), self._columns
        offsets = offsets_of(list(map(len, lists)))
        utterances = [utterance for utterance, texts in self._lists.items() for _ in texts]
        errors = count_errors(utterances, self.references, Corpus.of(chain(*lists)))
        terms = np.array([row for candidates in lists for row in candidates.values()]).T.copy()
        return tune_weights(terms, columns, offsets, errors, held, SHARPNESS)
