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
        (GOOD.replace("-1", '"-1"'), "numbers for scores"),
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
