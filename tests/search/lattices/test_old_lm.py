"""`--old-lm` takes the model that made the graph, whatever else the graph costs hold."""

from dataclasses import replace

import numpy as np
import pytest

import asrlm
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.search.lattices.collection import LatticeSet
from asrlm.search.lattices.space import LatticeSpace


@pytest.fixture(scope="module")
def kaldi(shared):
    return shared / "formats/kaldi/librispeech"


def with_other_costs(kaldi, size, seed):
    """Each word has a pronunciation cost and one for each phone's transitions, a fifth of the
    words a silence after them, and each link a cost for its duration."""
    rng = np.random.default_rng(seed)
    for lattice in asrlm.read_hypotheses(kaldi / "lat.1.gz", words=kaldi / "words.txt").lattices:
        of_word = [0, *(rng.exponential(0.5) + 0.3 * len(word) for word in lattice.words[1:])]
        silence = 1.4 * lattice.has_word * (rng.random(lattice.links) < 0.2)
        costs = np.take(of_word, lattice.labels) + silence + rng.exponential(1, lattice.links)
        graph = lattice.columns["old_lm"] - size * costs
        yield replace(lattice, columns={**lattice.columns, "old_lm": graph})


@pytest.mark.parametrize("size", [0, 0.5, 1, 3])
def test_the_right_model_passes_and_another_is_refused(kaldi, books_4gram, size):
    lattices = LatticeSet(with_other_costs(kaldi, size, seed=0), "lat", None)
    right = LatticeSpace(lattices, SourceOptions(old_lm=kaldi / "old.arpa.gz"))
    assert "graph" in right.with_models([]).terms
    with pytest.raises(asrlm.AsrlmError, match="graph costs were not made with"):
        LatticeSpace(lattices, SourceOptions(old_lm=books_4gram)).with_models([])


def test_lists_are_checked_too(kaldi, books_4gram):
    with pytest.raises(asrlm.AsrlmError, match="graph costs were not made with"):
        asrlm.read_hypotheses(kaldi / "nbest", old_lm=books_4gram)
