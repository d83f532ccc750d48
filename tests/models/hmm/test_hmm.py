import math
from itertools import islice, pairwise, product

import numpy as np
import pytest

import asrlm
from asrlm.core.models.hmm import Hmm
from asrlm.models.hmm.model import HmmModel
from asrlm.models.hmm.training import baum_welch, train_hmm
from asrlm.models.hmm.trellis import forward_backward
from asrlm.models.ngram.training import TrainingData
from tests.models.distributions import assert_normalised, random_text, walk

# The states are stop, D and N; the words are <unk>, <s>, </s>, the, old, fox and hen.
A = np.array([[0, 0.8, 0.2], [0.05, 0.15, 0.8], [0.5, 0.4, 0.1]])
B = np.array(
    [[0, 0, 0], [0, 0, 0], [1, 0, 0], [0, 0.7, 0], [0, 0.3, 0.1], [0, 0, 0.6], [0, 0, 0.3]]
)
KNOWN = HmmModel(Hmm(asrlm.Vocabulary(["the", "old", "fox", "hen"]), ["</s>", "D", "N"], A, B))
SENTENCES = ["the fox", "old old old", "the old hen old the fox", "old"]


def paths(sentence):
    """The joint probability of the sentence and each sequence of states."""
    words = KNOWN.vocabulary.encode(sentence.split())
    return {
        path: math.prod(A[i, j] for i, j in pairwise((0, *path, 0))) * B[words, path].prod()
        for path in product((1, 2), repeat=len(words))
    }


def draw(random):
    words, state = [], 0
    while state := random.choice(3, p=A[state]):
        words.append(KNOWN.vocabulary[random.choice(len(B), p=B[:, state])])
    return " ".join(words)


@pytest.mark.parametrize("sentence", SENTENCES)
def test_forward_sums_over_all_paths_and_viterbi_finds_the_best(sentence):
    joint = paths(sentence)
    assert KNOWN.score([sentence])[0] == pytest.approx(math.log(sum(joint.values())))
    assert walk(KNOWN, sentence) == pytest.approx(math.log(sum(joint.values())))
    assert KNOWN.tag(sentence) == [KNOWN.hmm.tags[state] for state in max(joint, key=joint.get)]


def test_expected_counts_are_those_of_enumeration():
    moves, posteriors, stream = np.zeros((3, 3)), [], []
    for sentence in SENTENCES:
        joint = paths(sentence)
        stream += [1, *KNOWN.vocabulary.encode(sentence.split()), 2]
        visits = np.zeros((len(sentence.split()) + 2, 3))
        for path, weight in joint.items():
            for place, (i, j) in enumerate(pairwise((0, *path, 0)), 1):
                moves[i, j] += weight / sum(joint.values())
                visits[place, j] += weight / sum(joint.values())
        posteriors.append(visits)
    found = forward_backward(A, B, np.array(stream, np.int32))
    assert found[0] == pytest.approx(np.concatenate(posteriors))
    assert found[1] == pytest.approx(moves)


def test_impossible_and_long_sentences_give_no_nan():
    scores = KNOWN.score(["the owl fox", "the fox " * 5000])
    assert scores[0] == -math.inf == walk(KNOWN, "the owl fox")
    assert scores[1] == pytest.approx(math.log(0.8 * 0.5 / 0.4) + 5000 * math.log(0.1344))


@pytest.mark.parametrize(("states", "seed"), [(1, 0), (3, 1), (8, 2)])
def test_baum_welch_never_lowers_the_likelihood(states, seed):
    text = TrainingData(train=random_text("abcdefg", 50, seed)).read()
    likelihoods = [value for value, _ in islice(baum_welch(text, states, seed), 60)]
    assert all(after >= before - 1e-9 for before, after in pairwise(likelihoods))
    assert likelihoods[-1] > likelihoods[0]


def test_baum_welch_recovers_a_model_from_its_samples():
    random = np.random.default_rng(0)
    text = TrainingData(train=[draw(random) for _ in range(4000)]).read()
    found = train_hmm(text, 2, iterations=100).hmm
    emissions = found.emissions[[0, 1, 2, *found.vocabulary.encode(KNOWN.vocabulary[3:])]]
    order = [0, 1, 2] if emissions[3, 1] > emissions[3, 2] else [0, 2, 1]
    assert found.transitions[np.ix_(order, order)] == pytest.approx(A, abs=0.03)
    assert emissions[:, order] == pytest.approx(B, abs=0.03)


def test_a_trained_model_sums_to_one_and_allows_everything():
    model = train_hmm(TrainingData(train=random_text("abcd", 20, 0)).read(), 3)
    assert_normalised(model, ["a", "d", "owl"])
    assert np.isfinite(model.score(["", "owl owl", "d d d d"])).all()
