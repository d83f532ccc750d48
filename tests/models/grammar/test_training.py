import math
from dataclasses import replace
from itertools import islice, pairwise

import pytest

from asrlm.core.errors import AsrlmError
from asrlm.models.grammar.sampling import generate
from asrlm.models.grammar.training import train_grammar
from tests.models.grammar.brute_force import enumerate_sentences, grammar, random_grammar


def probabilities(source):
    return [rule.probability for rule in source.rules]


@pytest.mark.parametrize("seed", range(20))
def test_em_never_lowers_the_likelihood(seed):
    text = list(islice(generate(random_grammar(seed), max_words=8), 30))
    result = train_grammar(random_grammar(seed, probabilistic=False), text, iterations=8)
    assert result.skipped == 0
    assert all(after >= before - 1e-9 for before, after in pairwise(result.log_likelihoods))


@pytest.mark.parametrize("seed", range(20))
def test_a_step_follows_the_expected_counts_of_enumeration(seed):
    """A rule's expected count is the slope of the log likelihood in its log probability."""
    source, step = random_grammar(seed), 1e-5
    text = list(enumerate_sentences(source))

    def log_likelihood(changed):
        return sum(math.log(enumerate_sentences(changed)[words]) for words in text)

    counts = {}
    for rule in source.rules:
        lower = replace(rule, probability=rule.probability * math.exp(-step))
        changed = replace(source, rules=tuple(lower if r is rule else r for r in source.rules))
        counts[rule] = (log_likelihood(source) - log_likelihood(changed)) / step
    result = train_grammar(source, text, iterations=1)
    assert result.log_likelihoods[0] == pytest.approx(log_likelihood(source))
    for old, new in zip(source.rules, result.grammar.rules, strict=True):
        total = sum(counts[rule] for rule in source.alternatives[old.head])
        expected = counts[old] / total if total > 1e-4 else old.probability
        assert new.probability == pytest.approx(expected, abs=1e-4)


def test_em_recovers_an_ambiguous_grammar_from_its_samples():
    truth = grammar(
        """S -> NP VP [1]
        VP -> VP PP [0.3] | 'saw' NP [0.5] | 'ran' [0.2]
        NP -> NP PP [0.15] | Det 'dogs' [0.6] | 'us' [0.25]
        Det -> 'the' [0.7] | [0.3]
        PP -> 'with' NP [1]"""
    )
    plain = replace(truth, is_probabilistic=False)
    learnt = train_grammar(plain, islice(generate(truth), 4000), iterations=30).grammar
    assert probabilities(learnt) == pytest.approx(probabilities(truth), abs=0.025)


def test_without_ambiguity_the_result_is_the_relative_frequency(caplog):
    result = train_grammar(grammar("S -> 'a' | 'b' | 'c'"), ["a", "a", "a", "b", "z", "aa"])
    assert probabilities(result.grammar) == pytest.approx([0.75, 0.25, 0])
    assert (result.sentences, result.skipped) == (4, 2)
    assert "2 of 6 sentences have no parse" in caplog.text


def test_a_text_with_no_parse_is_refused():
    with pytest.raises(AsrlmError, match="parses no sentence"):
        train_grammar(grammar("S -> 'a'"), ["b"])
