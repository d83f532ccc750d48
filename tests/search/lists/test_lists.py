import math
import random

import jiwer
import pytest

import asrlm
from asrlm import Weights
from tests.samples import LN_10, MODEL_WITH_ZERO, MODEL_WITHOUT_UNKNOWN, jsonl, random_sentences

N1 = [("fox red", -10), ("red fox", -12)]


@pytest.fixture
def rank(write, model_m):
    def rank(hypotheses, weight, model=model_m, mbr=False, **others):
        path = write("h.jsonl", jsonl(*(("u1", *hypothesis) for hypothesis in hypotheses)))
        weights = Weights(lm_weights=(weight,), **others)
        result = asrlm.rescore(path, lm=model, weights=weights, mbr=mbr)
        ranking = result.ranking("u1")
        assert [h.text for h in ranking if h.chosen] == [result.best["u1"].text]
        return result.best["u1"].text, [h.score for h in ranking], [h.posterior for h in ranking]

    return rank


def near(values):
    return pytest.approx(values, abs=1e-4)


def test_scores_add_as_natural_logs(rank):
    assert rank(N1, 1)[:2] == ("red fox", near([-14.0723, -15.5262]))


def test_a_zero_counts_as_nothing_at_weight_zero_and_forbids_at_any_other(rank, write):
    model = write("z.arpa", MODEL_WITH_ZERO)
    assert rank(N1, 0, model)[1] == [-10, -12]
    assert rank(N1, -1, model) == ("fox red", near([-10 + 2.4 * LN_10, -math.inf]), [1, 0])


@pytest.mark.parametrize("mbr", [False, True])
def test_when_all_are_impossible_the_first_pass_stands(rank, write, mbr):
    hypotheses = [("red fox", -9), ("red fox fox", -1)]
    assert rank(hypotheses, 1, write("z.arpa", MODEL_WITH_ZERO), mbr)[0] == "red fox"


def test_an_empty_hypothesis_can_win(rank):
    assert rank([("red", -1), ("", -1)], 1)[:2] == ("", near([-3.0723, -3.3026]))


@pytest.mark.parametrize("mbr", [False, True])
def test_duplicates_do_not_add_up(rank, mbr):
    assert rank([("red fox", -3), ("red fox", -3), ("fox red", -2.5)], 0, mbr=mbr)[0] == "fox red"


@pytest.mark.parametrize("words", [("red", "fox"), ("fox", "red")])
def test_the_first_wins_a_tie(rank, words):
    assert rank([(word, -2) for word in words], 0)[0] == words[0]


def test_large_scores_do_not_overflow(rank):
    assert rank([("red", 900), ("fox", 899)], 0)[2] == near([0.7311, 0.2689])


def test_a_closed_vocabulary_is_opened_with_a_note(rank, write, caplog):
    model = write("closed.arpa", MODEL_WITHOUT_UNKNOWN)
    assert rank([("red owl", -1), ("fox red", -1)], 1, model)[:2] == (
        "red owl",
        near([-4.9144, -6.5262]),
    )
    assert "rarest word" in caplog.text


def test_every_term_of_the_total(write, model_m):
    class Constant:
        def score(self, sentences, contexts=None):
            return [-7.0] * len(sentences)

    path = write("h.jsonl", jsonl(("u1", "RED Owl", {"old_lm": -9, "acoustic": -12})))
    weights = Weights(
        lm_weights=(2, -3), word_bonus=5, oov_penalty=-0.25, column_weights={"old_lm": 0.5}
    )
    best = asrlm.rescore(path, lm=[model_m, Constant()], weights=weights).best["u1"]
    assert best.text == "RED Owl"
    assert best.score == near(-12 + 0.5 * -9 + 2 * -2.0 * LN_10 + -3 * -7 + 5 * 2 - 0.25)


@pytest.mark.parametrize("seed", range(10))
def test_minimum_bayes_risk_equals_brute_force(rank, seed):
    rng = random.Random(seed)
    scores = {text: rng.uniform(-2, 0) for text in random_sentences(seed, 12, 3)}

    def risk(candidate):
        return sum(
            math.exp(s) * jiwer.wer(text, candidate) * len(text.split())
            for text, s in scores.items()
        )

    assert rank(list(scores.items()), 0, mbr=True)[0] == min(scores, key=risk)


@pytest.mark.parametrize("answer", [[math.nan, 0], [0], [math.inf, 0]])
def test_a_faulty_scorer_is_refused(rank, answer):
    class Faulty:
        def score(self, sentences, contexts=None):
            return answer

    with pytest.raises(asrlm.AsrlmError, match=r"Faulty\.score"):
        rank(N1, 1, Faulty())
