"""The n best distinct word sequences: A* search from the end of a lattice back to its start.

Viterbi's forward scores tell exactly how well a partial path can be completed, so partial paths
leave the queue in order of their final totals. Of those with the same words at the same node, only
the first goes on (Soong and Huang, 1991).
"""

import heapq

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.compute.kernels import kernel
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.models.automaton import EPSILON
from asrlm.search.lattices.paths import Paths, best_forward, best_path

MOST_PATHS = 100_000


def best_paths(lattice: Lattice, totals: Floats, n: int) -> Paths:
    """The best path for each of up to n word sequences, best first. Impossible ones are left out,
    unless there is no other."""
    forward = best_forward(lattice, totals)
    if forward[-1] == -np.inf:
        return best_path(lattice, totals)
    graph = lattice.sources, lattice.labels, *lattice.entering()
    paths = Paths(lattice, *_search(*graph, totals, forward, min(n, MOST_PATHS + 1)))
    if paths.size > MOST_PATHS:
        cause = f"would give a list of more than {MOST_PATHS:,} paths"
        raise lattice.refusal(cause, "Ask for fewer.")
    return paths


@kernel
def _search(
    sources: Integers,
    labels: Integers,
    entering: Integers,
    offsets: Integers,
    totals: Floats,
    forward: Floats,
    n: int,
) -> tuple[Integers, Integers]:
    """A partial path is its first link, the partial path after that, the id of its words, and its
    loss against the best path. The queue holds only the next best way to extend each one."""
    end = len(forward) - 1
    partial = [(-1, -1, 0, 0.0)]
    word_ids = {(-1, -1): 0}
    seen = {(end, 0)}
    is_sorted = np.zeros(len(forward), np.bool_)
    links, bounds = [0][:0], [0]

    _sort_best_first(entering[offsets[end] :], sources, totals, forward)
    queue = [(0.0, end, 0, offsets[end])]  # among equal losses, the nearest to the start goes first
    while queue and len(bounds) <= n:
        loss, node, rest, place = heapq.heappop(queue)
        if place + 1 < offsets[node + 1]:
            rival = entering[place + 1]
            extra = forward[node] - (forward[sources[rival]] + totals[rival])
            if extra < np.inf:
                heapq.heappush(queue, (partial[rest][3] + extra, node, rest, place + 1))

        link, words = entering[place] + 0, partial[rest][2]  # adding 0 widens to 64 bits
        source = sources[link] + 0
        if labels[link] != EPSILON:
            words = word_ids.setdefault((words, labels[link] + 0), len(word_ids))
        if (source, words) in seen:
            continue
        seen.add((source, words))
        partial.append((link, rest, words, loss))
        step = len(partial) - 1
        if source == 0:
            while step > 0:
                links.append(partial[step][0])
                step = partial[step][1]
            bounds.append(len(links))
            continue
        if not is_sorted[source]:
            is_sorted[source] = True
            _sort_best_first(
                entering[offsets[source] : offsets[source + 1]], sources, totals, forward
            )
        heapq.heappush(queue, (loss, source, step, offsets[source]))
    return np.array(links), np.array(bounds)


@kernel
def _sort_best_first(links: Integers, sources: Integers, totals: Floats, forward: Floats) -> None:
    ranked = [(-(forward[sources[link]] + totals[link]), link) for link in links]
    heapq.heapify(ranked)
    for place in range(len(links)):
        links[place] = heapq.heappop(ranked)[1]
