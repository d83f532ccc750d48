import math

import numpy as np
import pytest

import asrlm
from asrlm import AsrlmError
from asrlm.formats.sources import open_text

SENTENCES = ["owl", "red fox"]


class Series:
    """As in pandas: no mapping, and it iterates over its values."""

    def __init__(self, texts, index):
        self.texts, self.index = texts, index

    def __iter__(self):
        return iter(self.texts)

    def items(self):
        return zip(self.index, self.texts, strict=True)


class DataFrame:
    columns = ("id", "text")

    def __iter__(self):
        return iter(self.columns)


@pytest.mark.parametrize(
    "make",
    [
        np.array,
        iter,
        lambda texts: [text.split() for text in texts],
        lambda texts: [np.array(text.split()) for text in texts],
        lambda texts: Series(texts, [7, 1]),
    ],
)
def test_sentences_come_in_any_sequence(make):
    assert list(open_text(make(SENTENCES))) == SENTENCES
    assert asrlm.wer(make(SENTENCES), ["owl", "red box"]).wer == 1 / 3


@pytest.mark.parametrize(
    "source",
    [["a", None], ["a", math.nan], [["a", 1]], [("u1", "a b")], [b"a"], b"a", DataFrame(), None],
)
def test_what_is_no_text_is_refused(source):
    for use in (asrlm.train_ngram, lambda source: asrlm.wer(source, source)):
        with pytest.raises(AsrlmError, match=r"of type|expected sentences"):
            use(source)


def test_compare_takes_the_same_sources():
    lists = [{"utterance": "a", "text": "owl", "scores": {"acoustic": -1.0}}]
    references = Series(["owl ran"], "a")
    sets = {"dev": lists, "dev_ref": references, "test": lists, "test_ref": references}
    assert asrlm.compare(train=[["red", "fox"]], smoothing="katz", **sets).rows[0].wer == 0.5
    with pytest.raises(AsrlmError, match="DataFrame"):
        asrlm.compare(train=DataFrame(), **sets)


def test_a_set_is_text_but_cannot_pair():
    assert list(open_text(set(SENTENCES))) == SENTENCES
    with pytest.raises(AsrlmError, match="no order"):
        asrlm.wer(set(SENTENCES), SENTENCES)


def test_series_pair_by_their_index():
    assert asrlm.wer(Series(SENTENCES, "ab"), Series(SENTENCES[::-1], "ba")).errors == 0
    with pytest.raises(AsrlmError, match="'a' is repeated"):
        asrlm.wer(Series(SENTENCES, "aa"), Series(SENTENCES, "aa"))


@pytest.mark.parametrize("name", ["my corpus.txt", ["my corpus.txt"], "corpus.en", "data\\corpus"])
def test_the_name_of_a_missing_file_is_no_text(name):
    with pytest.raises(AsrlmError, match="no such file"):
        asrlm.train_ngram(name)


def test_a_sentence_may_end_in_the_name_of_a_file():
    assert len(open_text(["open notes.txt", "close it"])) == 2


@pytest.mark.parametrize("filler", [" ", "[", "/"])
def test_a_long_run_of_one_character_is_read(filler, write):
    text = f"red{filler * 200_000} fox"
    path = write("r", f"u1 {text}\nu2 owl\n")
    assert asrlm.wer(path, {"u1": text, "u2": "owl"}, normalise="tags").errors == 0
    assert len(open_text(path)) == len(open_text(text)) + 1 == 2
