import math

import numpy as np
import pytest

import asrlm
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.sentences.corpus import Corpus
from asrlm.search.lists.scored import hypothesis_errors
from asrlm.search.terms import OOVS, WORDS, Policy, Term, Terms, model_term
from asrlm.search.tuning import tune_weights
from tests.samples import MODEL_WITH_ZERO, jsonl

N1 = jsonl(("u1", "fox red", -10), ("u1", "red fox", -12))
LM1, LM2 = map(model_term, range(2))


def tuned(columns, size, errors, *declared):
    """On lists of one size. A term that is not declared is a column of the input, or a count."""
    columns = {name: np.ravel(scores).astype(float) for name, scores in columns.items()}
    offsets = np.arange(0, len(errors) + 1, size)
    lists = NBestLists(list(map(str, offsets[1:])), offsets, Corpus.of([""] * len(errors)), columns)
    counts = [Term(name) for name in (WORDS, OOVS) if name in columns]
    return tune_weights(Terms.of(list(columns), [*counts, *declared]), lists, np.array(errors, int))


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
    columns = {"acoustic": acoustic, LM1: acoustic - np.inf, WORDS: words}
    weights = tuned(columns, 23, errors, Term(LM1, Policy.NOT_NEGATIVE, start=0.5))
    assert weights.word_bonus > 0.5
    assert weights.lm_weights == (0,)


@pytest.mark.parametrize("scale", [0.01, 1, 1000])
def test_planted_weights_are_found_at_any_scale_of_scores(scale):
    acoustic, old_lm, lm, internal_lm, words = np.random.default_rng(0).normal(size=(5, 1500, 8))
    truth = acoustic + 0.4 * old_lm + 0.8 * lm - 0.5 * internal_lm + 0.3 * words
    errors = (truth < truth.max(axis=1, keepdims=True)).astype(int)
    columns = {"acoustic": scale * acoustic, "old_lm": old_lm, LM1: lm, LM2: internal_lm}
    weights = tuned({**columns, WORDS: words}, 8, errors.ravel())
    found = np.array([weights.column_weights["old_lm"], *weights.lm_weights, weights.word_bonus])
    assert found / scale == pytest.approx([0.4, 0.8, -0.5, 0.3], rel=0.2)


def test_each_term_is_tuned_by_its_own_policy():
    acoustic, lm, factor, harmful, held = np.random.default_rng(0).normal(size=(5, 1500, 8))
    truth = acoustic + 0.8 * (lm + factor) - 0.1 * harmful + 2 * held
    errors = (truth < truth.max(axis=1, keepdims=True)).ravel()
    weights = tuned(
        {"acoustic": acoustic, LM1: lm, "factor": factor, "harmful": harmful, "held": held},
        8,
        errors,
        Term("factor", Policy.TIED, tied_to=(LM1,)),
        Term("harmful", Policy.NOT_NEGATIVE),
        Term("held", Policy.FIXED, default=2.0),
    )
    assert weights.lm_weights[0] == pytest.approx(0.8, rel=0.1)
    assert weights.column_weights == {"factor": weights.lm_weights[0], "harmful": 0, "held": 2}


@pytest.mark.parametrize(
    ("harmed", "has_oovs", "is_kept"),
    [(3, False, True), (6, False, False), (1, True, True), (3, True, False)],
)
def test_terms_that_must_gain_save_a_standard_error_each(harmed, has_oovs, is_kept):
    """A bonus saves 9 - harmed errors, with a standard error of sqrt(9 + harmed)."""
    size = 9 + harmed
    oovs = [has_oovs] * 2 + [0] * (2 * size - 2)  # in both texts of the first list
    columns = {"acoustic": [0, -0.2] * size, WORDS: [1, 2] * size, OOVS: oovs}
    doubtful = (Term(name, Policy.IF_IT_GAINS) for name in (WORDS, OOVS))
    weights = tuned(columns, 2, [1, 0] * 9 + [0, 1] * harmed, *doubtful)
    assert (weights.word_bonus > 0.2) if is_kept else (weights.word_bonus == 0)


def test_the_scale_that_made_the_references_is_found():
    """Hypothesis 0 or 1 is said, with the odds of a known scale; the other has many errors."""
    random = np.random.default_rng(0)
    gaps = random.exponential(8, 4000)
    second_said = random.random(4000) < 1 / (1 + np.exp(0.25 * gaps))
    errors = 5 * np.column_stack([second_said, ~second_said]).ravel()
    weights = tuned({"acoustic": np.column_stack([0 * gaps, -gaps])}, 2, errors)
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
    """A LibriSpeech dev set under a trigram, and its references."""
    model = asrlm.train_ngram(shared / "librispeech/text/train-clean-100.txt.gz")

    def of(name):
        folder = shared / "librispeech/nbest" / name
        scored = asrlm.read_hypotheses(folder).with_models([model])
        references = asrlm.read_transcripts(folder / "reference.txt")
        return scored, references

    return of


def test_a_hopeless_hypothesis_in_each_real_list_leaves_the_weights(table):
    scored, references = table("dev_other")
    lists, errors = scored.lists, hypothesis_errors(scored.lists, references, scored.scoring)
    firsts, ends = lists.offsets[:-1], lists.offsets[1:]
    rows = np.insert(np.arange(len(errors)), ends, firsts)
    padded, is_new = lists.take(rows), np.insert(np.zeros(len(errors)), ends, 1)
    for name, change in {"acoustic": -100, LM1: -3, WORDS: 1}.items():
        padded.columns[name] += change * is_new
    weights = tune_weights(scored.terms, padded, errors[rows] + is_new.astype(int))
    assert weights == tune_weights(scored.terms, lists, errors)


def test_twenty_utterances_do_no_harm_on_average(table):
    scored, references = table("dev_clean")
    random = np.random.default_rng(0)
    draws = [random.choice(scored.lists.utterances, 20, replace=False).tolist() for _ in range(8)]
    trials = [scored.only(drawn).tune(references) for drawn in draws]
    first_pass, *errors = scored.errors_under(references, [asrlm.Weights(lm_weights=(0,)), *trials])
    assert np.mean(errors) <= first_pass
