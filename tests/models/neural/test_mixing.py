import numpy as np
import pytest

pytest.importorskip("torch")

import asrlm
from asrlm.models.mixture.model import Mixture
from tests.models.distributions import state_after, walk
from tests.models.neural.test_model import random_model


@pytest.mark.parametrize("unit", ["word", "char"])
def test_a_network_mixes_with_an_ngram_that_has_other_words(unit):
    network = random_model(architecture="lstm", unit=unit, carry_state=True)
    mixture = Mixture([asrlm.train_ngram(["red fox", "a red ox"], order=2), network])
    state = state_after(mixture, ["red"], "far fox")
    scores = mixture.distribution(state)
    assert np.exp(scores).sum() == pytest.approx(1, abs=1e-5)
    words = mixture.vocabulary[3:]
    assert scores[3:] == pytest.approx([mixture.advance(state, w)[0] for w in words], abs=1e-4)
    expected = walk(mixture, "a ox ran rex", "far fox")
    assert mixture.score(["a ox ran rex"], ["far fox"])[0] == pytest.approx(expected, abs=1e-4)
