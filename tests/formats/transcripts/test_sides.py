import json

import pytest

import asrlm
from asrlm import AsrlmError
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.formats.transcripts.writers import write_ctm


@pytest.mark.parametrize(
    ("reference", "output", "rate"),
    [
        ("hello world\ngood morning all\n", "hello word\ngood morning all\n", 1 / 5),
        ("good morning all\nhello world\n", "food morning all\nhello world\n", 1 / 5),
        ("the cat\nthe dog\n", "the cat\n\n", 2 / 4),
        ("hello world\n", "hello word\n", 1 / 2),
        ("no\nyes\n", "no\nyes\n", 0),
        ("Well, hello\nOh, no\n", "Well, hello\nOh, so\n", 1 / 4),
        ("u1 red fox\nu2 owl\n", "red box\nowl\n", 1 / 3),
        ("red fox\nowl\n", "red box (u1)\nowl (u2)\n", 1 / 3),
        # These have ids.
        ("ann red fox\nbob owl\n", "bob owl\nann red box\n", 1 / 3),
        ("ann\tred fox\nbob\towl\n", "ann red box\nbob owl\n", 1 / 3),
        ("ann-a red fox\nann-b owl\n", "ann-a red box\nann-b owl\n", 1 / 3),
        ("ann red fox\nbob owl\n", "id,text\nann,red box\nbob,owl\n", 1 / 3),
        ("u1 red fox\nann owl\n", "u1 red box\nann owl\n", 1 / 3),
        ("ann RED FOX\nbob OWL\n", "ann RED BOX\nbob OWL\n", 1 / 3),
        ("1 red fox\n2 owl\n", "1 red box\n2 owl\n", 1 / 3),
    ],
)
def test_lines_pair_by_id_if_they_have_ids_and_else_in_order(reference, output, rate, write):
    assert asrlm.wer(write("r", reference), write("h", output)).wer == pytest.approx(rate)


def test_first_words_that_may_be_ids_are_refused(write):
    files = write("r", "ann red fox\nbob owl\n"), write("h", "ann red box\nbob owl\n")
    with pytest.raises(AsrlmError, match=r"--format text .* --format plain"):
        asrlm.wer(*files)
    assert [asrlm.wer(*files, format=name).wer for name in ("text", "plain")] == [1 / 3, 1 / 5]


def test_a_missing_line_is_not_guessed_to_be_the_last(write):
    with pytest.raises(AsrlmError, match="1 lines for 2"):
        asrlm.wer(write("r", "the cat\nthe dog\n"), write("h", "the dog\n"), missing="deleted")


def test_references_of_lists_may_have_words_for_ids(write):
    lists = write("l.csv", "id,text,score\nann,red box,-1\nbob,owl,-1\n")
    for text in ("ann red fox\nbob owl\n", "red fox\nowl\n"):
        assert asrlm.rescore(lists, ref=write("r", text)).evaluation.first_pass_wer == 1 / 3


def manifest(**columns):
    return json.dumps({"audio_filepath": "u1.wav", **columns}) + "\n"


@pytest.mark.parametrize("key", ["prediction", "pred_text", "hyp"])
def test_output_is_found_beside_its_references(key, write):
    both = write("b", manifest(text="red fox", **{key: "red box"}))
    assert asrlm.wer(both, both).wer == 0.5


@pytest.mark.parametrize(
    "text", [manifest(text="red fox", asr="red box"), "id,text,whisper\nu1,red fox,red box\n"]
)
def test_a_column_is_never_scored_against_itself(text, write):
    both = write("b", text)
    for reference in (both, write("r", "u1 red fox\n")):
        with pytest.raises(AsrlmError, match="'text' would be scored against itself"):
            asrlm.wer(reference, both)


def test_two_columns_of_output_are_refused(write):
    with pytest.raises(AsrlmError, match="'hyp', 'pred' may be meant"):
        asrlm.wer(write("r", "u1 a\n"), write("h.csv", "id,hyp,pred\nu1,a,b\n"))


def test_a_table_names_its_speakers(write):
    assert asrlm.read_transcripts(write("m", manifest(text="a", speaker=7))).speakers == ["7"]


@pytest.mark.parametrize("word", ["café", "voilà"])
def test_each_side_may_have_its_own_encoding(word, write, cli):
    ref, hyp = write("r", f"u1 {word}\n".encode("latin-1")), write("h", f"u1 {word.upper()}\n")
    assert cli("wer", ref, hyp, "--encoding", "latin-1,utf-8", "--json").json["errors"] == 0
    assert asrlm.wer(ref, ref, encoding="latin-1").errors == 0
    for options in ((), ("--encoding", "latin-1")):
        run = cli("wer", ref, hyp, *options)
        assert (run.status, "--encoding REF,HYP" in run.err) == (2, True)
    lists = write("l.csv", f"id,text,score\nu1,{word},0\n")
    assert "in UTF-8" in cli("rescore", lists, "--ref", ref, "--encoding", "latin-1").err


def test_stm_lines_pair_by_recording_channel_and_time(write):
    lines = ["m1 1 ann 0 2 the boat left", "m2 1 ann 0 2 we saw it", "m2 1 bob 0 2 oh"]
    ref = write("r.stm", "\n".join(lines))
    assert asrlm.wer(ref, write("h.stm", "\n".join(reversed(lines)))).errors == 0
    relabelled = write("h.stm", "M1 1 spk 0.00 2.01 the goat left")
    assert asrlm.wer(ref, relabelled, missing="deleted").errors == 1 + 4
    with pytest.raises(AsrlmError, match=r"line 1: .* no segment of 'm1' from 5 to 7"):
        asrlm.wer(ref, write("h.stm", "m1 1 ann 5 7 the boat left"))


@pytest.mark.parametrize("texts", [{"u1": "", "u2": "a;b @ c"}, {"u1": ""}])
def test_a_ctm_reads_back(texts, tmp_path):
    timed = {
        utterance: [TimedWord(word, 1.0, 3 - at, 4) for at, word in enumerate(text.split())]
        for utterance, text in texts.items()
    }
    write_ctm(tmp_path / "out", timed.items())
    assert dict(asrlm.read_transcripts(tmp_path / "out")) == texts


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_quoted_cell_may_have_several_lines(delimiter, write):
    table = 'id|text\nu1|"red\n\nfox, ""ran"""\nu2|owl\n'.replace("|", delimiter)
    read = asrlm.read_transcripts(write("r.csv", table))
    assert (dict(read), read.line_of("u2")) == ({"u1": 'red fox, "ran"', "u2": "owl"}, 5)


def test_a_stray_quote_takes_in_no_other_row(write):
    table = 'id|text\nu1|"red\nu2|owl"\n'
    read = asrlm.read_transcripts(write("r.tsv", table.replace("|", "\t")))
    assert dict(read) == {"u1": '"red', "u2": 'owl"'}
    with pytest.raises(AsrlmError, match=r"line 2: .* a quote"):
        asrlm.read_transcripts(write("r.csv", table.replace("|", ",")))


@pytest.mark.parametrize(
    ("reference", "output", "errors", "words"),
    [
        ("20 dollars were paid\n", "twenty dollars were paid\n", 1, 4),
        ("twenty dollars\n", "20 dollars\n", 1, 2),
        ("20 dollars\n", "21 dollars\n", 1, 2),
        ("15\n", "1.5\n", 1, 1),
        ("2 hens\n5 owls\nno fox\n", "two hens\nfive owls\nno fox\n", 2, 6),
        ("4 1 5\n9 2\n3 6\n", "4 1 5\n9 7\n8 6\n", 2, 7),
        ("u1 twenty dollars\n", "20 dollars\n", 1, 2),
        # These have ids.
        ("7 red fox\n", "7 red box\n", 1, 2),
        ("7 red fox\n12 owl\n", "7 red box\n12 owl\n", 1, 3),
        ("1 red fox\n2 owl\n", "red box\nowl\n", 1, 3),
        ("007 4 1\n012 5\n", "007 4 2\n012 5\n", 1, 3),
    ],
)
def test_a_sentence_may_start_with_a_number(reference, output, errors, words, write):
    result = asrlm.wer(write("r", reference), write("h", output))
    assert (result.errors, result.reference_words) == (errors, words)


def test_a_few_numbers_on_one_side_may_be_ids_or_words(write):
    files = write("r", "2 hens\n5 owls\n"), write("h", "two hens\nfive owls\n")
    with pytest.raises(AsrlmError, match=r"--format text,plain .* --format plain"):
        asrlm.wer(*files)
    with pytest.raises(AsrlmError, match="no reference"):
        asrlm.wer(files[0], write("other", "3 hens\n6 owls\n"))
