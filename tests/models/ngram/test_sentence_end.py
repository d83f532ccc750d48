"""With `--no-sentence-end`, `</s>` is neither counted nor predicted."""

import math

import numpy as np
import pytest

import asrlm
from asrlm.models.ngram.smoothing import SMOOTHERS
from asrlm.smoothing import Additive
from tests.models.ngram.formulas import Formulas
from tests.samples import random_sentences, state_after

DIGITS = "0 1 2 3 4 5 6 7 8 9"
TEXT = random_sentences(1, 60, 4)
WORDS = sorted(set(" ".join(TEXT).split()))


@pytest.mark.parametrize("name", SMOOTHERS)
@pytest.mark.parametrize("order", [1, 2, 3])
def test_a_smoother_equals_its_formula_on_counts_without_ends(name, order):
    formulas = Formulas(TEXT, order, WORDS)
    formulas.words.remove("</s>")
    for counts in (formulas.counts, formulas.continuations):
        for ngram in [ngram for ngram in counts if "</s>" in ngram]:
            del counts[ngram]
    fixed = {"weight": 0.7} if name == "jelinek-mercer" else {}
    smoother, formula = SMOOTHERS[name](**fixed), getattr(formulas, name.replace("-", "_"))
    model = asrlm.train_ngram(TEXT, smoothing=smoother, order=order, sentence_end=False)
    for prefix in ([], WORDS[:1], WORDS[:2], WORDS[2:]):
        history = ("<s>", *prefix)[max(len(prefix) + 2 - order, 0) :]
        expected = [formula(history, word, **fixed) for word in ["<unk>", *model.vocabulary[3:]]]
        found = np.exp(model.distribution(state_after(model, prefix)))
        assert found == pytest.approx([expected[0], 0, 0, *expected[1:]], rel=2e-5)


def test_held_out_text_is_judged_by_counts_without_ends():
    class Spy:
        def fit(self, statistics):
            self.seen = [table.tolist() for table in statistics.held_out_counts()]
            return Additive().fit(statistics)

        lower_orders = Additive.lower_orders

    spy = Spy()
    asrlm.train_ngram(
        ["a b", "a", "b a"], smoothing=spy, order=2, held_out="a b", sentence_end=False
    )
    assert spy.seen == [[[3, 2], [2, 1]], [[5, 5], [3, 1]]]
    asrlm.train_ngram(["a"] * 5 + ["a b"] * 5, smoothing=spy, order=2, sentence_end=False)
    assert spy.seen == [[[9, 4], [9, 4]], [[13, 13], [9, 4]]]  # less the tenth sentence


@pytest.mark.parametrize("file", ["m.arpa", "m.asrlm"])
def test_a_models_file_remembers(cli, write, file):
    write("digits.txt", DIGITS)
    cli(*f"train digits.txt --order 1 --smoothing mle --no-sentence-end -o {file}".split())
    result = cli("perplexity", "digits.txt", "--lm", file, "--per-word", "--check", "--json").json
    assert (result["perplexity"], result["tokens"]) == (pytest.approx(10), 10)
    assert [score["word"] for score in result["per_word"][0]] == DIGITS.split()
    assert asrlm.load_model(file).score(["1 2"]) == pytest.approx([math.log(0.01)])


def test_a_model_with_ends_can_be_measured_without_them(cli, write):
    write("digits.txt", DIGITS)
    cli("train", "digits.txt", "--order", "1", "--smoothing", "mle", "-o", "m.arpa")
    result = cli("perplexity", "digits.txt", "--lm", "m.arpa", "--no-sentence-end", "--json").json
    assert (result["perplexity"], result["tokens"]) == (pytest.approx(11), 10)


def test_maximum_likelihood_keeps_its_ends_though_its_unigrams_are_zero():
    assert asrlm.perplexity("a b", asrlm.train_ngram("a b", smoothing="mle")).tokens == 3


def test_pruning_cannot_pass_for_it():
    with pytest.raises(asrlm.AsrlmError, match="no sentence could end"):
        asrlm.train_ngram(["a b", "a c"], smoothing="mle", order=2, prune=[0, 1])


def test_stats_count_no_ends(cli, write):
    write("text.txt", "a b c d d\ne e f f f\n")
    result = cli("stats", "text.txt", "--no-sentence-end", "--test", "text.txt", "--json").json
    assert (result["sentences"], result["tokens"], result["types"]) == (2, 10, 6)
    assert [(n["tokens"], n["test_tokens"]) for n in result["orders"]] == [
        (10, 10),
        (10, 10),
        (8, 8),
    ]
    assert result["orders"][0]["unseen_expected"] == 0.3


def test_in_a_search_a_sentence_ends_for_free(write):
    model = asrlm.train_ngram(["red fox", "red"], smoothing="witten-bell", sentence_end=False)
    lattice = write(
        "u.slf", "N=3 L=2\nI=0\nI=1\nI=2\nJ=0 S=0 E=1 W=red a=-1\nJ=1 S=1 E=2 W=fox a=-2\n"
    )
    result = asrlm.rescore(lattice, lm=model, weights=asrlm.Weights(lm_weights=(1,)))
    product = math.prod(
        asrlm.why(
            words, ["red fox", "red"], smoothing="witten-bell", sentence_end=False
        ).probability
        for words in ("red", "red fox")
    )
    assert result.best["u"].score == pytest.approx(-3 + math.log(product))


def test_such_models_mix_only_with_each_other():
    digits, zeros = (
        asrlm.train_ngram(text, order=1, smoothing="mle", sentence_end=False)
        for text in (DIGITS, "0 0")
    )
    assert asrlm.perplexity("0", asrlm.mix([digits, zeros])).perplexity == pytest.approx(1 / 0.55)
    with pytest.raises(asrlm.AsrlmError, match="without sentence ends"):
        asrlm.mix([digits, asrlm.train_ngram(DIGITS)])
