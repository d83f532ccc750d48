"""Hypotheses given as Python objects."""

import numpy as np
import pytest

import asrlm
from tests.samples import LN_10

REFERENCE = {"u1": "red fox"}
RECORDS = [
    {"utterance": "u1", "text": "fox red", "scores": {"acoustic": -10}},
    {"utterance": "u1", "text": "red fox", "scores": {"acoustic": np.float32(-12)}},
]


@pytest.mark.parametrize("given", [list, tuple, asrlm.read_hypotheses])
def test_records_are_lists(model_m, given):
    result = asrlm.rescore(given(RECORDS), lm=model_m, weights=asrlm.Weights(lm_weights=(1,)))
    assert result.best == {"u1": asrlm.Choice("red fox", pytest.approx(-12 - 0.9 * LN_10))}


def test_a_text_may_be_a_list_of_words():
    assert asrlm.rescore([{**RECORDS[0], "text": ["red", "fox"]}]).transcripts == REFERENCE


@pytest.mark.parametrize("text", [None, float("nan"), [5, 6]])
def test_a_missing_text_or_token_ids_are_no_words(text):
    with pytest.raises(asrlm.AsrlmError, match="no string or list of words"):
        asrlm.rescore([{**RECORDS[0], "text": text}])


def test_compare_takes_records_and_numpy_orders():
    sets = {"dev": RECORDS, "dev_ref": REFERENCE, "test": RECORDS, "test_ref": REFERENCE}
    [row] = asrlm.compare(train="red fox", smoothing="katz", order=np.int64(2), **sets).rows
    assert (row.order, row.wer) == (2, 0)


@pytest.mark.parametrize(
    "given",
    [
        RECORDS[0],
        {"u1": [("red fox", -1.0)]},
        [{"utterance": "u1", "text": "red fox", "score": -1.0}],
        [{**RECORDS[0], "scores": {"acoustic": "-1"}}],
    ],
)
def test_other_shapes_are_shown_the_right_one(given):
    with pytest.raises(asrlm.AsrlmError, match="Give a list of dicts like"):
        asrlm.rescore(given)


@pytest.mark.parametrize("missing", [None, np.nan])
def test_a_missing_id_is_refused(missing):
    with pytest.raises(asrlm.AsrlmError, match="id is"):
        asrlm.rescore([{"utterance": missing, "text": "red fox", "scores": {"acoustic": -1}}])
    with pytest.raises(asrlm.AsrlmError, match="id is"):
        asrlm.wer({missing: "red fox"}, {missing: "red fox"})
    with pytest.raises(asrlm.AsrlmError, match="id is"):
        asrlm.decode({missing: np.eye(2) * 9}, labels=["<blank>", "a"])


def test_none_is_the_log_of_zero_as_null_is_in_a_file():
    scores = {"fox red": None, "red fox": -12}
    records = [{"utterance": 1, "text": t, "scores": {"acoustic": s}} for t, s in scores.items()]
    assert dict(asrlm.rescore(records).transcripts) == {"1": "red fox"}
