"""Sweeps over a lattice, given a total for each link: the best path, posteriors and pruning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, offsets_of, row_sums
from asrlm.core.compute.kernels import kernel
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.hypotheses.nbest import OLD_LM, NBestLists
from asrlm.core.models.automaton import EPSILON
from asrlm.core.sentences.corpus import Corpus
from asrlm.search.terms import WORDS, Term, Terms
from asrlm.search.totals import totals_of

USUAL_LM_WEIGHT = 10.0  # of HMM recognisers
ROUNDING = 1e-11  # of a path's total, when summed in another order
LEAST_DENSITY = 10  # links kept for each of the best path's, so that long utterances keep rivals


def own_totals(lattice: Lattice, lm_weight: float = 1.0) -> Floats:
    """Under the recogniser's own weights, and `lm_weight` if it states none for its LM."""
    weights = dict(Terms.of(list(lattice.columns), [Term(WORDS)]).weights_of(lattice.own_weights))
    if OLD_LM not in lattice.own_weights.column_weights:
        weights[OLD_LM] = lm_weight
    return totals_of({**lattice.columns, WORDS: lattice.has_word.astype(np.float32)}, weights)


class Paths(NamedTuple):
    """Path i goes through `links[offsets[i]:offsets[i + 1]]` of its lattice."""

    lattice: Lattice
    links: Integers
    offsets: Integers

    @staticmethod
    def join(parts: Sequence["Paths"]) -> "Paths":
        """Of one lattice."""
        lengths = np.concatenate([np.diff(part.offsets) for part in parts])
        return Paths(
            parts[0].lattice, np.concatenate([p.links for p in parts]), offsets_of(lengths)
        )

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    def texts(self) -> Corpus:
        labels = self.lattice.labels[self.links]
        return Corpus(self.lattice.words, labels, self.offsets).without(labels == EPSILON)

    def sums(self, scores: Floats) -> Floats:
        return row_sums(scores[self.links], self.offsets)

    def as_list(self) -> NBestLists:
        """With a column for each of the lattice's."""
        lattice = self.lattice
        columns = {name: self.sums(scores) for name, scores in lattice.columns.items()}
        offsets = np.array([0, self.size])
        return NBestLists([lattice.utterance], offsets, self.texts(), columns, lattice.path)

    def side_by_side(self) -> Lattice:
        """A lattice in which these paths share only the start and the end."""
        is_last = np.zeros(len(self.links), np.bool_)
        is_last[self.offsets[1:] - 1] = True
        inner = self.lattice.targets[self.links[~is_last]]
        targets = np.where(is_last, len(inner) + 1, np.cumsum(~is_last))
        sources = np.roll(np.where(is_last, 0, targets), 1)
        nodes = np.concatenate(([0], inner, [self.lattice.nodes - 1]))
        return self.lattice.rebuilt(nodes, self.links, sources, targets)


def one_path(lattice: Lattice, links: Integers) -> Paths:
    return Paths(lattice, links, offsets_of([len(links)]))


def best_path(lattice: Lattice, totals: Floats) -> Paths:
    """Viterbi's search. The first path wins a tie, and stands if every one is impossible."""
    return one_path(lattice, _viterbi(lattice.sources, lattice.targets, totals, lattice.nodes))


def best_forward(lattice: Lattice, totals: Floats) -> Floats:
    """For each node, the total of the best way to it from the start."""
    return _sweep(lattice.sources, lattice.targets, totals, lattice.nodes, 0, False)


def log_forward(lattice: Lattice, totals: Floats) -> Floats:
    """For each node, the log of the sum over all ways to it from the start."""
    return _sweep(lattice.sources, lattice.targets, totals, lattice.nodes, 0, True)


def link_posteriors(lattice: Lattice, totals: Floats) -> Floats:
    """Forward-backward: each link's share of the sum of exp(total) over all paths."""
    through, everything = _through_links(lattice, totals, add=True)
    return np.exp(through - everything) if everything > -np.inf else np.zeros(lattice.links)


def prune(
    lattice: Lattice, totals: Floats, *, beam: float = np.inf, links: int | None = None
) -> Lattice:
    """Keep the links whose best path is within `beam` of the best of all, and of these about as
    many as `links`, or more if the best path is long. If every path is impossible, all stay."""
    through, best = _through_links(lattice, totals, add=False)
    if best == -np.inf:
        return lattice
    floor = max(best - beam, float(np.finfo(float).min))
    if links is not None:
        links = max(links, LEAST_DENSITY * len(best_path(lattice, totals).links))
        if np.count_nonzero(through >= floor) > links:
            floor = float(np.partition(through, -links)[-links])
    return lattice.only(through + ROUNDING * (1 + abs(best)) >= floor)


def _through_links(lattice: Lattice, totals: Floats, *, add: bool) -> tuple[Floats, float]:
    """The best, or the log sum, of the paths through each link, and of all paths."""
    sources, targets, nodes = lattice.sources, lattice.targets, lattice.nodes
    forward = _sweep(sources, targets, totals, nodes, 0, add)
    backward = _sweep(targets[::-1], sources[::-1], totals[::-1], nodes, nodes - 1, add)
    return forward.take(sources) + totals + backward.take(targets), float(forward[-1])


@kernel
def _sweep(
    sources: Integers, targets: Integers, totals: Floats, nodes: int, start: int, add: bool
) -> Floats:
    scores = np.full(nodes, -np.inf)
    scores[start] = 0.0
    for link in range(len(sources)):
        known, new = scores[targets[link]], scores[sources[link]] + totals[link]
        scores[targets[link]] = np.logaddexp(known, new) if add else max(known, new)
    return scores


@kernel
def _viterbi(sources: Integers, targets: Integers, totals: Floats, nodes: int) -> Integers:
    scores, entered_by = np.full(nodes, -np.inf), np.full(nodes, -1, np.int32)
    scores[0] = 0.0
    for link in range(len(sources)):
        score = scores[sources[link]] + totals[link]
        if score > scores[targets[link]] or entered_by[targets[link]] < 0:
            scores[targets[link]], entered_by[targets[link]] = score, link
    path = [entered_by[nodes - 1]]
    while sources[path[-1]] != 0:
        path.append(entered_by[sources[path[-1]]])
    return np.array(path[::-1])
