"""Small random lattices, and what listing every path says of them."""

import math
import random
from typing import NamedTuple

import numpy as np

from asrlm.core.hypotheses.lattice_draft import Draft, build_lattice

WORDS = ["", "a", "b", "c", "d"]


class Path(NamedTuple):
    links: tuple[int, ...]
    text: str


def random_lattice(seed, *, words_on_nodes=False):
    """Nodes are numbered at random. A chain through all of them makes sure of a path."""
    rng = random.Random(seed)
    size = rng.randint(2, 8)
    pairs = [(n, n + 1) for n in range(size - 1)]
    pairs += [tuple(sorted(rng.sample(range(size), 2))) for _ in range(rng.randint(0, 12))]
    rng.shuffle(pairs)
    of_node = [0, *(rng.randrange(len(WORDS)) for _ in range(size))]
    labels = [of_node[s] if words_on_nodes else rng.randrange(len(WORDS)) for s, _ in pairs]
    names = np.array(rng.sample(range(100), size))
    draft = Draft(
        utterance=f"u{seed}",
        path=None,
        nodes=np.sort(names),
        start=None,
        end=None,
        sources=names[[source for source, _ in pairs]],
        targets=names[[target for _, target in pairs]],
        labels=np.array(labels),
        spellings=WORDS,
        columns={"acoustic": np.array([rng.uniform(-3, 0) for _ in pairs])},
    )
    return build_lattice(draft)


def all_paths(lattice, node=0):
    if node == lattice.nodes - 1:
        return [Path((), "")]
    return [
        Path((link, *rest.links), f"{lattice.words[lattice.labels[link]]} {rest.text}".strip())
        for link in np.flatnonzero(lattice.sources == node).tolist()
        for rest in all_paths(lattice, lattice.targets[link])
    ]


def total(path, scores):
    return math.fsum(scores[link] for link in path.links)


def ranked_texts(lattice, score):
    """Each distinct text with the best score of its paths, best first."""
    best = {}
    for path in all_paths(lattice):
        best[path.text] = max(best.get(path.text, -math.inf), score(path))
    return sorted(best.items(), key=lambda item: -item[1])


def edit_distance(first, second):
    row = list(range(len(second) + 1))
    for i, word in enumerate(first, 1):
        above, row = row, [i]
        for j, other in enumerate(second, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (word != other)))
    return row[-1]
