"""`why` shows sums that a student can check, and they come to the model's probability."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import asrlm
from asrlm.models.ngram.smoothing import SMOOTHERS
from asrlm.smoothing import Estimate, interpolate
from tests.models.ngram.formulas import Formulas
from tests.samples import random_sentences, state_after

WHITE = ["the white house"] * 3 + ["the white rabbit"] * 2 + ["a white dog"]


@dataclass(frozen=True)
class Dirichlet:
    alpha: float = 2.0

    def fit(self, statistics):
        def estimate(histories):
            totals = histories.totals + self.alpha
            own = histories.counts / histories.spread(totals)
            return interpolate(histories, own, self.alpha / totals)

        return estimate


class Geometric:
    """No interpolation: seen words share 0.9 by their counts times the order below."""

    def fit(self, statistics):
        def estimate(histories):
            odds, left = histories.counts * histories.lower, 1 - histories.sum(histories.lower)
            return Estimate(0.9 * odds / histories.spread(histories.sum(odds)), 0.1 / left)

        return estimate


WORDS = st.sampled_from(["a", "b", "c", "d"])
TEXTS = st.lists(st.lists(WORDS, min_size=1, max_size=5).map(" ".join), min_size=1, max_size=25)


@pytest.mark.parametrize("smoothing", [*SMOOTHERS, Dirichlet(), Geometric()])
@settings(max_examples=30)
@given(
    text=TEXTS,
    history=st.lists(WORDS | st.just("new"), max_size=4),
    word=WORDS | st.sampled_from(["new", "</s>"]),
    order=st.integers(1, 4),
    sentence_end=st.booleans(),
    pruned=st.booleans(),
)
def test_the_steps_multiply_out_to_the_models_probability(
    smoothing, text, history, word, order, sentence_end, pruned
):
    options = {
        "smoothing": smoothing,
        "order": order,
        "sentence_end": sentence_end or word == "</s>",
        "prune": [0, 1] if pruned and order > 1 and smoothing != "mle" else (),
    }
    model = asrlm.train_ngram(text, **options)
    working = asrlm.why(" ".join([*history, word]), text, **options)
    probability = 0 if smoothing == "mle" else 1 / working.predictable
    for step in reversed(working.steps):
        assert step.lower == pytest.approx(probability, rel=1e-5)
        probability = step.share + step.weight * probability
        assert step.probability == pytest.approx(probability, rel=1e-5)
        assert step.share >= -1e-12
        assert step.weight in (0, step.backoff)
    expected = math.exp(model.advance(state_after(model, history), word)[0])
    assert (probability, working.probability) == pytest.approx((expected, expected), rel=1e-4)
    assert len(working.steps) == min(order, len(history) + 2)


@pytest.mark.parametrize("smoothing", SMOOTHERS)
def test_the_counts_are_those_that_the_method_uses(smoothing):
    text = random_sentences(1, 60, 4)
    words = max(text, key=len).split()[:4]
    formulas = Formulas(text, 3, sorted(set(" ".join(text).split())))
    counts = formulas.continuations if "kneser" in smoothing else formulas.counts
    for start, step in enumerate(asrlm.why(" ".join(words), text, smoothing=smoothing).steps, 1):
        after = formulas.after(tuple(words[start:-1]), counts)
        assert step.history == " ".join(words[start:-1])
        assert (step.count, step.history_count) == (after[words[-1]], sum(after.values()))
        assert step.distinct == len(after)


@pytest.mark.parametrize(
    ("smoothing", "share", "weight"),
    [
        ("mle", 3 / 5, 0),
        ("absolute:discount=0.75", 2.25 / 5, 0.75 * 2 / 5),
        ("witten-bell", 3 / 7, 2 / 7),
        ("jelinek-mercer:weight=0.7", 0.7 * 3 / 5, 0.3),
        ("katz", 2.5 / 5, 0),
        (Dirichlet(5), 3 / 10, 5 / 10),
    ],
)
def test_a_seen_word_has_its_share_and_weight(smoothing, share, weight):
    top = asrlm.why("the white house", WHITE, smoothing=smoothing).steps[0]
    assert (top.share, top.weight) == pytest.approx((share, weight))


def test_katzs_alpha_is_what_is_left_over_what_the_unseen_words_had():
    # After "white", house and rabbit keep 2.5 and 1.5 of 6.
    top = asrlm.why("the white dog", WHITE, smoothing="katz").steps[0]
    assert (top.unseen_mass, top.unseen_below, top.weight) == pytest.approx((1 / 5, 2 / 6, 0.6))


def test_the_command_prints_the_sums(cli, write):
    write("text.txt", "\n".join(WHITE))
    arguments = "why", "the white dog", "--train", "text.txt", "--smoothing", "katz"
    assert "P(dog | the white) = 0.6 * P(dog | white)" in cli(*arguments).out
    assert "P(dog | white) = 0.5/6 = 0.0833333" in cli(*arguments).out
    result = cli(*arguments, "--json").json
    assert result["probability"] == pytest.approx(0.05)
    counts = [(s["history"], s["count"], s["history_count"]) for s in result["steps"]]
    assert counts == [("the white", 0, 5), ("white", 1, 6), ("", 1, 24)]


def test_words_are_read_as_the_model_reads_them(caplog):
    assert asrlm.why("<s> THE White", WHITE, smoothing="mle").steps[0].history == "<s> the"
    assert asrlm.why("white owl", WHITE).word == "<unk>"
    assert "'owl' is not in the vocabulary" in caplog.text


@pytest.mark.parametrize("words", ["", "<s>", "a <s> b", "a </s> b", "a </s>"])
def test_what_has_no_probability_is_refused(words):
    with pytest.raises(asrlm.AsrlmError):
        asrlm.why(words, WHITE, sentence_end=False)


class Faulty:
    """Dirichlet, but for the histories with this order and count."""

    def __init__(self, order, total, change):
        self.order, self.total, self.change = order, total, change

    def fit(self, statistics):
        def estimate(histories):
            probabilities, backoffs = Dirichlet().fit(statistics)(histories)
            hit = (histories.totals == self.total) & (histories.order == self.order)
            return probabilities, np.where(hit, self.change(backoffs), backoffs)

        return estimate


@pytest.mark.parametrize(
    ("smoother", "message"),
    [
        (Faulty(1, 24, lambda b: 2 * b), r"after the empty history, .* sum to 1\.0096"),
        (Faulty(2, 3, lambda b: b / 2), f"after 'house', .* sum to {1 - 0.2 * (1 - 6.25 / 26):.5}"),
        (Faulty(2, 6, np.log), "after '<s>', a probability or back-off weight is negative"),
        (Faulty(3, 2, lambda b: b * np.nan), "after 'white rabbit', .* no number"),
        (Dirichlet, "is a class"),
        (3, "not a smoother"),
    ],
)
def test_a_users_smoother_is_caught_at_the_history_that_shows_it(smoother, message):
    with pytest.raises(asrlm.AsrlmError, match=message):
        asrlm.train_ngram(WHITE, smoothing=smoother)


@pytest.mark.parametrize("name", SMOOTHERS)
def test_a_users_copy_of_a_method_passes_the_check(name):
    text, copy = random_sentences(3, 250, 120), type("Copy", (SMOOTHERS[name],), {})
    mine, ours = (asrlm.train_ngram(text, smoothing=s, order=4) for s in (copy(), name))
    assert mine.score(text).tolist() == ours.score(text).tolist()


def test_a_smoother_that_only_ranks_has_scores_and_no_perplexity():
    class StupidBackoff:
        gives_probabilities = False

        def fit(self, statistics):
            return lambda h: Estimate(h.counts / h.spread(h.totals), 0.4)

    model = asrlm.train_ngram(WHITE, smoothing=StupidBackoff())
    assert model.score(["the white dog"]) == pytest.approx([math.log(5 / 6 * 0.4 / 6)])
    with pytest.raises(asrlm.AsrlmError, match="no perplexity"):
        asrlm.perplexity(WHITE, model)


def test_why_explains_a_model_of_characters():
    working = asrlm.why("AB", ["ab", "ab", "ac"], unit="char", smoothing="mle", order=2)
    assert (working.word, working.steps[0].history) == ("b", "a")
    assert working.probability == pytest.approx(2 / 3)
