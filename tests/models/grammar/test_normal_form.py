import math

import nltk
import pytest

from asrlm.formats.grammars.nltk_grammar import format_nltk_grammar
from asrlm.models.grammar.normal_form import chomsky_normal_form
from asrlm.models.grammar.parser import Parser
from tests.models.grammar.brute_force import SENTENCES, enumerate_sentences, grammar, random_grammar


def written(source):
    return "\n".join(format_nltk_grammar(chomsky_normal_form(source)))


@pytest.mark.parametrize("probabilistic", [True, False])
@pytest.mark.parametrize("seed", range(40))
def test_the_form_is_normal_and_keeps_the_sentences(seed, probabilistic):
    source = random_grammar(seed, probabilistic)
    normal = grammar(written(source))
    for rule in normal.rules:
        shape = [symbol.is_word for symbol in rule.right]
        assert shape in ([True], [False, False]) or (rule.head == normal.start and not shape)
        assert normal.start not in rule.right
    parser, expected = Parser(normal), enumerate_sentences(source)
    for words in SENTENCES:
        probability = expected.get(words, 0) if probabilistic else float(words in expected)
        assert math.exp(parser.parse(words).log_probability) == pytest.approx(probability, rel=1e-9)


def test_nltk_reads_the_result_as_normal_form():
    source = grammar("X0 -> 'a' X0 \"'b\" [0.00001] | X1 [0.99999]\nX1 -> 'c' [1]")
    assert nltk.PCFG.fromstring(written(source)).is_chomsky_normal_form()


def test_a_grammar_of_the_empty_sentence_alone():
    assert written(grammar("S -> A A\nA ->")) == "%start X0\nX0 ->"
