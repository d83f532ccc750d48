import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import asrlm
from tests.search.ctc.tiny import (
    LETTERS,
    UNBOUNDED,
    Plain,
    frames,
    random_frames,
    summed_scores,
    weights,
)

UNIGRAMS = {"</s>": 0.3, "<unk>": 0.1, "red": 0.59, "fox": 0.00004, "owl": 0.00006, "o": 0.0099}
FOX_OR_OWL = frames(*({a: 0.5, b: 0.5} for a, b in zip("fox", "owl", strict=True)))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    rows = "".join(f"{math.log10(p)}\t{word}\n" for word, p in UNIGRAMS.items())
    path = tmp_path_factory.mktemp("cache") / "unigrams.arpa"
    head = "\\data\\\nngram 1=7\nngram 2=1\n\n\\1-grams:\n-99\t<s>\n"
    path.write_text(f"{head}{rows}\n\\2-grams:\n-1\t<unk> red\n\n\\end\\\n")
    return asrlm.load_model(path)


def cache_score(text, heard):
    """The formula of the docs, where `heard` are the known words of the other utterances."""
    prior, total = 1000 + len(heard), 0
    for word in text.split():
        unigram = UNIGRAMS.get(word, UNIGRAMS["<unk>"])
        total += math.log((heard.count(word) + prior * unigram) / (len(heard) + prior) / unigram)
    return total


def test_an_utterance_counts_the_known_words_of_the_others_in_its_recording(model):
    spoken = {"a-1": "red fox", "b-1": "fox owl", "a-3": "fox wolf", "a-2": "owl", "alone": "fox"}
    heard = {"a-1": "fox owl", "b-1": "", "a-3": "red fox owl", "a-2": "red fox fox", "alone": ""}
    emissions = {utterance: frames(text) for utterance, text in spoken.items()}
    chosen = weights(1, column_weights={"cache": 1})
    lists = asrlm.decode(emissions, labels=LETTERS, lm=model, weights=chosen).lists
    expected = [cache_score(spoken[u], heard[u].split()) for u in lists.utterances]
    assert lists.columns["cache"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("other", "cache", "expected"), [("talk-2", 1, "fox"), ("talk-2", 0, "owl"), ("b-2", 1, "owl")]
)
def test_a_word_heard_clearly_settles_a_doubt_in_the_same_recording(model, other, cache, expected):
    emissions = {"talk-1": FOX_OR_OWL, other: frames("fox")}
    chosen = weights(1, oov_penalty=-20, column_weights={"cache": cache})
    result = asrlm.decode(
        emissions, labels=LETTERS, lm=model, weights=chosen, times=True, frame_shift=0.02
    )
    assert result.best["talk-1"].text == result.words["talk-1"][0].word == expected


@given(st.integers(0, 10**6), st.integers(1, 4), st.booleans())
def test_the_winner_has_the_highest_total_with_the_cache(model, seed, length, is_plain):
    labels, scores = ["_", " ", *"fox"], random_frames(seed, length, 5)
    acoustic = summed_scores(scores, ["", *labels[1:]])
    totals = [
        acoustic[text] + 0.5 * language + 4 * cache_score(text, ["fox", "o"])
        for text, language in zip(acoustic, model.score(list(acoustic)), strict=True)
    ]
    result = asrlm.decode(
        {"a-1": scores, "a-2": frames("fox o", labels=labels)},
        labels=labels,
        lm=Plain(model) if is_plain else model,
        weights=weights(0.5, column_weights={"cache": 4}),
        beam=UNBOUNDED,
    )
    assert result.best["a-1"].score == pytest.approx(max(totals), abs=1e-4)


def test_one_utterances_ranking_still_counts_the_others(model):
    emissions = {"talk-1": FOX_OR_OWL, "talk-2": frames("fox")}
    chosen = weights(1, oov_penalty=-20, column_weights={"cache": 1, "hot_words": 0})
    result = asrlm.rescore(emissions, labels=LETTERS, lm=model, weights=chosen, hot_words=["red"])
    first = result.ranking("talk-1")[0]
    assert (first.text, first.chosen) == ("fox", True)
    assert first.terms["cache"] == pytest.approx(cache_score("fox", ["fox"]))
