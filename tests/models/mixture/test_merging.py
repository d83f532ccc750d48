import numpy as np
import pytest

import asrlm
from asrlm.models.mixture.merging import merge_ngrams
from tests.models.distributions import assert_normalised, listed_ngrams, probability, random_text


@pytest.mark.parametrize("smoothing", ["katz", "kneser-ney", "additive"])
@pytest.mark.parametrize(("words", "order"), [("abcd", 3), ("cdef", 2), ("xyz", 4), ("ade", 1)])
def test_a_merged_model_lists_every_ngram_at_its_mixed_probability(smoothing, words, order):
    models = [
        asrlm.train_ngram(random_text("abcd", 30, 0), order=3, smoothing=smoothing),
        asrlm.train_ngram(random_text(words, 30, 1), order=order, smoothing=smoothing),
    ]
    merged = merge_ngrams(models, [0.25, 0.75])
    assert listed_ngrams(merged) == listed_ngrams(models[0]) | listed_ngrams(models[1])
    for ngram in listed_ngrams(merged) - {("<s>",)}:
        expected = 0
        for weight, model in zip([0.25, 0.75], models, strict=True):
            lacks = ["<unk>", *(word for word in merged.vocabulary if word not in model.vocabulary)]
            expected += (
                weight * probability(model, ngram) / (len(lacks) if ngram[-1] in lacks else 1)
            )
        assert probability(merged, ngram) == pytest.approx(expected, rel=1e-4)
    assert_normalised(merged, ["a", "d", words[-1], "owl"], 3)


def test_merging_a_model_with_itself_changes_nothing():
    model = asrlm.train_ngram(random_text("abcdef", 60, 0), order=4)
    text = random_text("fedcbaz", 30, 1)
    merged = merge_ngrams([model, model], [0.4, 0.6])
    assert merged.score(text) == pytest.approx(model.score(text), abs=1e-4)


def test_models_that_are_not_normalised_merge_into_one_that_is(model_m):
    merged = merge_ngrams([asrlm.load_model(model_m), asrlm.train_ngram(["RED HEN"])], [0.5, 0.5])
    assert_normalised(merged, ["red", "fox", "hen"])


def test_the_files_of_other_toolkits_merge(shared):
    names = [
        "kenlm/test.arpa",
        "irstlm/witten-bell.arpa.gz",
        "sphinx/100.lm.gz",
        "sphinx/turtle.lm",
    ]
    merged = merge_ngrams(
        [asrlm.load_model(shared / "formats/arpa" / n) for n in names], [0.25] * 4
    )
    for state in range(0, len(merged.tables.backoffs), 7):
        assert np.exp(merged.distribution(state)).sum() == pytest.approx(1, abs=1e-5)
