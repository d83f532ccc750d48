import math

import pytest

import asrlm
from asrlm.metrics import settings
from asrlm.search.lists import bayes_risk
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


def test_a_stored_scale_multiplies_the_totals(write, model_m):
    path = write("h.jsonl", jsonl(("u1", "fox red", -10), ("u1", "red fox", -12)))
    weights = asrlm.Weights(lm_weights=(4,), posterior_scale=0.1)
    best = asrlm.rescore(path, lm=model_m, weights=weights).ranking("u1")[0]
    lead = -2 + 4 * (2.4 - 0.9) * LN_10
    assert best.posterior == pytest.approx(1 / (1 + math.exp(-0.1 * lead)))


def test_the_risks_of_a_long_list_take_few_alignments_for_each_hypothesis(write, monkeypatch):
    """Two texts in three end in `fox`, so the likeliest of those has the least risk."""
    pairs, align = [], settings.align_ids
    monkeypatch.setattr(settings, "align_ids", lambda *a: pairs.append(len(a[0])) or align(*a))
    lists = jsonl(*(("u1", f"red w{n}{' fox' * (n % 3 > 0)}", -n / 1e4) for n in range(4000)))
    assert asrlm.rescore(write("h.jsonl", lists), mbr=True).best["u1"].text == "red w1 fox"
    assert sum(pairs) == 4000 * bayes_risk.CANDIDATES
