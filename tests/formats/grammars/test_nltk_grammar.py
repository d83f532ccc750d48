import nltk
import pytest

from asrlm.core.errors import AsrlmError
from asrlm.core.models.grammar import Symbol
from asrlm.formats.grammars import is_grammar, read_grammar, write_grammar

CLEAN = "S -> 'go' S [0.3] | N [0.7]\nN -> 'café' \"o'clock\" [0.9] | [0.1]\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="g.pcfg"):
        (tmp_path / name).write_bytes(text.encode())
        return read_grammar(tmp_path / name)

    return read


def test_rules_equal_those_that_nltk_reads(read):
    text = "# words\nA/B -> 'a' a | \\\n '#' '|' | \nS^<x>-1 -> A/B\n%start S^<x>-1\n"
    ours, theirs = read(text), nltk.CFG.fromstring(text)
    assert ours.start.name == theirs.start().symbol()
    assert [rule.left + rule.right for rule in ours.rules] == [
        tuple(Symbol(str(s), isinstance(s, str)) for s in (rule.lhs(), *rule.rhs()))
        for rule in theirs.productions()
    ]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(" -> ", "->").replace(" | ", "|"),
        CLEAN.replace("->", "→").replace(" ", "\u00a0"),
        CLEAN.replace(" -> ", "-->"),
        CLEAN.replace(" | ", "\n\t| "),
        CLEAN.replace("| N", "|\n    N"),
        CLEAN.replace("[0.1]", "ε [1/10]"),
        CLEAN.replace("\n", "  # it's a comment\n\n"),
        CLEAN.replace("[0.3]", "[ 3e-1 ]").replace("é", "e\u0301"),
        CLEAN.replace("'café' \"o'clock\"", '"café o\'clock"'),
    ],
)
def test_other_spellings_give_the_same_grammar(read, text):
    assert read(text) == read(CLEAN)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("A 'b'", "no -> follows A"),
        ("A -> 'b", "'b is not closed"),
        ("A -> \u2018b\u2019", "\u2018b\u2019 is not a nonterminal or a quoted word"),
        ("A -> 'b' [0,5]", "[0,5] in a rule of A is not a probability"),
        ("A -> V' B | V' C", "V' is not a nonterminal"),
        ("A -> PRP$ [1]", "PRP$ is not a nonterminal"),
        ("A -> 'b' 0.5", "0.5 is not a nonterminal"),
        ("A -> 'b' [1/0]", "[1/0] in a rule of A"),
        ("A -> 'b' [1.5]", "[1.5] in a rule of A"),
        ("A -> 'b' [nan]", "[nan] in a rule of A"),
        ("A -> 'it's' | 'he's'", "the apostrophe in 'it's' ends the quote"),
        ("A -> [1] 'b'", "[1] is out of place"),
        ("A -> 'b' [1] B -> 'c' [1]", "[1] is out of place"),
        ("A -> 'b'", "A -> 'b' has no probability"),
        ("'a' -> 'b' [1]", "no nonterminal stands left"),
        ("%start T", "the start symbol T has no rule"),
        ("%begin S", "cannot read %begin S"),
    ],
)
def test_an_error_names_the_line_and_the_symbol(read, line, message):
    with pytest.raises(AsrlmError) as error:
        read(f"S -> A [1]\n\n{line}\n")
    assert f"g.pcfg, line 3: {message}" in str(error.value)


def test_a_file_with_no_rule_is_refused(read):
    with pytest.raises(AsrlmError, match="no rules"):
        read("# nothing\n")


def test_what_is_written_reads_back(read, tmp_path):
    write_grammar(tmp_path / "copy.txt.gz", read(CLEAN))
    assert is_grammar(tmp_path / "copy.txt.gz")
    assert read_grammar(tmp_path / "copy.txt.gz") == read(CLEAN)


@pytest.mark.parametrize("arrow", ["->", "-->", "→"])
def test_a_grammar_is_known_under_any_name(write, arrow):
    assert is_grammar(write("rules.txt", f"S {arrow} 'a'"))


def test_other_files_are_not_taken_for_grammars(tmp_path):
    (tmp_path / "model").write_text("# a -> b\n\\data\\\nngram 1=3\n-1 ->\n")
    assert not is_grammar(tmp_path / "model")
