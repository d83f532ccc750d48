"""Python's `wer` does all that the command does."""

import json

import pytest

import asrlm

REFERENCE = {"ann-1": "the red fox", "ann-2": "the owl", "bob-1": "the hen ran to the old barn"}
FIRST = {"ann-1": "a red fox", "ann-2": "the owl oh", "bob-1": "the hen ran to the barn"}
SECOND = REFERENCE | {"ann-1": "the red box"}
TRAIN = ["The red fox", *["the a"] * 10]


def counts(groups):
    return {
        n: (e.reference_words, e.substitutions, e.deletions, e.insertions)
        for n, e in groups.items()
    }


def test_with_nothing_more_asked_the_result_is_the_plain_counts():
    assert type(asrlm.wer(REFERENCE, FIRST)) is asrlm.WordErrors


def test_errors_by_length_and_by_frequency():
    score = asrlm.wer(REFERENCE, FIRST, by="length,frequency", train=TRAIN)
    assert counts(score.by_length) == {"1-5": (5, 1, 0, 1), "6-10": (7, 0, 1, 0)}
    assert counts(score.by_frequency) == {
        "0": (6, 0, 1, 1),
        "1-9": (2, 0, 0, 0),
        "10-99": (4, 1, 0, 0),
    }
    assert (score.wer, score.by_speaker, score.cer) == (3 / 12, None, None)


def test_several_systems_share_one_paired_table():
    scoring = asrlm.wer(REFERENCE, {"old": FIRST, "new": SECOND}, by=["length", "speaker"])
    new = scoring.systems[1]
    assert new.change == pytest.approx(-2 / 12)
    assert new.by_length["1-5"].change == new.by_speaker["ann"].change == pytest.approx(-1 / 5)
    lines = [line.split() for line in str(scoring).splitlines()]
    assert ["1-5", "5", "40.00", "20.00", "-20.00", "1.0000"] in lines
    assert ["bob", "7", "14.29", "0.00", "-14.29"] in lines


def test_a_class_is_tested_on_its_own_utterances():
    reference = {f"{n}": "a" if n < 8 else "a b c d e f" for n in range(20)}
    worse = reference | {f"{n}": "x" for n in range(8)}
    _, second = asrlm.wer(reference, [reference, worse], by="length").systems
    # All eight signs agree, and the table has two classes.
    assert [each.p_value for each in second.by_length.values()] == [2 * 2 / 2**8, 1]


def test_the_function_gives_what_the_command_prints(cli, write):
    for name, texts in {"ref": REFERENCE, "a": FIRST, "b": SECOND}.items():
        write(f"{name}.txt", "".join(f"{key} {text}\n" for key, text in texts.items()))
    write("train.txt", "\n".join(TRAIN))
    flags = "--cer --by frequency --train train.txt --confusions 1 --interval --show-alignment"
    printed = json.loads(cli("wer", "ref.txt", "a.txt", "b.txt", "--json", *flags.split()).out)
    options = {"cer": True, "confusions": 1, "interval": True, "show_alignment": True}
    scoring = asrlm.wer("ref.txt", ["a.txt", "b.txt"], by="frequency", train="train.txt", **options)
    for system, record in zip(scoring.systems, printed["systems"], strict=True):
        assert (system.name, system.cer) == (record["name"], record["cer"])
        assert system.by_frequency["0"].errors == record["by_frequency"]["0"]["errors"]
        assert list(system.wer_interval) == record["wer_interval"]
    assert scoring.systems[1].confusions["substitutions"] == [asrlm.Confusion("fox", "box", 1)]
    assert scoring.systems[1].alignments["ann-1"][2] == ("substitution", "fox", "box")


@pytest.mark.parametrize("options", [{"by": "frequency"}, {"train": TRAIN}])
def test_frequency_and_train_go_together(options):
    with pytest.raises(asrlm.AsrlmError, match="go together"):
        asrlm.wer(REFERENCE, FIRST, **options)
