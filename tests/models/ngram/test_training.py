import math

import numpy as np
import pytest

import asrlm
from asrlm.core.compute.workspace import Workspace
from asrlm.models.ngram.smoothing import SMOOTHERS
from asrlm.models.ngram.training import Trainer, TrainingData
from tests.models.ngram.formulas import Formulas
from tests.samples import log10_scores, random_sentences, state_after


def after(model, history, word):
    return math.exp(model.advance(state_after(model, history), word)[0])


def test_one_line(write, caplog):
    model = asrlm.train_ngram(write("t.txt", "red fox\n"), order=2)
    assert "0.5, 1, 1.5" in caplog.text
    assert after(model, ["owl"], "red") == pytest.approx(7 / 24)
    assert after(model, ["owl"], "<unk>") == pytest.approx(1 / 8)
    assert after(model, ["red"], "fox") == pytest.approx(31 / 48)
    assert log10_scores(model, "red fox") == pytest.approx([-0.5696], abs=1e-4)


def test_no_bigram_occurs_once(caplog):
    model = asrlm.train_ngram(["red fox"] * 4, order=2)
    assert "fallback" in caplog.text
    assert after(model, ["red"], "fox") == pytest.approx(47 / 64)
    assert log10_scores(model, "red fox") == pytest.approx([-0.4022], abs=1e-4)


@pytest.mark.parametrize("unknown", ["<unk>", "<UNK>"])
def test_the_unknown_word_in_training_text(unknown):
    model = asrlm.train_ngram(f"red {unknown}", order=2)
    assert list(model.vocabulary) == ["<unk>", "<s>", "</s>", "red"]
    assert after(model, ["red"], "owl") == pytest.approx(2 / 3)
    assert log10_scores(model, "red owl") == pytest.approx([-0.5283], abs=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        "<s> red fox </s>\n",
        "<S> red fox </S>",
        *(f"red{space}fox\n" for space in "\t\v\u00a0\u3000"),
        "\ufeffred fox\r\n",
        "\n  red   fox \r\r",
    ],
)
def test_text_as_people_save_it(write, text):
    model = asrlm.train_ngram(write("t.txt", text), order=2)
    assert log10_scores(model, "red fox") == pytest.approx([-0.5696], abs=1e-4)


@pytest.mark.parametrize("line", ["red <s> fox", "red </s> fox", "</s> red"])
def test_a_marker_inside_a_sentence_is_refused(write, line):
    with pytest.raises(asrlm.AsrlmError, match=r"t.txt, line 3: the marker .* inside a sentence"):
        asrlm.train_ngram(write("t.txt", f"owl\n\n{line}\n"))


def test_another_encoding(write):
    path = write("t.txt", "red fox\ncafé\n".encode("latin-1"))
    with pytest.raises(asrlm.AsrlmError, match=r"line 2: not UTF-8.*--encoding"):
        asrlm.train_ngram(path)
    assert "café" in asrlm.train_ngram(path, encoding="latin-1").vocabulary


def test_an_empty_text_is_refused(write):
    with pytest.raises(asrlm.AsrlmError, match=r"t\.txt: there is no text"):
        asrlm.train_ngram(write("t.txt", "\n \n"))


@pytest.mark.parametrize(
    ("choice", "kept"),
    [
        ({"min_count": 2}, ["a", "b", "c"]),
        ({"vocabulary_size": 2}, ["a", "b"]),
        ({"vocabulary": ["d", "a", "z", "<UNK>"]}, ["a", "d", "z"]),
        ({"vocabulary": ["d", "a", "z"], "min_count": 1}, ["a", "d"]),
    ],
)
def test_words_outside_the_vocabulary_count_as_unknown(choice, kept):
    text = "a c b a\na b c d"
    model = asrlm.train_ngram(text, smoothing="additive", order=1, **choice)
    assert model.vocabulary[3:] == kept
    unknown = sum(word not in kept for word in text.split())
    assert after(model, [], "<unk>") == pytest.approx((unknown + 1) / (10 + len(kept) + 2))


def test_a_dropped_word_does_not_join_its_twin_in_another_case():
    model = asrlm.train_ngram("a a A", smoothing="mle", order=1, min_count=2)
    assert after(model, [], "<unk>") == pytest.approx(1 / 4)


def test_a_vocabulary_file_may_have_counts_and_another_case(write):
    words = write("words.txt", "RED 7\r\nOWL 2\r\n")
    model = asrlm.train_ngram("red red fox", smoothing="mle", order=1, vocabulary=words)
    assert after(model, [], "RED") == pytest.approx(2 / 4)


def test_the_first_words_of_a_text():
    data = TrainingData(train=["a b", "a a", "c c c"])
    model = Trainer(data, 1, lambda: data.read().first(3)).train("mle", 1)
    assert [after(model, [], word) for word in "abc"] == pytest.approx([3 / 6, 1 / 6, 0])


@pytest.mark.parametrize("name", SMOOTHERS)
def test_blocks_threads_and_shared_counts_change_nothing(name, monkeypatch, tmp_path):
    sentences = random_sentences(1, 300, 30)
    monkeypatch.setenv("ASRLM_JOBS", "1")
    plain = asrlm.train_ngram(sentences, smoothing=name, order=3).tables
    monkeypatch.setenv("ASRLM_JOBS", "3")
    trainer = Trainer(TrainingData(train=sentences), 5, workspace=Workspace(0, tmp_path, block=17))
    np.testing.assert_equal(trainer.train(name, 3).tables, plain)


@pytest.mark.parametrize(("name", "expected"), [("test_clean", 409.2), ("test_other", 380.5)])
def test_modified_kneser_ney_equals_lmplz(shared, name, expected):
    model = asrlm.train_ngram(shared / "librispeech/text/train-clean-100.txt.gz", order=4)
    references = shared / f"librispeech/nbest/{name}/reference.txt"
    assert asrlm.perplexity(references, model, keyed=True).perplexity == pytest.approx(
        expected, abs=0.05
    )


@pytest.mark.parametrize("name", ["katz", "additive", "modified-kneser-ney"])
@pytest.mark.parametrize("cutoffs", [(0, 0, 1), (0, 1, 2, 3), (0, 0, 0, 99)])
def test_cutoffs_keep_the_frequent_ngrams_and_the_sum(name, cutoffs, tmp_path):
    sentences = random_sentences(1, 300, 12)
    trainer = Trainer(TrainingData(train=sentences), 4, workspace=Workspace(0, tmp_path, block=17))
    whole, pruned = trainer.train(name, 4), trainer.train(name, 4, cutoffs)
    counts = Formulas(sentences, 4, []).counts
    kept = [g for g, count in counts.items() if len(g) > 1 and count > cutoffs[: len(g)][-1]]
    assert sum(pruned.ngram_counts[1:]) == len(kept)
    for ngram in kept:
        if ngram[0] == "<s>" and ngram[-1] != "</s>":
            assert after(pruned, ngram[1:-1], ngram[-1]) == pytest.approx(
                after(whole, ngram[1:-1], ngram[-1]), rel=1e-4
            )
    for sentence in sentences[:30]:
        assert np.exp(
            pruned.distribution(state_after(pruned, sentence.split()))
        ).sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("cutoffs", [(1, 1), (0, 2, 1), (0, 0, 0, 1)])
def test_bad_cutoffs_are_refused(cutoffs):
    with pytest.raises(asrlm.AsrlmError, match="cannot prune a model of order 3 by"):
        asrlm.train_ngram("a b", prune=cutoffs)
