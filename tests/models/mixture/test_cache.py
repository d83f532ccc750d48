import math

import numpy as np
import pytest

import asrlm
from asrlm.core.models.interfaces import start_states
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.formats.sources import open_text
from asrlm.models.mixture.cache import CacheSettings
from asrlm.models.mixture.model import Mixture
from tests.models.distributions import assert_normalised, random_text, state_after, walk
from tests.samples import jsonl

WEIGHTS = [0.5, 0.3, 0.2]


@pytest.fixture(scope="module")
def unigram():
    return asrlm.train_ngram(random_text("abcd", 30, 0), order=1)


def by_the_formula(unigram, tokens, size, half_life):
    total = 0.0
    for now, word in enumerate(tokens):
        first = max(now - size, 0)
        places = range(first, now)
        followers = [i for i in places if i > first and tokens[i - 1] == tokens[now - 1]]
        base = unigram.finish(-1) if word == "</s>" else unigram.advance(-1, word)[0]
        votes = [(WEIGHTS[0], math.exp(base))]
        for weight, seen in zip(WEIGHTS[1:], (places, followers), strict=True):
            if seen:
                decayed = {i: 0.5 ** ((now - i) / half_life) for i in seen}
                matching = sum(value for i, value in decayed.items() if tokens[i] == word)
                votes.append((weight, matching / sum(decayed.values())))
        total += math.log(sum(w * p for w, p in votes) / sum(w for w, _ in votes))
    return total


@pytest.mark.parametrize(("size", "half_life"), [(1, 1), (5, 2), (12, math.inf), (1000, 20)])
def test_perplexity_caches_the_text_so_far(unigram, size, half_life):
    text = random_text("dcba", 12, 1)
    tokens = [word for sentence in text for word in [*sentence.split(), "</s>"]]
    mixture = Mixture([unigram], CacheSettings(size, half_life), WEIGHTS)
    expected = by_the_formula(unigram, tokens, size, half_life)
    assert asrlm.perplexity(text, mixture).log_probability == pytest.approx(expected)
    contexts = ["\n".join(text[:i]) for i in range(len(text))]
    assert sum(map(walk, [mixture] * len(text), text, contexts)) == pytest.approx(expected)
    states = [state for _, state in start_states(mixture, Contexts.text_so_far(Corpus.of(text)))]
    assert states == list(map(mixture.start, contexts))


@pytest.mark.parametrize("context", [None, "a b owl\nb a"])
def test_a_mixture_with_a_cache_sums_to_one(unigram, context):
    mixture = Mixture([unigram], CacheSettings(6, 2), WEIGHTS)
    assert_normalised(mixture, ["a", "c", "owl"], 3, context)


def test_an_empty_cache_leaves_the_model_alone(unigram):
    mixture = Mixture([unigram], CacheSettings(6, 2), WEIGHTS)
    assert np.allclose(mixture.distribution(state_after(mixture, [])), unigram.distribution(-1))


@pytest.mark.parametrize(("heard", "said"), [("c", "d"), ("d", "c")])
def test_rescoring_caches_the_first_pass_of_the_recording_and_no_reference(heard, said, write):
    model = Mixture([asrlm.train_ngram(["c", "d"], order=1)], CacheSettings(50, 10), WEIGHTS)
    lists = jsonl(
        ("talk-1", f"{heard} {heard}", 0),
        *[(utterance, word, 0) for utterance in ("talk-2", "walk-3") for word in (said, heard)],
    )
    references = {"talk-1": f"{said} {said} {said}", "talk-2": said, "walk-3": said}
    result = asrlm.rescore(
        write("h.jsonl", lists), lm=model, weights=asrlm.Weights(lm_weights=(1,)), ref=references
    )
    assert [result.best[utterance].text for utterance in ("talk-2", "walk-3")] == [heard, said]


def test_the_penn_treebank_figures_are_the_published_ones_or_better(shared):
    train, valid, test = (shared / f"ptb/ptb.{part}.txt.gz" for part in ("train", "valid", "test"))
    ngram = asrlm.train_ngram(train, order=5)
    assert asrlm.perplexity(test, ngram).perplexity == pytest.approx(141.2, abs=0.5)
    cached = Mixture([ngram], CacheSettings.of_size(1000)).tuned(open_text(valid))
    assert asrlm.perplexity(test, cached).perplexity <= 125.7
