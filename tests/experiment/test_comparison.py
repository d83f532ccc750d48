import csv
import json
from pathlib import Path

import pytest

import asrlm

SETS = {"dev": "dev.jsonl", "dev_ref": "dev.txt", "test": "test.jsonl", "test_ref": "test.txt"}
pytestmark = pytest.mark.usefixtures("study")


def test_a_row_is_what_the_single_steps_give():
    comparison = asrlm.compare(
        train="train.txt", smoothing="mle,katz", order=[1, 2], out="out", **SETS
    )
    assert [(row.smoothing, row.order) for row in comparison.rows] == [
        ("mle", 1),
        ("mle", 2),
        ("katz", 1),
        ("katz", 2),
    ]
    row, model = comparison.rows[3], asrlm.train_ngram("train.txt", smoothing="katz", order=2)
    assert row.weights == asrlm.tune("dev.jsonl", "dev.txt", lm=model)
    on_dev, on_test = (
        asrlm.rescore(
            f"{name}.jsonl", lm=model, weights="out/weights/katz-2-gram.json", ref=f"{name}.txt"
        )
        for name in ("dev", "test")
    )
    assert (row.dev_wer, row.wer) == (on_dev.evaluation.wer, on_test.evaluation.wer)
    assert comparison.first_pass_wer == on_test.evaluation.first_pass_wer > row.wer
    assert comparison.oracle_wer == 0
    assert row.perplexity == asrlm.perplexity("test.txt", model, keyed=True).perplexity
    assert asrlm.read_transcripts("out/transcripts/katz-2-gram.txt") == on_test.transcripts
    assert row.change == pytest.approx(row.wer - comparison.first_pass_wer)
    assert row.change_interval[0] < row.change < row.change_interval[1] < 0
    assert row.p_value == pytest.approx(4 / 10_001)  # the least possible, times four rows


def test_the_files_of_a_row_that_is_gone_are_kept_and_named(caplog):
    for order in (1, 1, 2):
        assert "lacks" not in caplog.text
        asrlm.compare(train="train.txt", smoothing="katz", order=order, out="out", **SETS)
    assert "rows that this run lacks: 'katz-1-gram'" in caplog.text
    assert Path("out/transcripts/katz-1-gram.txt").exists()


def test_the_verdict_names_the_choice_of_dev_and_its_equals():
    comparison = asrlm.compare(
        train="train.txt", smoothing=["absolute", "kneser-ney"], order=[1, 2], **SETS
    )
    assert {comparison.dev_choice, *comparison.indistinguishable} == {
        "absolute 2-gram",
        "kneser-ney 2-gram",
    }
    assert f"Dev picks {comparison.dev_choice}" in str(comparison)


def test_test_references_change_no_weight_and_no_choice(write):
    other = "".join(
        f"{utterance} w3 w1 zebra\n" for utterance in asrlm.read_transcripts("test.txt")
    )
    real, changed = (
        asrlm.compare(train="train.txt", order=2, **SETS | {"test_ref": reference})
        for reference in ("test.txt", write("other.txt", other))
    )
    assert real.dev_choice == changed.dev_choice
    for one, another in zip(real.rows, changed.rows, strict=True):
        assert one.weights == another.weights
        assert list(one.aligned.hypotheses) == list(another.aligned.hypotheses)
        assert one.wer != another.wer


def test_another_vocabulary_is_marked_and_names_stay_text():
    asrlm.train_ngram("train.txt", vocabulary_size=9).save("=1+1|*.arpa")
    comparison = asrlm.compare(
        train="train.txt", smoothing="mle", lm="=1+1|*.arpa", out="out", **SETS
    )
    assert [row.shares_vocabulary for row in comparison.rows] == [True, False]
    assert "Another vocabulary" in str(comparison)
    table = list(csv.DictReader(Path("out/results.csv").read_text().splitlines()))
    assert [row["name"] for row in table] == ["first pass", "mle 3-gram", "'=1+1|*.arpa", "oracle"]
    assert (
        float(table[2]["wer"]) == json.loads(Path("out/results.json").read_text())["rows"][1]["wer"]
    )
    assert "| =1+1\\|\\*.arpa |" in Path("out/results.md").read_text()


def test_a_model_in_memory_is_never_taken_from_the_cache():
    texts = ["train.txt", ["w1 w0"] * 3]
    first, second = (
        asrlm.compare(lm=asrlm.train_ngram(text), out="out", **SETS).rows[0] for text in texts
    )
    assert first.wer < second.wer


def test_raw_prose_is_pointed_to_prepare(caplog):
    asrlm.compare(train=["Red, fox!"], smoothing="witten-bell", **SETS)
    assert "asrlm prepare" in caplog.text


def test_bad_input_leaves_no_folder(write):
    write("train.txt", b"caf\xe9")
    with pytest.raises(asrlm.AsrlmError, match="not UTF-8"):
        asrlm.compare(train="train.txt", out="out", **SETS)
    assert not Path("out").exists()


def test_the_confidences_of_devs_choice_are_those_of_rescore(cli):
    model = asrlm.train_ngram("train.txt", smoothing="katz", order=2)
    model.save("katz.asrlm")
    comparison = asrlm.compare(lm="katz.asrlm", **SETS)
    asrlm.write_weights("w.json", comparison.choice.weights)
    cli("rescore", "test.jsonl", "--lm", "katz.asrlm", "--weights", "w.json", "-o", "out.ctm")
    assert comparison.confidence == asrlm.wer("test.txt", "out.ctm").confidence
