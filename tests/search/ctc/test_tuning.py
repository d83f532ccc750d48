import json
from itertools import product

import numpy as np
import pytest

import asrlm
from tests.search.ctc.tiny import LETTERS, frames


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
