import pytest

import asrlm

SAID = {"u1": "we use Kaldi in new york", "u2": "kaldi is new", "u3": "a fox"}
HEARD = {"u1": "we used caldy in new york york", "u2": "kaldi new", "u3": "kaldi fox"}


def counts(errors):
    return errors.matches, errors.substitutions, errors.deletions, errors.insertions


def test_an_error_counts_for_the_word_that_was_said_or_else_for_the_inserted_one():
    errors = asrlm.wer(SAID, HEARD, hot_words=["KALDI", "New York"])
    assert (counts(errors.listed), counts(errors.unlisted)) == ((4, 1, 0, 1), (3, 2, 1, 0))
    assert (errors.listed.precision, errors.listed.recall) == (4 / 6, 4 / 5)
    assert errors.listed.missed == {"KALDI": 1}
    assert errors.listed.made_up["KALDI"] == 1


def test_a_word_is_listed_only_where_its_list_applies():
    errors = asrlm.wer(SAID, HEARD, hot_words={"u2": ["kaldi"], "u9": ["fox"]})
    assert counts(errors.listed) == (1, 0, 0, 0)


def test_lists_that_name_no_utterance_are_noted(caplog):
    listed = asrlm.wer(SAID, HEARD, hot_words={"U1": ["kaldi"]}).listed
    assert (listed.wer, listed.precision, listed.recall) == (None, None, None)
    assert "name none of the utterances" in caplog.text


def test_phrases_are_normalised_as_the_texts_are():
    errors = asrlm.wer(
        "Rolls-Royce won", "rolls rice won", normalise="all", hot_words=["Rolls-Royce"]
    )
    assert counts(errors.listed) == (1, 1, 0, 0)


def test_words_are_listed_even_where_characters_are_counted():
    errors = asrlm.wer("kaldi did", "caldi did", error_unit="char", hot_words=["kaldi"])
    assert (errors.reference_words, counts(errors.listed)) == (8, (0, 1, 0, 0))


def test_lists_by_utterance_cannot_be_joined():
    with pytest.raises(asrlm.AsrlmError, match="hot words of their own"):
        asrlm.wer(SAID, HEARD, join="all", hot_words={"u1": ["kaldi"]})


def test_the_json_gains_keys_only_with_a_list(cli, write):
    sides = write("r.txt", "u1 use kaldi\n"), write("h.txt", "u1 use caldi\n")
    plain, names = cli("wer", *sides, "--json").json, write("names.txt", "Kaldi\n")
    assert "listed" not in plain
    errors = cli("wer", *sides, "--hot-words", names, "--json").json
    assert errors["unlisted"].keys() == plain.keys() - {"signature"} < errors["listed"].keys()
    assert "most often missed: 'Kaldi' 1" in cli("wer", *sides, "--hot-words", names).out
    mended = cli("rescore", sides[1], "--ref", sides[0], "--hot-words", names, "--json").json
    assert (mended["listed"]["recall"], mended["unlisted"]["errors"]) == (1, 0)


@pytest.mark.parametrize(
    ("name", "system", "listed", "others"),
    [
        ("test_clean", "baseline", (811, 5761), (1110, 46815)),
        ("test_other", "baseline", (1635, 5350), (3394, 46993)),
        ("test_clean", "fusion", (542, 5761), (1068, 46815)),
        ("test_other", "fusion", (1188, 5350), (3316, 46993)),
    ],
)
def test_the_counts_of_le_et_al(shared, name, system, listed, others):
    """Their scorer counts one inserted distractor of the last row among the other words."""
    folder = shared / "librispeech/hot-words"
    errors = asrlm.wer(
        shared / f"librispeech/nbest/{name}/reference.txt",
        folder / f"published/{name}.{system}.txt.gz",
        align="sclite",
        hot_words=folder / f"{name}.jsonl.gz",
    )
    found = [(each.errors, each.reference_words) for each in (errors.listed, errors.unlisted)]
    assert found == [listed, others]
