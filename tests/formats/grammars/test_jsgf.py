import math
import re
from itertools import islice, product

import pytest

from asrlm.core.errors import AsrlmError
from asrlm.formats.grammars import read_grammar, write_grammar
from asrlm.models.grammar.checking import check_grammar
from asrlm.models.grammar.parser import Parser
from asrlm.models.grammar.sampling import generate


@pytest.fixture
def write(tmp_path):
    def write(body, name="main"):
        path = tmp_path / f"{name.replace('.', '/')}.gram"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#JSGF V1.0;\ngrammar {name};\n{body}\n", encoding="utf-8")
        return path

    return write


def probability(path, sentence):
    return math.exp(Parser(read_grammar(path)).parse(sentence.split()).log_probability)


@pytest.mark.parametrize(
    ("body", "pattern"),
    [
        ("a [b] | c", "ab?|c"),
        ("a b* c+", "ab*c+"),
        ("(a | b c)+ {tag \\} ; } [c]", "(a|bc)+c?"),
        ("([a] | [b])* /* | */ c // | a\n", "[ab]*c"),
        ('"a b"* | <NULL> c | a <VOID>', "(ab)*|c"),
        ("a [<s>] | c", "a*[ac]"),
        ("<main.s> b | a", "ab*"),
        ("a; public <t> = b <u>; <u> = c; <unused> = b", "a|bc"),
    ],
)
def test_a_grammar_accepts_what_the_regular_expression_matches(write, body, pattern):
    grammar = read_grammar(write(f"public <s> = {body};"))
    parser = Parser(grammar)
    assert check_grammar(grammar).is_finite_state and not grammar.is_probabilistic
    for words in (words for n in range(5) for words in product("abc", repeat=n)):
        assert bool(parser.parse(words).parses) == bool(re.fullmatch(pattern, "".join(words)))


def test_weights_are_normalised_and_other_choices_are_even(write, tmp_path):
    path = write("public <s> = [please] (/3/ on | /1f/ off | /0/ out) {power} now*;")
    assert probability(path, "please on now") == pytest.approx(0.5 * 0.75 * 0.25)
    assert probability(path, "out") == 0
    write_grammar(tmp_path / "copy.pcfg", read_grammar(path))
    assert probability(tmp_path / "copy.pcfg", "off") == pytest.approx(0.5 * 0.25 * 0.5)


def test_a_tree_shows_only_the_rules_of_the_file(write):
    grammar = read_grammar(write("public <s> = [go] <n>+; public <n> = (one | two) more;"))
    tree = Parser(grammar).parse(["go", "one", "more", "two", "more"]).best_parse
    assert str(tree) == "(s go (n one more) (n two more))"


def test_imports_keep_each_file_to_its_own_names(write):
    write("import <app.main.s>; public <n> = <x> | ( <s> ) again; <x> = one;", "lib.numbers")
    write("public <n> = north; public <unused> = south;", "app.compass")
    path = write(
        "import <lib.numbers.*>; public <s> = <x> <n> <app.compass.n>; <x> = go;", "app.main"
    )
    assert (
        probability(path, "go one north") == probability(path, "go go one north again north") == 1
    )
    assert probability(path, "one one north") == 0
    assert check_grammar(read_grammar(path)).findings == []


def test_the_header_may_name_the_encoding(tmp_path):
    (tmp_path / "g.txt").write_bytes(
        "#JSGF V1.0 ISO8859-1 fr;\npublic <s> = café;".encode("latin-1")
    )
    assert read_grammar(tmp_path / "g.txt").words == ("café",)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("public <s> = <sity>;\n<city> = a;", "3: <sity> is used, but has no rule. Did you mean"),
        ("public <s> = a\n<t> = b;", "4: expected ; at the end of <s>"),
        ("public <s> = (a | b;", "3: expected ) for the ( of line 3 in <s>"),
        ("public <s> = a | ;", "3: expected a word, a <rule> or a bracket in <s>"),
        ("public <s> = /2/ a | b;", "3: among the alternatives in <s>, only some have a weight"),
        ("public <s> = /0/ a;", "3: among the alternatives in <s>, none has a weight"),
        ("public <s> = /1,5/ a;", "3: /1,5/ in <s> is not a weight"),
        ("public <s> = a;\n/*\n*/ <s> = b;", "5: <s> is defined already"),
        ("public <s> = a; /* open", "3: cannot read '/*'"),
        ("public <s> = " + "(" * 5000, "3: <s> nests more than 100"),
        ("import <gone.n>; public <s> = a;", "3: no file holds the grammar of <gone.n>"),
        ("import </one.n>; public <s> = a;", "3: </one.n> names no grammar"),
        ("import <one.x>; public <s> = a;", "3: <one.x> is not a public rule"),
        ("import <one.*>; import <two.*>;\npublic <s> = <n>;", "4: <n> is imported twice"),
    ],
)
def test_an_error_names_the_line_and_the_symbol(write, body, message):
    for name in ("one", "two"):
        write("public <n> = a; <x> = b;", name)
    with pytest.raises(AsrlmError) as error:
        read_grammar(write(body))
    assert f"main.gram, line {message}" in str(error.value)


@pytest.mark.parametrize(
    ("body", "advice"),
    [("a # b\n| c", "//"), ("a? b?", "[brackets]"), ("(a, b, c)", "|"), ("'a' 'b'", "no quotes")],
)
def test_a_habit_from_another_notation_is_refused(write, body, advice):
    with pytest.raises(AsrlmError, match=r"main\.gram, line 3") as error:
        read_grammar(write(f"public <s> = {body};"))
    assert advice in error.value.remedy


def test_a_word_with_such_punctuation_stands_in_quotes(write):
    words = read_grammar(write('public <s> = o\'clock "#" "what?";')).words
    assert words == ("o'clock", "#", "what?")


def test_a_grammar_needs_a_public_rule(write):
    with pytest.raises(AsrlmError, match="no public rule"):
        read_grammar(write("<s> = a;"))


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("cards", "ace of spades two clubs", "ace of"),
        ("goforward", "go backward two", "go two"),
        ("polite", "could you please thank you", "thank"),
    ],
)
def test_the_grammars_of_pocketsphinx(shared, name, good, bad):
    path = shared / f"formats/grammars/{name}.gram"
    assert (probability(path, good), probability(path, bad)) == (1, 0)
    grammar = read_grammar(path)
    assert all(Parser(grammar).parse(words).parses for words in islice(generate(grammar), 10))
