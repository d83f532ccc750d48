import math

import numpy as np
import pytest

import asrlm
from asrlm.core.compute.arrays import offsets_of, ranges
from asrlm.search.combiner import best_of_each, combine
from asrlm.search.lists.space import hypothesis_errors
from asrlm.search.tuning import tune_weights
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


def test_the_scale_that_made_the_references_is_found():
    """Hypothesis 0 or 1 is said, with the odds of a known scale; the other has many errors."""
    random = np.random.default_rng(0)
    gaps = random.exponential(8, 4000)
    second_said = random.random(4000) < 1 / (1 + np.exp(0.25 * gaps))
    terms = np.pad([np.column_stack([0 * gaps, -gaps]).ravel()], [(0, 2), (0, 0)])
    errors = 5 * np.column_stack([second_said, ~second_said]).ravel()
    weights = tune_weights(terms, ["acoustic"], np.arange(4001) * 2, errors)
    assert weights.posterior_scale == pytest.approx(0.25, rel=0.1)


def test_repeating_a_hypothesis_leaves_the_weights(write, model_m):
    repeated = jsonl(*[("u1", "fox red", -10)] * 5, ("u1", "red fox", -12), ("u1", "fox red", -13))
    once, often = (
        asrlm.tune(write("h.jsonl", lists), {"u1": "red fox"}, lm=model_m)
        for lists in (N1, repeated)
    )
    assert often == once


def test_scores_that_would_overflow_are_refused(write, model_m):
    path = write("h.jsonl", jsonl(("u1", "fox red", 1e308), ("u1", "red fox", -1e308)))
    with pytest.raises(asrlm.AsrlmError, match="overflow"):
        asrlm.tune(path, {"u1": "red fox"}, lm=model_m)


@pytest.fixture(scope="module")
def table(shared):
    """The terms, offsets and errors of a LibriSpeech dev set under a trigram."""
    model = asrlm.train_ngram(shared / "librispeech/text/train-clean-100.txt.gz")

    def of(name):
        folder = shared / "librispeech/nbest" / name
        scored = asrlm.read_hypotheses(folder).with_models([model])
        references = asrlm.read_transcripts(folder / "reference.txt")
        return scored.terms, scored.lists.offsets, hypothesis_errors(scored.lists, references)

    return of


def test_a_hopeless_hypothesis_in_each_real_list_leaves_the_weights(table):
    terms, offsets, errors = table("dev_other")
    firsts, ends = offsets[:-1], offsets[1:]
    one_more_word = terms[:, firsts] + np.array([[-100], [-3], [1], [0]])
    padded = tune_weights(
        np.insert(terms, ends, one_more_word, axis=1),
        ["acoustic"],
        offsets + np.arange(len(offsets)),
        np.insert(errors, ends, errors[firsts] + 1),
    )
    assert padded == tune_weights(terms, ["acoustic"], offsets, errors)


def test_twenty_utterances_do_no_harm_on_average(table):
    terms, offsets, errors = table("dev_clean")
    random, tuned = np.random.default_rng(0), []
    for _ in range(8):
        drawn = random.choice(len(offsets) - 1, 20, replace=False)
        sizes = np.diff(offsets)[drawn]
        rows = ranges(offsets[drawn], sizes)
        weights = tune_weights(terms[:, rows], ["acoustic"], offsets_of(sizes), errors[rows])
        totals = combine(terms, weights.vector(["acoustic"]))
        tuned.append(errors[best_of_each(totals, offsets)].sum())
    assert np.mean(tuned) <= errors[offsets[:-1]].sum()
