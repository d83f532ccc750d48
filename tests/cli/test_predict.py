import math
from collections import Counter

import pytest

import asrlm

COIN = "S -> 'heads' [0.25] | 'tails' 'again' [0.75]"


def test_next_words_and_ranks_are_those_of_the_model(cli, model_m):
    result = cli("predict", "fox", "owl red", "--lm", model_m, "--top", 2, "--json").json
    assert [(w["word"], w["rank"], w["oov"]) for w in result["words"]] == [
        ("fox", 3, False),
        ("owl", 4, True),
        ("red", 1, False),
    ]
    assert result["words"][0]["surprisal"] == pytest.approx(math.log2(10))
    assert [(w["word"], w["probability"]) for w in result["next_words"]] == [
        ("fox", pytest.approx(10**-0.3)),
        ("red", pytest.approx(10**-0.7)),
    ]


def test_equally_likely_words_share_a_rank(write):
    result = asrlm.predict("", write("g.pcfg", "S -> 'a' [0.4] | 'b' [0.4] | 'c' [0.2]"))
    assert [guess.rank for guess in result.next_words] == [1, 1, 3]


def test_samples_follow_the_distribution_and_the_seed(write):
    coin = asrlm.load_model(write("g.pcfg", COIN))
    samples = asrlm.predict("", coin, samples=1000).samples
    assert Counter(samples) == pytest.approx({"heads": 250, "tails again": 750}, abs=45)
    assert asrlm.predict("", coin, samples=30).samples == samples[:30]
    assert asrlm.predict("", coin, samples=30, seed=1).samples != samples[:30]


def test_after_a_rejected_word_nothing_follows(cli, write):
    arguments = ["predict", "again", "--lm", write("g.pcfg", COIN), "--samples", 1]
    assert "Nothing can follow.\n\nagain ...\n" in cli(*arguments).out
    word = cli(*arguments, "--json").json["words"][0]
    assert (word["probability"], word["surprisal"], word["rank"]) == (0, None, None)


def test_an_endless_sample_is_cut_visibly(write):
    endless = write("g.pcfg", "S -> 'a' S [0.999999] | 'a' [0.000001]")
    assert asrlm.predict("", endless, samples=1).samples == ["a " * 100 + "..."]


def test_a_bad_number_is_refused(cli, model_m):
    assert "top is 0" in cli("predict", "--lm", model_m, "--top", 0).err
