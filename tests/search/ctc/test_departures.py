from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

import asrlm
from tests.search.ctc.tiny import (
    LETTERS,
    UNBOUNDED,
    Plain,
    best,
    frames,
    paths_by_text,
    random_frames,
    summed_scores,
    weights,
)

LABELS = ["_", " ", "a", "b"]
SPELLINGS = ["", *LABELS[1:]]
MODEL = asrlm.train_ngram(["a b", "ab a", "ba"], order=2, smoothing="witten-bell")


def departures(path, greedy_path):
    """The definition of the docs, for labels that are single letters."""
    changed, written_in, word, is_begun = defaultdict(bool), 0, 0, False
    for label, before, likeliest in zip(path, (None, *path), greedy_path, strict=False):
        departs, spelled = label != likeliest, SPELLINGS[label] if label != before else ""
        changed[word] |= departs
        if spelled == " " and is_begun:
            word, is_begun = word + 1, False
            changed[word] |= departs
        elif spelled.strip():
            written_in, is_begun = written_in + departs, True
    return written_in - sum(changed.values())


def departures_by_text(scores):
    return {
        text: departures(max(paths, key=paths.get), scores.argmax(axis=1))
        for text, paths in paths_by_text(scores, SPELLINGS).items()
    }


def column(scores, labels):
    named = asrlm.Weights(column_weights={"departures": 1})
    lists = asrlm.decode(scores, labels=labels, weights=named, nbest=UNBOUNDED).lists
    return dict(zip(lists.texts, lists.columns["departures"], strict=True))


def doubts(likeliest, second):
    return frames(*({a: 0.6, b: 0.4} for a, b in zip(likeliest, second, strict=True)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [("fox", 0), ("fwx", 0), ("fwl", 1), ("owl", 2)],
)
def test_a_words_first_new_letter_counts_for_nothing(text, expected):
    assert column(doubts("fox", "owl"), LETTERS)[text] == expected


@pytest.mark.parametrize(
    ("likeliest", "second", "expected"), [("x", "_", -1), (" ", "_", -1), ("_", " ", -2)]
)
def test_dropping_a_letter_or_moving_a_boundary_changes_words(likeliest, second, expected):
    found = column(frames("red", {likeliest: 0.6, second: 0.4}, "fox"), LETTERS)
    assert found[f"red{second.strip('_')}fox"] == expected


def test_a_piece_counts_as_one_letter_of_its_own_word():
    labels = ["<blank>", "▁red", "▁fo", "▁ow", "x", "l"]
    scores = frames({"▁red": 1}, {"▁fo": 0.6, "▁ow": 0.4}, {"x": 0.6, "l": 0.4}, labels=labels)
    assert column(scores, labels) == {"red fox": 0, "red fol": 0, "red owx": 0, "red owl": 1}


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_each_text_has_the_departures_of_its_likeliest_path(seed, length):
    scores = random_frames(seed, length, len(LABELS))
    assert column(scores, LABELS) == departures_by_text(scores)


@given(st.integers(0, 10**6), st.integers(1, 5), st.sampled_from([-1.5, 2.5]), st.booleans())
def test_the_winner_has_the_highest_total_with_departures(seed, length, weight, is_plain):
    scores = random_frames(seed, length, len(LABELS))
    acoustic, departed = summed_scores(scores, SPELLINGS), departures_by_text(scores)
    totals = [
        acoustic[text] + 0.5 * language + weight * departed[text]
        for text, language in zip(acoustic, MODEL.score(list(acoustic)), strict=True)
    ]
    chosen = weights(0.5, column_weights={"departures": weight})
    lm = Plain(MODEL) if is_plain else MODEL
    winner = best(scores, LABELS, lm=lm, weights=chosen, beam=UNBOUNDED)
    assert winner.score == pytest.approx(max(totals), abs=1e-4)


def test_lists_have_no_such_column_unless_it_has_a_weight():
    lists = asrlm.decode(doubts("fox", "owl"), labels=LETTERS, nbest=3).lists
    assert list(lists.columns) == ["acoustic"]
