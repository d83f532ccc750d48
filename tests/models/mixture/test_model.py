import math
from itertools import islice, pairwise

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import asrlm
from asrlm.core.sentences.corpus import Corpus
from asrlm.models.mixture.model import Mixture
from asrlm.models.mixture.parts import mixable
from asrlm.models.mixture.weights import fit_weights, improving_weights
from tests.models.distributions import assert_normalised, random_text, state_after, walk
from tests.samples import MODEL_WITH_ZERO, MODEL_WITHOUT_UNKNOWN, log10_scores


def trained(words, order=2, seed=0):
    return asrlm.train_ngram(random_text(words, 40, seed), order=order, smoothing="witten-bell")


def test_a_zero_in_one_model_is_covered_by_the_other(model_m, write):
    mixture = Mixture([asrlm.load_model(model_m), asrlm.load_model(write("z", MODEL_WITH_ZERO))])
    assert log10_scores(mixture, "red fox") == pytest.approx([-1.2010], abs=1e-4)


def test_a_zero_in_every_model_is_minus_infinity(write):
    z = asrlm.load_model(write("z", MODEL_WITH_ZERO))
    assert Mixture([z, z]).score(["red fox"]).tolist() == [-math.inf]


@pytest.mark.parametrize("second", ["abc", "cde", "xyz", "CDE", ["a", "A", "B", "d"]])
def test_a_mixture_sums_to_one_whatever_the_vocabularies(second):
    mixture = Mixture([trained("abc"), trained(second, 3, seed=1)], weights=[0.3, 0.7])
    words = ["a", "A", "B", second[-1], "owl"]
    assert_normalised(mixture, words)
    sentences = [*random_text(words, 20, 2), ""]
    assert mixture.score(sentences) == pytest.approx([walk(mixture, s) for s in sentences])


def test_models_in_opposite_letter_cases_share_their_words():
    assert Mixture([trained("ab"), trained("BC")]).vocabulary[3:] in (list("abc"), list("bac"))


def test_the_words_that_a_model_lacks_split_its_unknown_word():
    first, second = trained("ab"), trained("acd")
    expected = 0.25 * math.exp(first.advance(first.start(), "owl")[0]) / 3
    expected += 0.75 * math.exp(second.advance(second.start(), "c")[0])
    mixture = Mixture([first, second], weights=[1, 3])
    assert math.exp(mixture.advance(mixture.start(), "c")[0]) == pytest.approx(expected)


@pytest.mark.parametrize("rules", ["S -> 'a' S [0.5] | 'b' [0.5]", "S -> 'a' S | 'b'"])
def test_the_ngram_takes_over_where_a_grammar_rejects(rules, write):
    ngram, grammar = trained("abc"), asrlm.load_model(write("g.cfg", rules))
    mixture = Mixture([mixable(grammar, "g"), ngram])
    assert_normalised(mixture, "abc")
    alone = ngram.distribution(state_after(ngram, "ca"))[ngram.vocabulary.id("b")]
    assert mixture.advance(state_after(mixture, "ca"), "b")[0] == pytest.approx(alone)
    sentences = ["a b", "c a b", "b b a", "a", "", "a a b"]
    assert mixture.score(sentences) == pytest.approx([walk(mixture, s) for s in sentences])


def test_decoding_opens_closed_vocabularies(write):
    closed = asrlm.load_model(write("m", MODEL_WITHOUT_UNKNOWN))
    mixture = Mixture([closed, closed])
    assert mixture.score(["red owl"])[0] == -math.inf
    assert log10_scores(mixture.opened(), "red owl") == pytest.approx([-1.7])


def test_a_sentence_scorer_cannot_be_mixed():
    class Lengths:
        def score(self, sentences, contexts=None):
            return [-len(sentence) for sentence in sentences]

    with pytest.raises(asrlm.AsrlmError, match="mine scores whole sentences"):
        mixable(Lengths(), "mine")


def test_em_finds_the_weight_that_a_direct_search_finds():
    models, text = [trained("abcd"), trained("dcba")], random_text("bacd", 50, 3)

    def loss(weight):
        return -Mixture(models, weights=[weight, 1 - weight]).score(text).sum()

    best = minimize_scalar(loss, bounds=(0, 1), options={"xatol": 1e-7}).x
    assert 0.05 < best < 0.95
    assert Mixture(models).tuned(Corpus.of(text)).weights[0] == pytest.approx(best, abs=1e-3)


def test_em_never_lowers_the_likelihood_and_recovers_weights_when_parts_abstain():
    random, true = np.random.default_rng(0), np.array([0.2, 0.5, 0.3])
    tables = np.array([[0.7, 0.1, 0.1, 0.1], [0.1, 0.7, 0.1, 0.1], [0.1, 0.1, 0.1, 0.7]])
    voting = random.random((3, 20_000)) < [[1], [0.5], [0.8]]
    mixed = (true * voting.T) @ tables / (true @ voting)[:, None]
    words = (mixed.cumsum(axis=1) < random.random((20_000, 1))).sum(axis=1)
    scores = np.where(voting, np.log(tables[:, words]), np.nan)
    likelihoods = [
        np.log(weights @ (tables[:, words] * voting) / (weights @ voting)).sum()
        for weights in islice(improving_weights(scores), 30)
    ]
    assert all(after >= before - 1e-9 for before, after in pairwise(likelihoods))
    assert fit_weights(scores) == pytest.approx(true, abs=0.02)
