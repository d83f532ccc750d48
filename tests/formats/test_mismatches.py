import re

import pytest

import asrlm


def test_curly_apostrophes_against_straight_ones_get_a_note(write, cli):
    ref = write("r", "u1 Don\N{RIGHT SINGLE QUOTATION MARK}t\n")
    lists, output = write("l.csv", "id,text,score\nu1,DON'T,0\n"), write("h", "u1 DON'T\n")
    for command in (("wer", ref, output), ("wer", output, ref), ("rescore", lists, "--ref", ref)):
        assert "curly apostrophe" in cli(*command).err
    assert cli("wer", ref, ref).err == cli("wer", ref, output, "--normalise", "tags").err == ""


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
