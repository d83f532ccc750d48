import jiwer
import pytest

import asrlm


def counts(result):
    return result.substitutions, result.deletions, result.insertions


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected", "rate"),
    [
        ("Andy saw a part of the movie", "And he saw apart of the movie", (2, 1, 1), 4 / 7),
        ("red\u00a0cafe\u0301", "RED CAFÉ", (0, 0, 0), 0),
        ("red fox", "fox ran", (0, 1, 1), 1),
        ("a b c d e", "d e x y z", (5, 0, 0), 1),
    ],
)
def test_sentences(reference, hypothesis, expected, rate):
    result = asrlm.wer(reference, hypothesis)
    assert (counts(result), result.wer) == (expected, rate)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected", "rate", "sentence_rate"),
    [
        ("u1 red fox", "u1", (0, 2, 0), 1, 1),
        ("u1 red fox\nu2", "u1 red fox\nu2 oh", (0, 0, 1), 0.5, 0.5),
        ("u2", "u2 oh", (0, 0, 1), None, 1),
        ("u1 owl\nu2 a b c d", "u2 a b c d\nu1 fox", (1, 0, 0), 0.2, 0.5),
    ],
)
def test_files_pair_by_id_and_pool(write, reference, hypothesis, expected, rate, sentence_rate):
    result = asrlm.wer(write("ref", reference), write("hyp", hypothesis))
    assert (counts(result), result.wer, result.sentence_error_rate) == (
        expected,
        rate,
        sentence_rate,
    )


def test_a_missing_hypothesis_is_refused_or_deleted(write):
    files = write("ref", "u1 red fox\nu2 owl"), write("hyp", "u1 red fox")
    with pytest.raises(asrlm.AsrlmError, match=r"ref, line 2: .*'u2'.*--missing deleted"):
        asrlm.wer(*files)
    assert asrlm.wer(*files, missing="deleted").wer == 1 / 3
    with pytest.raises(asrlm.AsrlmError, match=r"ref, line 2: no reference .*'u2'"):
        asrlm.wer(*reversed(files), missing="deleted")


def test_lines_without_ids_pair_in_order(write):
    files = write("ref", "the fox\nthe owl\nhere\n"), write("hyp", "the fox\n\nhere\n")
    assert counts(asrlm.wer(*files)) == counts(asrlm.wer(*files, format="plain")) == (0, 2, 0)


@pytest.mark.parametrize("name", ["none.txt", "none.CSV", "data/none", "my data/none.trn"])
def test_a_misspelt_file_name_is_not_scored_as_a_sentence(name):
    with pytest.raises(asrlm.AsrlmError, match="no such file"):
        asrlm.wer(name, "red fox")


@pytest.mark.parametrize("text", [None, float("nan"), ["a", 1]])
def test_a_text_that_is_no_string_is_refused(text):
    with pytest.raises(asrlm.AsrlmError, match="the text of '7' is of type"):
        asrlm.wer({7: "a b"}, {7: text})


def test_the_printed_alignment_agrees_with_the_summary(write, cli):
    run = cli("wer", write("r", "u1 red fox"), write("h", "u1 fox ran"), "--show-alignment")
    assert "REF: red fox ***\nHYP: *** fox ran\n     D       I\n" in run.out
    assert "(S 0, D 1, I 1)" in run.out


def test_an_utterance_past_the_limit_is_refused():
    with pytest.raises(asrlm.AsrlmError, match=r"utterance 2 has 200,001 .* limit is 200,000"):
        asrlm.wer(["a", "a " * 200_001], ["a", "b"])


@pytest.mark.parametrize(
    ("name", "sclite", "oracle"),
    [
        ("dev_clean", (2720, 187, 422), 4.04),
        ("dev_other", (6784, 679, 1078), 13.02),
        ("test_clean", (2714, 216, 446), 4.17),
        ("test_other", (7148, 743, 1026), 13.21),
    ],
)
def test_librispeech_agrees_with_sclite_and_jiwer(shared, name, sclite, oracle):
    folder = shared / "librispeech/nbest" / name
    references, lists = (
        asrlm.read_transcripts(folder / "reference.txt"),
        asrlm.read_hypotheses(folder),
    )
    first_pass = lists.first_pass()
    assert counts(asrlm.wer(references, first_pass, align="sclite")) == sclite
    peer = jiwer.process_words(list(references.values()), [first_pass[u] for u in references])
    assert asrlm.wer(references, first_pass).errors == sum(counts(peer)) == sum(sclite)
    assert round(100 * asrlm.rescore(lists, ref=references).evaluation.oracle_wer, 2) == oracle
