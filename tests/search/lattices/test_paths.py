"""Searches of one lattice, against the list of all its paths."""

import math
import random

import numpy as np
import pytest

from asrlm import AsrlmError
from asrlm.core.hypotheses.confusion_network import ConfusionNetwork, TimedWord
from asrlm.core.hypotheses.lattice import Lattice
from asrlm.search.lattices import nbest
from asrlm.search.lattices.consensus import confusion_network
from asrlm.search.lattices.nbest import best_paths
from asrlm.search.lattices.oracle import nearest_path
from asrlm.search.lattices.paths import best_path, link_posteriors, prune
from tests.search.lattices.brute_force import (
    all_paths,
    edit_distance,
    random_lattice,
    ranked_texts,
    total,
)


@pytest.fixture(scope="module")
def cases():
    lattices = [random_lattice(seed) for seed in range(150)]
    return [(lattice, lattice.columns["acoustic"]) for lattice in lattices]


def path_posteriors(lattice, scores):
    odds = {path: math.exp(total(path, scores)) for path in all_paths(lattice)}
    return {path: value / sum(odds.values()) for path, value in odds.items()}


def chain(slots, rivals):
    """Each slot has the same words, of which the first is the best."""
    sources = np.repeat(np.arange(slots, dtype=np.int32), rivals)
    labels = np.tile(np.arange(1, rivals + 1, dtype=np.int32), slots)
    lattice = Lattice(
        utterance="u1",
        words=["", *(f"w{n}" for n in range(rivals))],
        nodes=slots + 1,
        sources=sources,
        targets=sources + 1,
        labels=labels,
        columns={},
    )
    return lattice, -labels.astype(float)


def test_the_best_path(cases):
    for lattice, scores in cases:
        best = max(all_paths(lattice), key=lambda path: total(path, scores))
        assert tuple(best_path(lattice, scores).links) == best.links


@pytest.mark.parametrize("n", [1, 3, 1000])
def test_the_n_best_are_distinct_and_in_order(cases, n):
    for lattice, scores in cases:
        texts, totals = zip(
            *ranked_texts(lattice, lambda p, s=scores: total(p, s))[:n], strict=True
        )
        paths = best_paths(lattice, scores, n)
        assert list(paths.texts()) == list(texts)
        assert paths.sums(scores) == pytest.approx(totals)


def test_the_n_best_with_ties_and_zeros(cases):
    for lattice, scores in cases:
        scores = np.where(scores < -2.7, -np.inf, scores.round())
        ranked = dict(ranked_texts(lattice, lambda path, s=scores: total(path, s)))
        possible = {text: score for text, score in ranked.items() if score > -np.inf}
        paths = best_paths(lattice, scores, 1000)
        assert paths.texts()[0] == best_path(lattice, scores).texts()[0]
        if possible:
            assert paths.size == len(possible)
            assert dict(zip(paths.texts(), paths.sums(scores), strict=True)) == possible


def test_a_list_past_the_limit_is_refused_only_if_there_are_that_many_paths(monkeypatch):
    monkeypatch.setattr(nbest, "MOST_PATHS", 8)
    assert best_paths(*chain(3, 2), 10**20).size == 8
    with pytest.raises(AsrlmError, match="'u1' would give a list of more than 8 paths"):
        best_paths(*chain(2, 3), 10**20)


def test_paths_side_by_side_keep_their_words_and_scores(cases):
    for lattice, scores in cases:
        paths = best_paths(lattice, scores, 4)
        apart = paths.side_by_side()
        found = {path.text: total(path, apart.columns["acoustic"]) for path in all_paths(apart)}
        assert found == pytest.approx(dict(zip(paths.texts(), paths.sums(scores), strict=True)))


def test_link_posteriors(cases):
    for lattice, scores in cases:
        expected = np.zeros(lattice.links)
        for path, posterior in path_posteriors(lattice, scores).items():
            expected[list(path.links)] += posterior
        assert link_posteriors(lattice, scores) == pytest.approx(expected)


@pytest.mark.parametrize("beam", [0, 1.5])
def test_pruning_keeps_the_links_of_the_paths_within_the_beam(cases, beam):
    for lattice, scores in cases:
        totals = {path: total(path, scores) for path in all_paths(lattice)}
        close = [path for path in totals if totals[path] >= max(totals.values()) - beam]
        expected = sorted(scores[list({link for path in close for link in path.links})])
        assert sorted(prune(lattice, scores, beam=beam).columns["acoustic"]) == expected


@pytest.mark.parametrize(("slots", "kept"), [(2, 30), (50, 500)])
def test_pruning_to_a_size_leaves_a_long_utterance_ten_links_a_word(slots, kept):
    assert prune(*chain(slots, 20), links=30).links == kept


def test_the_words_of_a_consensus_do_not_overlap():
    spans = {"a": (0.0, 0.5), "": (0.0, 0.9), "b": (0.1, 0.3), "c": (0.4, 0.8)}
    network = ConfusionNetwork("u1", [[TimedWord(w, 1.0, *span)] for w, span in spans.items()])
    found = [(word.word, word.start, word.end) for word in network.consensus()]
    assert found == [("a", 0.0, 0.5), ("b", 0.5, 0.5), ("c", 0.5, 0.8)]


def test_the_oracle_has_the_fewest_errors(cases):
    rng = random.Random(0)
    for lattice, _ in cases:
        said = rng.choices("abcde", k=rng.randint(0, 6))
        fewest = min(edit_distance(said, path.text.split()) for path in all_paths(lattice))
        found = nearest_path(lattice, [word.upper() for word in said])
        assert tuple(found.links) in {path.links for path in all_paths(lattice)}
        assert edit_distance(said, found.texts().sentence(0)) == fewest


def test_a_confusion_network_has_a_distribution_in_each_slot_and_lowers_the_risk(cases):
    risks = np.zeros(3)
    for lattice, scores in cases:
        posteriors = path_posteriors(lattice, scores)

        def risk(words, posteriors=posteriors):
            return sum(
                p * edit_distance(path.text.split(), words) for path, p in posteriors.items()
            )

        network = confusion_network(lattice, scores)
        for slot in network.slots:
            assert sum(word.posterior for word in slot) == pytest.approx(1)
            assert slot[0].posterior == pytest.approx(max(word.posterior for word in slot))
        risks += (
            risk([word.word for word in network.consensus()]),
            min(risk(text.split()) for text in {path.text for path in posteriors}),
            risk(best_path(lattice, scores).texts().sentence(0)),
        )
    consensus, least_of_any_path, viterbi = risks
    assert consensus - least_of_any_path < 0.3 * (viterbi - least_of_any_path)
