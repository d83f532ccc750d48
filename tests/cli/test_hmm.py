import math

import numpy as np
import pytest

import asrlm

TAGGED = "the/D can/N rusts/V\nthe/D fox/N can/V\n1/2/N rusts/V\n"


@pytest.fixture
def tagger(cli, write, tmp_path):
    result = cli("train", write("t.txt", TAGGED), "--hmm", "tagged", "-o", "t.hmm", "--json")
    assert result.json["states"] == 3
    return tmp_path / "t.hmm"


def test_tagged_text_is_counted(tagger):
    hmm = asrlm.load_model(tagger).hmm
    d, n, v = map(hmm.tags.index, "DNV")
    assert hmm.transitions[d, n] == pytest.approx((2 + 1 / 4) / (2 + 1))
    assert hmm.transitions[v, 0] == pytest.approx((3 + 1 / 4) / (3 + 1))
    # N has two words seen once, and five words and <unk> share what is added.
    assert hmm.emissions[hmm.vocabulary.id("1/2"), n] == pytest.approx((1 + 3 / 6) / (3 + 3))


def test_tags_are_not_taken_for_parts_of_words(cli, write):
    result = cli("train", write("t.txt", TAGGED), "--hmm", 2, "-o", "t.hmm")
    assert result.status == 2 and "--hmm tagged" in result.err


def test_predict_shows_the_viterbi_tags(tagger, cli):
    words = cli("predict", "the can can", "--lm", tagger, "--json").json["words"]
    assert [word["tag"] for word in words] == ["D", "N", "V"]


@pytest.mark.parametrize("name", ["m.hmm", "m.hmm.gz", "m.model", "m"])
def test_one_state_is_a_unigram_model_under_any_name(cli, write, name):
    cli("train", write("t.txt", "a a b b\n" * 50), "--hmm", 1, "-o", name)
    found = cli("perplexity", write("u.txt", "a b\n"), "--lm", name, "--json").json
    assert found["log_probability"] == pytest.approx(math.log(0.5 * 0.75 * 0.5 * 0.25), abs=0.03)


def test_the_seed_and_not_the_threads_decides_the_model(cli, write, tmp_path):
    text = write("t.txt", "a b c\nc b b a\n" * 3000)
    for name, seed, jobs in (("a", 1, 1), ("b", 1, 2), ("c", 2, 2)):
        cli(
            "train", text, "--hmm", 3, "--iterations", 3, "--seed", seed, "--jobs", jobs, "-o", name
        )
    a, b, c = (asrlm.load_model(tmp_path / name).hmm.transitions.tolist() for name in "abc")
    assert a == b != c


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--hmm tagged -o m.hmm", "t.txt, line 3: 'fox' is not a word with a tag"),
        ("--hmm many -o m.hmm", "'many' is not a whole number"),
        ("--hmm 0 -o m.hmm", "from 1 to 1,024"),
        ("--hmm 2 --iterations 0 -o m.hmm", "iterations is 0"),
        ("--hmm 2 -o m.arpa", "End the name in .hmm"),
        ("--hmm 2 --order 3 -o m.hmm", "--order does not apply to --hmm 2"),
        ("--seed 1 -o m.arpa", "--seed does not apply to an n-gram model"),
        ("-o m.hmm", "not what is written here"),
    ],
)
def test_bad_requests_are_refused(cli, write, arguments, message):
    result = cli("train", write("t.txt", "the/D fox/N\n\nthe/D fox\n"), *arguments.split())
    assert result.status == 2
    assert message in result.err


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"asrlm_hmm_version": 2}, "format version is 2"),
        ({"transitions": np.eye(2)}, "damaged"),
        ({"transitions": np.full((4, 4), np.nan)}, "damaged"),
        ({"emissions": np.array([print], object)}, "damaged"),
    ],
)
def test_a_changed_file_is_refused(tagger, change, message):
    arrays = {**np.load(tagger), **change}
    with tagger.open("wb") as file:
        np.savez(file, **arrays)
    with pytest.raises(asrlm.AsrlmError, match=message):
        asrlm.load_model(tagger)


def test_a_cut_file_is_refused(tagger):
    tagger.write_bytes(tagger.read_bytes()[:-200])
    with pytest.raises(asrlm.AsrlmError, match="damaged"):
        asrlm.load_model(tagger)
