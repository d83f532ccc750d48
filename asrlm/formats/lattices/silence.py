"""Finds the links of a lattice whose words are names of silence."""

import numpy as np

from asrlm.core.compute.arrays import Flags, Integers
from asrlm.core.compute.kernels import kernel
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.text.silence import BARE, NAMES, silences


def without_silence(lattice: Lattice) -> Lattice:
    """Links of silence keep their scores and times, but have no word."""
    if NAMES.isdisjoint(map(str.lower, lattice.words)):
        return lattice
    silent = silences(lattice.words, is_framed=_is_framed(lattice), has_lexicon=True)
    return lattice.respelled(lambda word: "" if word in silent else word)


def _is_framed(lattice: Lattice) -> bool:
    """Whether a bare name of silence opens a path, and another closes one."""
    sources, targets, has_word = lattice.sources, lattice.targets, lattice.has_word
    is_bare = np.array([word.lower() in BARE for word in lattice.words])[lattice.labels]
    opens = _before_any_word(sources, targets, has_word, lattice.nodes)
    backwards = targets[::-1].copy(), sources[::-1].copy(), has_word[::-1].copy()
    closes = _before_any_word(*backwards, lattice.nodes)[::-1]
    return bool((is_bare & opens & ~closes).any() and (is_bare & closes & ~opens).any())


@kernel
def _before_any_word(sources: Integers, targets: Integers, has_word: Flags, nodes: int) -> Flags:
    """Which links can be reached from the first link's source without passing a word."""
    reached = np.zeros(nodes, np.bool_)
    reached[sources[0]] = True
    for link in range(len(sources)):
        reached[targets[link]] |= reached[sources[link]] and not has_word[link]
    flags: Flags = reached[sources]
    return flags
