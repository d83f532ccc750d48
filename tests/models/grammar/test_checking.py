import pytest

from asrlm.models.grammar.checking import check_grammar
from tests.models.grammar.brute_force import grammar


def findings(text):
    return [(f.kind, f.symbol, f.rule.line) for f in check_grammar(grammar(text)).findings]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("S -> 'a' 'b' S | A |\nA -> 'c'", "regular"),
        ("S -> S 'a' | 'b'", "regular"),
        ("S -> 'a' A | 'c'\nA -> S 'b'", "context-free"),
        ("S -> S S |", "context-free"),
        ("S -> 'a' S B 'c' | 'a' 'b' 'c'\n'c' B -> B 'c'\n'b' B -> 'b' 'b'", "context-sensitive"),
        ("S -> A B |\nA B -> 'a' 'b'", "context-sensitive"),
        ("S -> A S |\nA A -> 'a' 'b'", "unrestricted"),
        ("S -> A B\nA B -> 'a'", "unrestricted"),
    ],
)
def test_the_chomsky_class(text, expected):
    assert check_grammar(grammar(text)).chomsky_class == expected


def test_useless_symbols_are_found_with_their_lines():
    assert findings("S -> 'a' | A | Typo\nA -> A 'b'\nB -> 'c'") == [
        ("undefined", "Typo", 1),
        ("unproductive", "A", 2),
        ("unreachable", "B", 3),
    ]


def test_a_grammar_with_no_sentence_can_be_checked():
    assert findings("S -> S [1]") == [("unproductive", "S", 1), ("endless", "S", 1)]
    assert check_grammar(grammar("S -> unquoted words")).is_finite_state is False


def test_a_wrong_sum_is_found_but_rounding_passes():
    assert findings("S -> A [1]\nA -> 'a' [0.5] | 'b' [0.6]") == [("sum", "A", 2)]
    assert findings("S -> 'a' S [0.333] | 'b' [0.333] | 'c' [0.333]") == []


@pytest.mark.parametrize("p", [0.1, 0.49, 0.5, 0.51, 0.9])
def test_the_probability_that_a_derivation_ends(p):
    """It is the least root of z = p z^2 + 1 - p."""
    check = check_grammar(grammar(f"S -> S S [{p}] | 'a' [{1 - p}]"))
    assert check.ending_probability == pytest.approx(min(1, (1 - p) / p), abs=1e-6)
    assert check.derivations_end == (p <= 0.5)


def test_a_borderline_symbol_inside_another_still_ends():
    text = "S -> S S [0.5] | A [0.5]\nA -> A A [0.5] | B [0.5]\nB -> B B [0.5] | 'a' [0.5]"
    assert check_grammar(grammar(text)).derivations_end
