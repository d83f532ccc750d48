import math

import numpy as np
import pytest

import asrlm
from asrlm.rescoring.tuning import tune_weights
from tests.samples import MODEL_WITH_ZERO, jsonl

N1 = jsonl(("u1", "fox red", -10), ("u1", "red fox", -12))


def test_a_tiny_set_gives_a_finite_weight_and_a_note(write, model_m, caplog):
    path, reference = write("h.jsonl", N1), {"u1": "red fox"}
    weights = asrlm.tune(path, reference, lm=model_m)
    assert 0.5791 < weights.lm_weights[0] < math.inf
    assert asrlm.rescore(path, lm=model_m, weights=weights, ref=reference).evaluation.wer == 0
    assert "too small" in caplog.text


@pytest.mark.parametrize(("reference", "used"), [("red fox", False), ("fox red", True)])
def test_a_model_with_zeros_is_used_only_if_its_veto_helps(write, reference, used):
    lists = jsonl(("u1", "red fox", -10), ("u1", "fox red", -12))
    path, model = write("h.jsonl", lists), write("z.arpa", MODEL_WITH_ZERO)
    weights = asrlm.tune(path, {"u1": reference}, lm=model)
    assert (weights.lm_weights[0] != 0) == used
    assert asrlm.rescore(path, lm=model, weights=weights).best["u1"].text == reference


def test_a_model_that_rejects_everything_does_not_hide_a_gain():
    """A word bonus mends rank 1's error, though both have bad rivals close behind them."""
    rank_1, longer, rivals = (0, 0, 1), (-0.5, 1, 0), [(-0.1, 0, 9), (-0.6, 1, 8)] * 10
    acoustic, words, errors = np.tile(np.array([rank_1, longer, *rivals, (-9, 0, 9)]).T, 100)
    terms = np.array([acoustic, acoustic - np.inf, words, 0 * words])
    weights = tune_weights(terms, ["acoustic"], np.arange(101) * 23, errors.astype(int))
    assert weights.word_bonus > 0.5
    assert weights.lm_weights == (0,)


@pytest.mark.parametrize("scale", [0.01, 1, 1000])
def test_planted_weights_are_found_at_any_scale_of_scores(scale):
    acoustic, old_lm, lm, internal_lm, words = np.random.default_rng(0).normal(size=(5, 1500, 8))
    truth = acoustic + 0.4 * old_lm + 0.8 * lm - 0.5 * internal_lm + 0.3 * words
    errors = (truth < truth.max(axis=1, keepdims=True)).astype(int)
    terms = np.array([scale * acoustic, old_lm, lm, internal_lm, words, 0 * words]).reshape(6, -1)
    weights = tune_weights(terms, ["acoustic", "old_lm"], np.arange(1501) * 8, errors.ravel())
    found = weights.vector(["acoustic", "old_lm"])[1:] / scale
    assert found == pytest.approx([0.4, 0.8, -0.5, 0.3, 0], rel=0.2)


@pytest.mark.parametrize(
    ("texts", "clean", "other"),
    [(["train-clean-100"], 6.30, 16.60), ([f"books-{n}" for n in range(1, 5)], 5.96, 15.95)],
)
def test_librispeech_goals(shared, texts, clean, other):
    model = asrlm.train_ngram(
        [shared / f"librispeech/text/{name}.txt.gz" for name in texts], order=4
    )
    for condition, goal in (("clean", clean), ("other", other)):
        dev, test = (shared / f"librispeech/nbest/{part}_{condition}" for part in ("dev", "test"))
        weights = asrlm.tune(dev, dev / "reference.txt", lm=model)
        result = asrlm.rescore(test, lm=model, weights=weights, ref=test / "reference.txt")
        assert 100 * result.evaluation.wer <= goal
