import re

import pytest

import asrlm


def test_curly_apostrophes_equal_straight_ones(write, cli):
    ref = write("r", "u1 Don\N{RIGHT SINGLE QUOTATION MARK}t\n")
    lists, output = write("l.csv", "id,text,score\nu1,DON'T,0\n"), write("h", "u1 DON'T\n")
    for command in (("wer", ref, output), ("wer", output, ref), ("rescore", lists, "--ref", ref)):
        run = cli(*command, "--json")
        assert (run.json["errors"], run.err) == (0, "")
    assert asrlm.cer("don\u2019t cafe\u0301", "don't café").character_errors == 0


def test_output_keeps_its_own_spelling(write, cli, tmp_path):
    text = "\u095d cafe\u0301 don\u2019t"
    cli("rescore", write("l.csv", f"id,text,score\nu1,{text},0\n"), "-o", "out.txt")
    assert (tmp_path / "out.txt").read_text() == f"u1 {text}\n"


@pytest.mark.parametrize(
    ("one", "other", "message"),
    [
        ("Red fox, run.", "RED FOX RUN", "punctuated words, such as 'fox,'.*--normalise punct"),
        ("red fox , run .", "!SIL red fox run", "punctuated words"),
        ("red fox\N{IDEOGRAPHIC FULL STOP}", "red fox", "punctuated words"),
        ("a. b. c.", "mr. " + "a b c " * 9, "punctuated words"),
        ("12 7 <unk>", "red fox run", "words with digits.*word ids"),
        ("re@@ d fox", "red fox", "subword pieces"),
    ],
)
def test_a_habit_of_one_side_gets_a_note(one, other, message, caplog):
    asrlm.wer(one, other)
    asrlm.wer(other, one)
    assert len(re.findall(message, caplog.text)) == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [("red fox, run.", "red fox run."), ("!SIL red", "red"), ("1 2", "1 3"), ("1 2", "")],
)
def test_plain_errors_get_none(one, other, caplog):
    asrlm.wer(one, other)
    assert not caplog.text


def test_words_of_lower_ranks_do_not_count(write, cli):
    lists = write("l.csv", "id,text,score\nu1,red fox,0\nu1,red fox.,-1\n")
    assert "spelling" not in cli("rescore", lists, "--ref", write("r", "u1 red fox\n")).err
    assert "spelling" in cli("rescore", lists, "--ref", write("r", "u1 red fox.\n")).err
