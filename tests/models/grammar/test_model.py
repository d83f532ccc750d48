import math
from itertools import islice

import numpy as np
import pytest

from asrlm.core.errors import AsrlmError
from asrlm.core.models.interfaces import LanguageModel
from asrlm.core.sentences.vocabulary import END_ID
from asrlm.models.grammar.model import GrammarModel
from asrlm.models.grammar.parser import Parser
from asrlm.models.grammar.sampling import generate
from tests.models.grammar.brute_force import SENTENCES, enumerate_sentences, grammar, random_grammar

TEXTS = [" ".join(words) for words in SENTENCES]


def state_after(model, words):
    state = model.start()
    for word in words:
        state = model.advance(state, word)[1]
    return state


@pytest.mark.parametrize("seed", range(60))
def test_a_pcfg_scores_the_sum_over_parses(seed):
    source = random_grammar(seed)
    expected = [enumerate_sentences(source).get(words, 0) for words in SENTENCES]
    assert np.exp(GrammarModel(source).score(TEXTS)) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_a_plain_grammar_accepts_or_rejects(seed):
    source = random_grammar(seed, probabilistic=False)
    expected = [0 if words in enumerate_sentences(source) else -math.inf for words in SENTENCES]
    assert GrammarModel(source).score(TEXTS).tolist() == expected


@pytest.mark.parametrize("seed", range(30))
def test_long_sentences_score_as_in_the_chart_parser(seed):
    source = random_grammar(seed)
    sample = sorted(islice(generate(source, max_words=25), 100), key=len)[-5:]
    expected = [Parser(source).parse(words).log_probability for words in sample]
    assert GrammarModel(source).score([*map(" ".join, sample)]) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(30))
def test_after_a_possible_prefix_the_distribution_sums_to_1(seed):
    source = random_grammar(seed)
    model = GrammarModel(source)
    for words in enumerate_sentences(source):
        for length in range(1, len(words) + 1):
            state = state_after(model, words[:length])
            logs = model.distribution(state)
            assert np.exp(logs).sum() == pytest.approx(1)
            assert logs[END_ID] == pytest.approx(model.finish(state))
            assert logs[model.vocabulary.id("a")] == pytest.approx(model.advance(state, "a")[0])


def test_prefix_probabilities_under_left_recursion():
    model = GrammarModel(grammar("S -> S 'b' [0.3] | 'a' [0.5] | 'c' [0.2]"))
    assert isinstance(model, LanguageModel)
    first, state = model.advance(model.start(), "a")
    logs = [first, model.advance(state, "b")[0], model.finish(state)]
    assert np.exp(logs) == pytest.approx([5 / 7, 0.3, 0.7])


def test_the_first_word_pays_for_derivations_that_never_end():
    model = GrammarModel(grammar("S -> S S [0.6] | 'a' [0.4]"))
    assert np.exp(model.distribution(model.start())).sum() == pytest.approx(0.4 / 0.6)


def test_a_borderline_grammar_keeps_its_probabilities():
    model = GrammarModel(grammar("S -> S S [0.5] | 'a' [0.5]"))
    assert np.exp(model.score(["a", "a a a"])) == pytest.approx([0.5, 2 / 32], rel=1e-9)


def test_nothing_follows_a_rejected_word():
    model = GrammarModel(grammar("S -> 'a' 'b' [1]"))
    log, state = model.advance(model.start(), "owl")
    assert log == model.advance(state, "a")[0] == model.finish(state) == -math.inf
    assert (model.distribution(state) == -math.inf).all()


def test_prefixes_with_one_future_share_a_state():
    model = GrammarModel(grammar("S -> S D [0.5] | D [0.5]\nD -> '1' [0.3] | '2' [0.7]"))
    assert state_after(model, "1") == state_after(model, "2") == state_after(model, "2112")


def test_a_sentence_past_the_limit_is_refused():
    model = GrammarModel(grammar("S -> 'a' S [0.001] | 'a' [0.999]"))
    assert model.score(["a " * 200]) == pytest.approx(199 * math.log(0.001) + math.log(0.999))
    with pytest.raises(AsrlmError, match="201 words"):
        model.score(["a " * 201])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S -> A [1]\nA -> 'a' [0.5] | 'b' [0.4]", "line 2: the probabilities of A sum to 0.9"),
        (
            "S -> A [1]\nA -> A A [0.505] | 'a' [0.505]",
            "line 2: the probabilities of A sum to over",
        ),
        (
            "S -> NP VB\nNP -> 'a'\nVP -> 'b'",
            "line 1: VB is used, but has no rule. Did you mean 'VP'",
        ),
        ("S -> A\nA -> S 'a'", "line 1: no derivation from S ends"),
        ("S -> A 'b'\nA 'b' -> 'b' A", "line 2: A 'b' -> 'b' A is not context-free"),
        ("S -> A\nA -> '<s>' 'a'", "line 2: '<s>' marks the edge"),
    ],
)
def test_an_unfit_grammar_is_refused_with_line_and_symbol(text, message):
    with pytest.raises(AsrlmError) as error:
        GrammarModel(grammar(text))
    assert message in str(error.value)


def test_an_undefined_symbol_that_leaves_other_sentences_gets_a_note(caplog):
    assert GrammarModel(grammar("S -> 'a'\nS -> stop")).score(["a"]) == [0]
    assert "line 2: stop is used, but has no rule" in caplog.text


def test_a_plain_grammar_keeps_a_reading_that_equal_chances_would_lose():
    many = " | ".join(f"B 'w{number}'" for number in range(500))
    source = grammar(f"S -> A 'x' | B 'y'\nA -> A 'w0' |\nB -> {many} |")
    assert GrammarModel(source).score(["w0 " * 190 + "y", "w0 w1 x"]).tolist() == [0, -math.inf]


def test_word_by_word_a_chart_that_keeps_growing_is_refused_too():
    with pytest.raises(AsrlmError, match="201 words"):
        state_after(GrammarModel(grammar("S -> 'a' S 'b' [0.5] | [0.5]")), "a" * 1000)


def test_a_sentence_that_takes_too_many_steps_is_refused(monkeypatch):
    monkeypatch.setattr("asrlm.core.limits.EARLEY_STEPS", 10_000)
    model = GrammarModel(grammar("S -> S S [0.4] | 'a' [0.6]"))
    catalan = math.comb(38, 19) // 20  # the trees over 20 words, which take some 20^3 / 6 steps
    assert model.score(["a " * 20]) == pytest.approx(math.log(catalan * 0.4**19 * 0.6**20))
    with pytest.raises(AsrlmError, match="more than 10,000 steps"):
        model.score(["a " * 200])
