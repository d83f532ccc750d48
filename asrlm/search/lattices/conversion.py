"""Between lists and lattices, and from a rescored lattice to one that a file can hold."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from asrlm.core.compute.arrays import Floats, offsets_of
from asrlm.core.hypotheses.lattice import PRONUNCIATION, Lattice
from asrlm.core.hypotheses.nbest import ACOUSTIC, OLD_LM, NBestLists
from asrlm.core.weights import Weights
from asrlm.search.lattices.nbest import best_paths
from asrlm.search.lattices.paths import Paths, own_totals, prune
from asrlm.search.terms import OOVS, WORDS, Terms
from asrlm.search.totals import totals_of

STORED = (ACOUSTIC, OLD_LM, PRONUNCIATION)  # the columns that lattice files have room for


def lattices_of(lists: NBestLists) -> Iterator[Lattice]:
    """Each hypothesis is a path of its own, which opens with a link that has its scores."""
    names = list(lists.columns)
    for utterance, (first, stop) in zip(lists.utterances, pairwise(lists.offsets), strict=True):
        texts = lists.texts[first:stop]
        used, ids = np.unique(texts.ids, return_inverse=True)
        labels = np.insert(ids + 1, texts.offsets[:-1], 0).astype(np.int32)
        offsets = offsets_of(texts.lengths + 1)
        columns: dict[str, Floats] = {name: np.zeros(len(labels)) for name in names}
        for name in names:
            columns[name][offsets[:-1]] = lists.columns[name][first:stop]
        loose_links = Lattice(
            utterance=utterance,
            words=["", *(texts.words[word] for word in used)],
            nodes=2,
            sources=np.zeros_like(labels),
            targets=np.ones_like(labels),
            labels=labels,
            columns=columns,
            path=lists.path,
        )
        yield Paths(loose_links, np.arange(len(labels)), offsets).side_by_side()


def list_of(lattice: Lattice, n: int, lm_weight: float = 1.0) -> NBestLists:
    """The n best distinct word sequences by `own_totals`, with the lattice's columns."""
    return best_paths(lattice, own_totals(lattice, lm_weight), n).as_list()


def as_first_pass(lattice: Lattice, terms: Terms, given: Weights, beam: float) -> Lattice:
    """A rescored lattice as a recogniser would write it: its own weights give the same totals.

    The features are folded into the one LM column, whose weight is the sum of the models'.
    """
    weights = terms.weights_of(given)
    lattice = prune(lattice, totals_of(lattice.columns, weights), beam=beam)
    columns = {name: scores for name, scores in lattice.columns.items() if name in STORED}
    own = {name: weights[name] for name in columns}
    if weights.keys() - {*STORED, WORDS, OOVS}:
        language = {n: w for n, w in weights.items() if n not in (ACOUSTIC, PRONUNCIATION, WORDS)}
        scale = sum(w for name, w in language.items() if name in (OLD_LM, *terms.models))
        own[OLD_LM] = scale if scale > 0 else 1.0
        columns[OLD_LM] = totals_of(lattice.columns, language) / own[OLD_LM]
    own_weights = Weights(
        column_weights=own, word_bonus=weights[WORDS], posterior_scale=given.posterior_scale
    )
    return replace(lattice, columns=columns, own_weights=own_weights)
