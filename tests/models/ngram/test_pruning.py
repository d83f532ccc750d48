import math
from collections import Counter

import numpy as np
import pytest

import asrlm
from asrlm.core.sentences.corpus import Corpus
from asrlm.models.ngram import pruning
from tests.models.distributions import assert_normalised, listed_ngrams, probability, random_text

TEXT = random_text("abcdef", 60, 0)


@pytest.fixture(scope="module", params=["katz", "modified-kneser-ney", "witten-bell"])
def model(request):
    return asrlm.train_ngram(TEXT, order=3, smoothing=request.param)


def test_an_ngrams_worth_is_the_relative_entropy_of_dropping_it_alone(model):
    worth, trie = pruning.worth_by_entropy(model), model.tables.trie
    words = [word for word in model.vocabulary if word != "<s>"]
    level = trie.level(3)
    for entry in range(level.start, level.stop, 3):
        *history, _ = (model.vocabulary[w] for w in trie.spell(slice(entry, entry + 1), 3)[0])
        without = pruning.prune_below(model, 1.0 * (np.arange(len(worth)) != entry), 1)
        p, q = (np.array([probability(m, [*history, w]) for w in words]) for m in (model, without))
        first = "</s>" if history[0] == "<s>" else history[0]
        entropy = probability(model, [first]) * probability(model, history) * (p @ np.log(p / q))
        assert worth[entry] == pytest.approx(math.expm1(entropy), rel=1e-3, abs=1e-7)


@pytest.mark.parametrize("size", [9, 10, 30, 60, 120])
@pytest.mark.parametrize("by_count", [False, True])
def test_a_pruned_model_has_the_size_asked_for_and_sums_to_one(model, size, by_count, tmp_path):
    counts = pruning.worth_by_count(model, [Corpus.of(TEXT)])
    worth = counts if by_count else pruning.worth_by_entropy(model)
    pruning.prune_to_size(model, worth, size).save(tmp_path / "m.asrlm")
    pruned = asrlm.load_model(tmp_path / "m.asrlm")
    assert sum(pruned.ngram_counts) == size
    assert listed_ngrams(pruned) < listed_ngrams(model)
    for ngram in listed_ngrams(pruned):
        assert probability(pruned, ngram) == pytest.approx(probability(model, ngram), rel=1e-4)
    assert_normalised(pruned, ["a", "b", "f", "owl"])


def test_pruning_by_count_keeps_just_the_frequent_ngrams(model):
    rows = [["<s>", *sentence.split(), "</s>"] for sentence in TEXT]
    counts = Counter(
        tuple(r[i : i + n]) for r in rows for n in (2, 3) for i in range(len(r) - n + 1)
    )
    pruned = pruning.prune_below(model, pruning.worth_by_count(model, [Corpus.of(TEXT)]), 3)
    kept = {ngram for ngram in listed_ngrams(pruned) if len(ngram) > 1}
    assert kept == {ngram for ngram, count in counts.items() if count >= 3}


def test_threshold_zero_changes_nothing(model):
    pruned, text = (
        pruning.prune_below(model, pruning.worth_by_entropy(model), 0),
        ["f e d z a", "a a"],
    )
    assert pruned.score(text) == pytest.approx(model.score(text), abs=1e-4)


@pytest.mark.parametrize("smoothing", ["mle", "additive"])
def test_methods_with_no_real_lower_orders_give_no_nan(smoothing):
    model = asrlm.train_ngram(TEXT, smoothing=smoothing)
    pruned = pruning.prune_to_size(model, pruning.worth_by_entropy(model), 100)
    assert not np.isnan(pruned.score(TEXT)).any()


def test_unigrams_are_never_pruned(model):
    with pytest.raises(asrlm.AsrlmError, match="all 9 unigrams stay"):
        pruning.prune_to_size(model, pruning.worth_by_entropy(model), 8)
