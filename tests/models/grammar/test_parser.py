import math

import nltk
import pytest

from asrlm.core.errors import AsrlmError
from asrlm.core.models.grammar import Symbol
from asrlm.formats.grammars import read_grammar
from asrlm.models.grammar.parser import Parser
from asrlm.models.grammar.sampling import generate
from tests.models.grammar.brute_force import SENTENCES, enumerate_sentences, grammar, random_grammar


def tree_probability(source, tree):
    right = tuple(Symbol(c, True) if isinstance(c, str) else Symbol(c.label) for c in tree.children)
    (rule,) = (rule for rule in source.alternatives[Symbol(tree.label)] if rule.right == right)
    subtrees = (child for child in tree.children if not isinstance(child, str))
    return rule.probability * math.prod(tree_probability(source, child) for child in subtrees)


@pytest.mark.parametrize("seed", range(60))
def test_inside_and_viterbi_equal_enumeration(seed):
    source = random_grammar(seed)
    parser, totals, bests = (
        Parser(source),
        enumerate_sentences(source),
        enumerate_sentences(source, max),
    )
    for words in SENTENCES:
        parse = parser.parse(words)
        assert math.exp(parse.log_probability) == pytest.approx(totals.get(words, 0), rel=1e-9)
        assert math.exp(parse.best_log_probability) == pytest.approx(bests.get(words, 0))
        if words in bests:
            assert tree_probability(source, parse.best_parse) == pytest.approx(bests[words])
            assert tuple(nltk.Tree.fromstring(str(parse.best_parse)).leaves()) == words


@pytest.mark.parametrize("seed", range(60))
def test_counts_equal_enumeration(seed):
    source = random_grammar(seed, probabilistic=False)
    parser, counts = Parser(source), enumerate_sentences(source)
    assert [parser.parse(w).parses for w in SENTENCES] == [counts.get(w, 0) for w in SENTENCES]


def test_a_count_beyond_64_bits_is_the_catalan_number():
    assert Parser(grammar("S -> S S | 'a'")).parse(["a"] * 51).parses == math.comb(100, 50) // 51


def test_a_probability_below_the_range_of_floats_keeps_its_log():
    parse = Parser(grammar("S -> 'a' S [0.001] | 'a' [0.999]")).parse(["a"] * 200)
    assert parse.log_probability == pytest.approx(199 * math.log(0.001) + math.log(0.999))


def test_a_unit_cycle_near_1_sums_exactly():
    parse = Parser(grammar("S -> A [1]\nA -> S [0.999999] | 'a' [0.000001]")).parse(["a"])
    assert (parse.parses, str(parse.best_parse)) == (math.inf, "(S (A a))")
    assert parse.log_probability == pytest.approx(0, abs=1e-8)


def test_a_repeated_rule_is_one_rule():
    parse = Parser(grammar("S -> 'a' [0.25] | 'a' [0.25] | 'b' [0.5]")).parse(["a"])
    assert (parse.parses, parse.best_log_probability) == (1, pytest.approx(math.log(0.5)))


def test_a_chain_deeper_than_the_stack_parses():
    rules = [f"N{i} -> N{i + 1}" for i in range(1500)] + ["N1500 -> 'a'"]
    assert str(Parser(grammar("\n".join(rules))).parse(["a"]).best_parse).count("(") == 1501


def test_unknown_words_are_named_and_case_is_folded():
    parser = Parser(grammar("S -> 'red' 'fox'"))
    assert parser.parse(["red", "owl"]).unknown_words == ("owl",)
    assert str(parser.parse(["RED", "Fox"]).best_parse) == "(S RED Fox)"


def test_a_grammar_may_take_any_unknown_word():
    assert Parser(grammar("S -> 'call' '<unk>'")).parse(["call", "home"]).parses == 1


def test_sizes_past_the_limits_are_refused(monkeypatch):
    parser = Parser(grammar("S -> S S | 'a'"))
    with pytest.raises(AsrlmError, match=r"201 words.*200 at most"):
        parser.parse(["a"] * 201)
    monkeypatch.setattr("asrlm.core.limits.CHART_EDGES", 5000)
    with pytest.raises(AsrlmError, match="5,000 edges"):
        parser.parse(["a"] * 100)


def test_the_atis_parse_counts(shared):
    folder = shared / "formats/grammars"
    parser = Parser(read_grammar(folder / "atis.cfg", encoding="latin-1"))
    lines = (folder / "atis_sentences.txt").read_text("latin-1").splitlines()
    cases = [line.split(" : ") for line in lines if line[:1].isdigit()]
    assert len(cases) == 98
    assert [parser.parse(text.split()).parses for _, text in cases] == [int(n) for n, _ in cases]


@pytest.mark.parametrize("name", ["toy1", "basque1", "spanish1"])
def test_probabilities_equal_those_of_nltk(shared, name):
    path = shared / f"formats/grammars/{name}.pcfg"
    source, peer = read_grammar(path), nltk.PCFG.fromstring(path.read_text("utf-8"))
    parser = Parser(source)
    for _, words in zip(range(30), generate(source, max_words=11), strict=False):
        parse = parser.parse(words)
        trees = [tree.prob() for tree in nltk.InsideChartParser(peer).parse(words)]
        (best,) = nltk.ViterbiParser(peer).parse(words)
        assert parse.parses == len(trees)
        assert parse.log_probability == pytest.approx(math.log(sum(trees)), abs=1e-10)
        assert parse.best_log_probability == pytest.approx(math.log(best.prob()), abs=1e-10)
