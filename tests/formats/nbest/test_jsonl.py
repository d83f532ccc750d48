import json

import pytest

import asrlm
from tests.samples import jsonl

GOOD = jsonl(("u1", "red", -1))


def test_utterances_may_interleave_and_markers_are_no_words(write):
    text = jsonl(("u2", "<s> a </s>", -1), (7, "b", -1), ("u2", "c", {"acoustic": None}))
    result = asrlm.rescore(write("h.jsonl", text))
    assert dict(result.transcripts) == {"u2": "a", "7": "b"}
    assert [h.score for h in result.ranking("u2")] == [-1, -float("inf")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (GOOD[:30], "not valid JSON"),
        (GOOD.replace("-1", '"low"'), "numbers for scores"),
        (GOOD.replace("-1", '"inf"'), "plus infinity"),
        (GOOD.replace("-1", "true"), "numbers for scores"),
        (GOOD.replace("-1", "NaN"), "NaN"),
        (GOOD.replace('"text"', '"txt"'), "text"),
        (GOOD.replace("acoustic", "am"), "no score is named 'acoustic'"),
        (GOOD.replace("u1", "u 1"), "has a space"),
        (jsonl(("u1", "a", {"acoustic": 1, "old_lm": 2})), "the same score columns"),
    ],
)
def test_a_bad_line_is_named(write, line, message):
    with pytest.raises(asrlm.AsrlmError, match=f"h.jsonl, line 2: .*{message}"):
        asrlm.read_hypotheses(write("h.jsonl", GOOD + line))


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("as_list", [False, True])
def test_the_objects_may_be_indented_or_in_a_list_and_numbers_quoted(indent, as_list, write):
    rows = [
        {"utterance": "u1", "text": t, "scores": {"acoustic": s}}
        for t, s in [("a", -2), ("b", "-1")]
    ]
    text = "\n".join(json.dumps(value, indent=indent) for value in ([rows] if as_list else rows))
    ranking = asrlm.rescore(write("h.json", text)).ranking("u1")
    assert [(h.text, h.score) for h in ranking] == [("b", -1), ("a", -2)]
