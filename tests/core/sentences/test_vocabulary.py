import gzip
from pathlib import Path

import pytest

import asrlm
from asrlm import Vocabulary

LOWER = [f"w{number}" for number in range(100)]


@pytest.mark.parametrize(
    ("words", "asked", "found"),
    [
        (["red", "[NOISE]"], "RED", "red"),
        (["CAFÉ"], "cafe\u0301", "CAFÉ"),
        (["STRASSE"], "straße", "STRASSE"),
        (["red", "Paris"], "RED", "<unk>"),
        (["Cafe\u0301", "red"], "Café", "Cafe\u0301"),
        (["red"], "</s>", "</s>"),
        (["red", "Paris"], "<S>", "<s>"),
        (["so", "I", "said"], "SAID", "said"),
        (["I", "said", "i"], "I", "i"),
        (["I", "SAID"], "i", "I"),
        (["The", "red", "fox", "the"], "The", "The"),
        (["Paris", *LOWER], "PARIS", "Paris"),
        (["W7", *LOWER], "W7", "w7"),
        (["uh", *map(str.upper, LOWER)], "w7", "W7"),
        (["A", "Red", "Fox", "Ran", *LOWER], "W7", "<unk>"),
        (["don't", "Paris"], "don\u2019t", "don't"),
        (["don\u2019t"], "DON'T", "don\u2019t"),
    ],
)
def test_a_vocabulary_of_one_case_reads_any_case(words, asked, found):
    vocabulary = Vocabulary(words)
    assert vocabulary[vocabulary.id(asked)] == found
    assert found == "<unk>" or vocabulary.comparable(asked.lower() if "<" in asked else asked) == (
        vocabulary.comparable(found)
    )


def test_markers_inside_running_text_are_no_words():
    assert Vocabulary(["red"]).encode(["<s>", "red", "</s>"]).tolist() == [0, 3, 0]


def test_a_union_has_one_spelling_of_a_word():
    parts = Vocabulary(["I", "i", "don't"]), Vocabulary(["DON\u2019T", "I", "OWL"])
    assert Vocabulary.union(parts)[3:] == ["i", "don't", "owl"]


def test_a_stray_capital_changes_no_choice():
    demo = Path(asrlm.__file__).parent / "demo"
    lines = gzip.decompress((demo / "train.txt.gz").read_bytes()).decode().splitlines()
    lower, strayed = (asrlm.train_ngram([line, *lines]) for line in ("so i said", "so I said"))
    asked = ["I NEED A ROOM"]
    assert strayed.score(asked) == pytest.approx(lower.score(asked))
    cased = asrlm.train_ngram([line.capitalize() for line in lines])
    assert cased.vocabulary.id("ROOM") == cased.vocabulary.id("<unk>")


def test_training_counts_a_words_spellings_together_under_the_first():
    mixed = asrlm.train_ngram(["don\u2019t cafe\u0301", "don't café"])
    assert mixed.vocabulary[3:] == ["don\u2019t", "café"]
    assert mixed.score(["don't café"]) == asrlm.train_ngram(["don't café"] * 2).score(
        ["don't café"]
    )
