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
        ("Red fox, run.", "RED FOX RUN", "'fox,' does not match 'fox'; .*--normalise punctuation"),
        ("12 7 3", "red fox run", "every word is a number"),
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
