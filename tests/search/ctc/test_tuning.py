import json
from itertools import product

import numpy as np
import pytest

import asrlm
from asrlm.core.hypotheses.nbest import Hypothesis, NBestLists
from asrlm.search.ctc.tuning import pooled, tune_search
from asrlm.search.lists.space import ListSpace
from tests.search.ctc.tiny import LETTERS, frames


class Indifferent:
    def score(self, sentences, contexts=None):
        return [0.0] * len(sentences)


@pytest.mark.parametrize(
    ("harmed", "has_oovs", "is_kept"),
    [(3, False, True), (6, False, False), (1, True, True), (3, True, False)],
)
def test_a_word_bonus_and_an_oov_penalty_must_save_a_standard_error_each(harmed, has_oovs, is_kept):
    """A bonus saves 9 - harmed errors, with a standard error of sqrt(9 + harmed)."""
    references = {f"u{i}": "a b" if i < 9 else "a" for i in range(9 + harmed)}
    lists = NBestLists.of(
        Hypothesis(utterance, text, {"acoustic": score})
        for utterance in references
        for text, score in [("a", 0.0), ("a b", -0.2)]
    )
    scored = ListSpace(lists).with_models([Indifferent()])
    scored.terms[-1, :2] = has_oovs  # in both texts of the first list
    tuned = tune_search(scored, asrlm.Transcripts.of(references), {})
    assert (tuned.word_bonus > 0.2) if is_kept else (tuned.word_bonus == 0)


def test_the_weight_of_departures_is_tuned_on_the_pooled_lists():
    """The right text lies 0.4 below the wrong one, and has 2 more departures."""
    references = {f"u{i}": "owl" for i in range(10)}
    searches = [
        NBestLists.of(Hypothesis(u, text, {"acoustic": a, "departures": d}) for u in references)
        for text, a, d in [("fox", 0.0, 0), ("owl", -9.0, -1), ("owl", -0.4, 2)]
    ]
    scored = ListSpace(pooled(searches)).with_models([Indifferent()])
    tuned = tune_search(scored, asrlm.Transcripts.of(references), {})
    assert 0.2 < tuned.column_weights["departures"] < 4.5


def test_searches_that_each_find_new_texts_pool_into_one_list_for_an_utterance():
    searches = [
        NBestLists.of(
            Hypothesis(u, text, {"acoustic": -n}) for u in "ab" for n, text in enumerate(texts)
        )
        for texts in (["fox", "box"], ["owl", "howl"])
    ]
    assert list(pooled(searches).texts) == ["fox", "box", "owl", "howl"] * 2


@pytest.fixture
def tune(tmp_path, write):
    """The model has enough words to learn spelling from, and mends every utterance."""
    words = ["".join(letters) for letters in product("redfoxwl", repeat=4)]
    model = asrlm.train_ngram([*words, *["red fox"] * 500], order=2, smoothing="witten-bell")
    labels = write("labels.json", json.dumps(LETTERS))

    def tune(ids, **options):
        scores = frames("red", {"_": 0.6, " ": 0.4}, "fox")
        np.savez(tmp_path / "dev.npz", **dict.fromkeys(ids, scores))
        dev = asrlm.read_hypotheses(tmp_path / "dev.npz", labels=labels)
        return asrlm.tune(dev, dict.fromkeys(ids, "red fox"), lm=model, **options)

    return tune


@pytest.mark.parametrize(
    ("ids", "factors"), [(["a-1", "a-2"], ["spelling", "cache"]), (["a-1", "b-1"], ["spelling"])]
)
def test_the_factors_that_apply_share_the_models_weight(tune, ids, factors):
    tuned = tune(ids)
    assert tuned.lm_weights[0] > 0
    assert tuned.column_weights == dict.fromkeys(factors, tuned.lm_weights[0])


def test_a_factor_can_be_held_off(tune):
    tuned = tune(["a-1", "a-2"], column_weights={"cache": 0})
    assert tuned.column_weights["spelling"] == tuned.lm_weights[0] > 0
    assert not tuned.column_weights.get("cache")


@pytest.mark.parametrize(("count", "is_tuned"), [(99, False), (100, True)])
def test_departures_are_tuned_only_on_enough_utterances(tune, count, is_tuned):
    assert ("departures" in tune([f"u{i}" for i in range(count)]).column_weights) == is_tuned


@pytest.mark.parametrize("count", [2, 100])
def test_the_weight_of_departures_can_be_held(tune, count):
    tuned = tune([f"u{i}" for i in range(count)], column_weights={"departures": 0.25})
    assert tuned.column_weights["departures"] == 0.25
