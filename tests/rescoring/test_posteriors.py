import math

import pytest

import asrlm
from tests.samples import LN_10, jsonl


@pytest.mark.parametrize(("new", "old", "divisor"), [(0.5, 0.25, 1), (4, 0, 4), (3, 2, 5)])
def test_totals_are_divided_by_lm_weights_that_pass_one(write, model_m, new, old, divisor):
    lists = jsonl(
        ("u1", "fox red", {"acoustic": -10, "old_lm": -1}),
        ("u1", "red fox", {"acoustic": -12, "old_lm": -3}),
    )
    weights = asrlm.Weights(lm_weights=(new,), column_weights={"old_lm": old})
    ranking = asrlm.rescore(write("h.jsonl", lists), lm=model_m, weights=weights).ranking("u1")
    lead = -2 + old * -2 + new * (2.4 - 0.9) * LN_10
    posteriors = {hypothesis.text: hypothesis.posterior for hypothesis in ranking}
    assert posteriors["red fox"] == pytest.approx(1 / (1 + math.exp(-lead / divisor)))
