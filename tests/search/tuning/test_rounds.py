import math

import asrlm
from asrlm.core.hypotheses.nbest import Hypothesis, NBestLists
from asrlm.metrics.settings import ScoringSettings
from asrlm.search.terms import Terms
from asrlm.search.tuning.rounds import Pool, tune_in_rounds

IDS = [f"u{number}" for number in range(10)]
TERMS = Terms.of(["acoustic", "other"])


def found(*rows):
    return NBestLists.of(
        Hypothesis(utterance, text, {"acoustic": acoustic, "other": other})
        for utterance in IDS
        for text, acoustic, other in rows
    )


def new_pool():
    return Pool(TERMS, asrlm.Transcripts.of(dict.fromkeys(IDS, "owl")), ScoringSettings())


def test_a_pool_keeps_each_text_once_at_its_highest_total_and_in_the_order_of_coming():
    pool = new_pool()
    searches = [found(("fox", 0, 0), ("owl", -9, -1)), found(("owl", -0.4, 2), ("fox", -5, 0))]
    pool.add(searches, asrlm.Weights())
    lists, errors = pool.lists()
    assert list(lists.texts) == ["fox", "owl"] * 10
    assert lists.columns["acoustic"].tolist() == [0, -0.4] * 10
    assert errors.tolist() == [1, 0] * 10


def test_an_impossible_text_keeps_its_best_acoustic_score():
    pool, weights = new_pool(), asrlm.Weights(column_weights={"other": 1})
    pool.add([found(("fox", -1, -math.inf)), found(("fox", -9, -math.inf))], weights)
    assert pool.lists()[0].columns["acoustic"].tolist() == [-1] * 10


def test_each_round_searches_with_the_last_weights_until_nothing_new_is_found():
    """The right text lies 0.4 below the wrong one, and has 2 more of the other term."""
    asked = []

    def search(weights):
        asked.append(weights)
        return [found(("fox", 0, 0), ("owl", -0.4, 2))]

    weights = tune_in_rounds(search, new_pool(), asrlm.Weights(), rounds=9)
    assert asked == [asrlm.Weights(), weights]
    assert weights.column_weights["other"] > 0.2
