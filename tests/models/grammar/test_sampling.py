import math
from collections import Counter
from itertools import islice

import pytest

from asrlm.core.errors import AsrlmError
from asrlm.models.grammar.sampling import generate
from tests.models.grammar.brute_force import enumerate_sentences, grammar, random_grammar


@pytest.mark.parametrize("seed", range(10))
def test_sentences_come_with_their_probabilities(seed):
    source, draws = random_grammar(seed), 3000
    expected = enumerate_sentences(source)
    counts = Counter(map(tuple, islice(generate(source, max_words=3), draws)))
    assert counts.keys() <= expected.keys()
    for words, probability in expected.items():
        mean = draws * probability / sum(expected.values())
        assert abs(counts[words] - mean) <= 4 * math.sqrt(mean) + 1


def test_the_seed_decides_the_sample():
    source = grammar("S -> 'a' S | 'b' S | 'c'")
    samples = [list(islice(generate(source, seed=seed), 20)) for seed in (1, 1, 2)]
    assert samples[0] == samples[1] != samples[2]


def test_a_grammar_whose_derivations_seldom_end_still_gives_sentences():
    source = grammar("S -> S S S [0.9999] | 'a' [0.0001]")
    assert list(islice(generate(source), 5)) == [["a"]] * 5


def test_a_grammar_with_no_short_sentence_is_refused():
    with pytest.raises(AsrlmError, match="longer than 2 words"):
        next(generate(grammar("S -> 'a' 'b' 'c'"), max_words=2))
