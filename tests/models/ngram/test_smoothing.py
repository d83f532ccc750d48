import math
import random

import numpy as np
import pytest

import asrlm
from asrlm.models.ngram.smoothing import SMOOTHERS, parse_smoothing
from asrlm.models.ngram.smoothing.base import HeldOutCounts
from asrlm.models.ngram.smoothing.jelinek_mercer import fit_weights
from tests.models.ngram.formulas import Formulas
from tests.samples import random_sentences, state_after

CORPORA = {
    "one line": ["w0 w1"],
    "one word, repeated": ["w0"] * 9,
    "every word follows w0": ["w0 w0 <unk> w0", "w0 <unk>", "w0 w0"],
    "dense": random_sentences(1, 60, 4),
    "sparse": random_sentences(2, 40, 25),
    "larger": random_sentences(3, 250, 120),
}
SETTINGS = [
    *((name, {}) for name in SMOOTHERS if name != "jelinek-mercer"),
    ("additive", {"k": 0.01}),
    ("good-turing", {"confidence": 0}),
    ("katz", {"k": 2}),
    ("jelinek-mercer", {"weight": 0.7}),
    ("witten-bell", {"scale": 3}),
    ("absolute", {"discount": 1}),
    ("kneser-ney", {"discount": 0.75}),
    ("modified-kneser-ney", {"d2": 1.9}),
]


def prefixes(sentences, count):
    """Starts of training sentences, and random ones that are mostly unseen."""
    rng = random.Random(0)
    words = [*" ".join(sentences).split(), "<unk>"]
    seen = [rng.choice(sentences).split()[: rng.randint(1, 5)] for _ in range(count)]
    return [[], *seen, *(rng.choices(words, k=rng.randint(1, 4)) for _ in range(count))]


@pytest.mark.parametrize("corpus", CORPORA)
@pytest.mark.parametrize(("name", "parameters"), SETTINGS)
def test_a_smoother_equals_its_formula(name, parameters, corpus):
    sentences, rng = CORPORA[corpus], random.Random(0)
    smoothing = ":".join([name, *(f"{key}={value}" for key, value in parameters.items())])
    words = sorted(set(" ".join(sentences).split()) - {"<unk>"})
    for order in (1, 2, 3, 4):
        model = asrlm.train_ngram(sentences, smoothing=smoothing, order=order)
        formulas = Formulas(sentences, order, words)
        formula = getattr(formulas, name.replace("-", "_"))
        for prefix in prefixes(sentences, 3):
            history = ("<s>", *prefix)[max(len(prefix) + 2 - order, 0) :]
            found = dict(
                zip(
                    model.vocabulary,
                    np.exp(model.distribution(state_after(model, prefix))),
                    strict=True,
                )
            )
            for word in ["</s>", "<unk>", *list(formulas.after(history))[:2], rng.choice(words)]:
                expected = formula(history, word, **parameters)
                assert found[word] == pytest.approx(expected, rel=2e-5), (order, history, word)


@pytest.mark.parametrize("corpus", CORPORA)
@pytest.mark.parametrize("name", SMOOTHERS)
def test_every_distribution_sums_to_one(name, corpus):
    sentences = CORPORA[corpus]
    for order in (1, 2, 3, 5):
        model = asrlm.train_ngram(sentences, smoothing=name, order=order)
        counts = Formulas(sentences, order, model.vocabulary[3:])
        for prefix in prefixes(sentences, 10):
            seen = counts.after(("<s>", *prefix)[max(len(prefix) + 2 - order, 0) :])
            probabilities = np.exp(model.distribution(state_after(model, prefix)))
            assert probabilities.sum() == pytest.approx(1 if seen or name != "mle" else 0, abs=1e-5)
            assert name == "mle" or np.count_nonzero(probabilities) == len(model.vocabulary) - 1


def test_em_finds_the_weight_that_made_the_text():
    # Of 10 words the unigram model knows one. With lambda 0.6 it makes 0.6 + 0.4 / 10 of the text.
    counts = np.repeat([[8, 0]], [6400, 3600], axis=1)
    weights = fit_weights(HeldOutCounts(counts, np.full_like(counts, 8)), 10, 50)
    assert weights[0] == pytest.approx(0.6, abs=0.002)


def test_em_beats_every_fixed_weight_on_its_held_out_text():
    sentences, held_out = random_sentences(1, 300, 30), random_sentences(2, 300, 30)
    tuned = asrlm.train_ngram(sentences, smoothing="jelinek-mercer", held_out=held_out)
    fixed = [
        asrlm.train_ngram(sentences, smoothing=f"jelinek-mercer:weight={w / 10}") for w in range(10)
    ]
    assert all(tuned.score(held_out).sum() > model.score(held_out).sum() for model in fixed)


def test_held_out_training_text_is_left_out_of_the_counts_that_judge_it():
    # Words are drawn independently, so trigram counts predict nothing but the text they came from.
    sentences, fresh = random_sentences(1, 2000, 50), random_sentences(2, 500, 50)
    own, ideal, cheated = (
        asrlm.perplexity(
            fresh, asrlm.train_ngram(sentences, smoothing="jelinek-mercer", held_out=text)
        )
        for text in (None, fresh, sentences)
    )
    assert own.perplexity == pytest.approx(ideal.perplexity, rel=0.02)
    assert cheated.perplexity > 2 * own.perplexity


@pytest.mark.parametrize("name", sorted(set(SMOOTHERS) - {"mle", "additive", "witten-bell"}))
def test_a_fallback_on_one_line_is_stated(name, caplog):
    assert math.isfinite(asrlm.train_ngram("red fox", smoothing=name).score(["owl red"])[0])
    assert "fallback" in caplog.text


@pytest.mark.parametrize(
    ("smoothing", "message"),
    [
        ("kneser-nay", "Did you mean 'kneser-ney'"),
        ("additive:kk=1", "no parameter 'kk'"),
        ("mle:k=1", "It has none"),
        ("additive:k=lots", "k=NUMBER"),
        ("katz:k=2.5", "k=NUMBER"),
        ("additive:k=0", "above 0"),
        ("additive:k=nan", "above 0"),
        ("absolute:discount=1.5", "discount must"),
    ],
)
def test_a_bad_smoothing_is_refused(smoothing, message):
    with pytest.raises(asrlm.AsrlmError, match=message):
        parse_smoothing(smoothing)
