"""Minimum Bayes risk on a lattice, and its confusion network (Xu, Povey, Mangu and Zhu, 2011).

    risk(R) = sum over paths W of P(W | X) errors(W, R)

R has a slot for each word, and an empty one in each gap. An edit-distance recursion over the links
bounds the risk from above, and shows how much probability each word has in each slot. Giving each
slot its likeliest word lowers the bound, so this is repeated until nothing changes. The result
need not be a path of the lattice.
"""

from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.compute.kernels import kernel
from asrlm.core.hypotheses.confusion_network import ConfusionNetwork, TimedWord
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.core.models.automaton import EPSILON
from asrlm.metrics.edits import DELETION, INSERTION
from asrlm.search.lattices.oracle import align_link, check_table
from asrlm.search.lattices.paths import Paths, best_path, log_forward, prune
from asrlm.search.totals import LIKELY_BEAM

MOST_ROUNDS = 20
LIKELY_LINKS = 30_000
INSERTION_COST = 1 + 1e-5  # so that a word rather fills an empty slot than lies between two


class _Links(NamedTuple):
    sources: Integers
    targets: Integers
    labels: Integers
    shares: Floats  # of all the probability that enters the link's target
    times: Floats  # for each node


def likely_part(lattice: Lattice, totals: Floats) -> Lattice:
    """Without the links whose best path is millions of times less likely than the best of all."""
    return prune(lattice, totals, beam=LIKELY_BEAM, links=LIKELY_LINKS)


def confusion_network(lattice: Lattice, totals: Floats) -> ConfusionNetwork:
    """P(W | X) is in proportion to exp(total), and every link must lie on a possible path."""
    best = best_path(lattice, totals)
    following = _with_gaps(lattice.labels[best.links])
    for _ in range(MOST_ROUNDS):
        slots = following
        tallies = _tally_words(lattice, totals, slots)
        posteriors, rows = tallies[0], np.arange(len(slots))
        improves = posteriors.max(axis=1) > posteriors[rows, slots] + 1e-9
        if not improves.any():
            break
        following = _with_gaps(np.where(improves, posteriors.argmax(axis=1), slots))
    return ConfusionNetwork(
        lattice.utterance,
        [
            _rivals(lattice, tallies[:, slot], int(word))
            for slot, word in enumerate(slots)
            if word != EPSILON or posteriors[slot, EPSILON + 1 :].any()
        ],
    )


def timed_words(path: Paths, totals: Floats) -> list[TimedWord]:
    """A path's words with their own times, and their posteriors in slots made from this path."""
    lattice = path.lattice
    links = path.links[lattice.has_word[path.links]]
    labels = lattice.labels[links]
    posteriors = _tally_words(lattice, totals, _with_gaps(labels))[0, 1::2]
    times = np.zeros(lattice.nodes) if lattice.times is None else lattice.times
    starts, ends = times[lattice.sources[links]].tolist(), times[lattice.targets[links]].tolist()
    return [
        TimedWord(lattice.words[label], float(posteriors[n, label]), starts[n], ends[n])
        for n, label in enumerate(labels.tolist())
    ]


def _with_gaps(labels: Integers) -> Integers:
    words = labels[labels != EPSILON]
    slots = np.full(2 * len(words) + 1, EPSILON, np.int32)
    slots[1::2] = words
    return slots


def _rivals(lattice: Lattice, tallies: Floats, first: int) -> list[TimedWord]:
    posteriors = tallies[0]
    labels = sorted(np.flatnonzero(posteriors).tolist(), key=lambda w: (w != first, -posteriors[w]))
    return [
        TimedWord(
            lattice.words[w], float(posteriors[w]), *(tallies[1:, w] / posteriors[w]).tolist()
        )
        for w in labels
    ]


def _tally_words(lattice: Lattice, totals: Floats, slots: Integers) -> Floats:
    """By slot and word: the posterior, and the start and end times weighted by it."""
    check_table(lattice, len(slots) + 1, rows=3 * len(lattice.words))
    forward = log_forward(lattice, totals)
    shares = np.exp(forward[lattice.sources] + totals - forward[lattice.targets])
    times = np.zeros(lattice.nodes) if lattice.times is None else lattice.times
    links = _Links(lattice.sources, lattice.targets, lattice.labels, shares, times)
    return _trace_back(links, slots, _expected_errors(links, slots), len(lattice.words))


@kernel
def _expected_errors(links: _Links, slots: Integers) -> Floats:
    """By node and number of slots used: the mean errors of the ways to the node."""
    errors = np.zeros((len(links.times), len(slots) + 1))
    for slot in range(len(slots)):
        errors[0, slot + 1] = errors[0, slot] + (slots[slot] != EPSILON)
    after, moves = np.empty(len(slots) + 1), np.empty(len(slots) + 1, np.uint8)
    for link in range(len(links.labels)):
        source, target, share = links.sources[link], links.targets[link], links.shares[link]
        align_link(links.labels[link], errors[source], slots, INSERTION_COST, after, moves)
        for used in range(len(after)):
            errors[target, used] += share * after[used]
    return errors


@kernel
def _trace_back(links: _Links, slots: Integers, errors: Floats, words: int) -> Floats:
    """Send a probability of 1 from the end back along the moves, and see what fills each slot."""
    tallies, mass = np.zeros((3, len(slots), words)), np.zeros(errors.shape)
    mass[-1, -1] = 1.0
    after, moves = np.empty(len(slots) + 1), np.empty(len(slots) + 1, np.uint8)
    for link in range(len(links.labels) - 1, -1, -1):
        source, target, word = links.sources[link], links.targets[link], links.labels[link]
        align_link(word, errors[source], slots, INSERTION_COST, after, moves)
        moving = 0.0
        for used in range(len(slots), -1, -1):
            moving += links.shares[link] * mass[target, used]
            if moving == 0:
                continue
            if moves[used] == DELETION:
                tallies[0, used - 1, EPSILON] += moving
                continue
            fills = moves[used] != INSERTION
            if fills:
                tallies[0, used - 1, word] += moving
                tallies[1, used - 1, word] += moving * links.times[source]
                tallies[2, used - 1, word] += moving * links.times[target]
            mass[source, used - fills] += moving
            moving = 0.0
    moving = 0.0
    for slot in range(len(slots) - 1, -1, -1):  # the slots skipped before the first link
        moving += mass[0, slot + 1]
        tallies[0, slot, EPSILON] += moving
    return tallies
