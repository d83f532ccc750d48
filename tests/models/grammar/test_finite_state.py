import math
import shutil
import subprocess
from itertools import product

import numpy as np
import pytest

from asrlm.core.errors import AsrlmError
from asrlm.formats.grammars.automata import write_automaton
from asrlm.models.grammar.checking import check_grammar
from asrlm.models.grammar.finite_state import compile_automaton
from asrlm.models.grammar.parser import Parser
from tests.models.grammar.brute_force import grammar, random_grammar

SEEDS = [seed for seed in range(120) if check_grammar(random_grammar(seed)).is_finite_state]
SENTENCES = [words for n in range(6) for words in product("ab", repeat=n)]


def path_sums(path):
    """The total probability of each sentence in an OpenFst text file, by matrix products."""
    *arcs, (final,) = (line.split("\t") for line in path.read_text().splitlines())
    size = int(final) + 1
    steps = {label: np.zeros((size, size)) for label in ("a", "b", "<eps>")}
    for source, target, label, _, cost in arcs:
        steps[label][int(source), int(target)] += math.exp(-float(cost))
    closure = np.linalg.inv(np.eye(size) - steps["<eps>"])
    rows = {(): closure[int(arcs[0][0])]}
    for words in SENTENCES[1:]:
        rows[words] = rows[words[:-1]] @ steps[words[-1]] @ closure
    return [rows[words][-1] for words in SENTENCES]


def accepts(automaton, words):
    reached, pending = set(), [(0, 0)]
    while pending:
        reached.add(place := pending.pop())
        for source, target, word, _ in automaton.arcs():
            following = (target, place[1] + bool(word))
            fits = not word or (word,) == words[place[1] : place[1] + 1]
            if source == place[0] and fits and following not in reached:
                pending.append(following)
    return (automaton.final, len(words)) in reached


@pytest.mark.parametrize("seed", SEEDS)
def test_the_automaton_and_the_parser_agree(seed, tmp_path):
    source, plain = random_grammar(seed), random_grammar(seed, probabilistic=False)
    parses = list(map(Parser(source).parse, SENTENCES))
    write_automaton(tmp_path / "g.txt", compile_automaton(source))
    expected = [math.exp(parse.log_probability) for parse in parses]
    assert path_sums(tmp_path / "g.txt") == pytest.approx(expected, rel=1e-7, abs=1e-14)
    automaton = compile_automaton(plain)
    assert [accepts(automaton, words) for words in SENTENCES] == [p.parses > 0 for p in parses]
    assert not automaton.log_probabilities.any()


def test_a_symbol_without_words_does_not_embed():
    automaton = compile_automaton(grammar("S -> 'a' S E | 'b'\nE ->"))
    assert accepts(automaton, ("a", "a", "b"))


@pytest.mark.parametrize("rule", ["A -> 'a' A 'b' | 'c'", "A -> 'a' A | A 'b' | 'c'"])
def test_centre_embedding_is_refused(rule):
    with pytest.raises(AsrlmError, match="line 2: A can recur with words on both sides"):
        compile_automaton(grammar(f"S -> A\n{rule}"))


def test_an_automaton_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("asrlm.core.limits.AUTOMATON_ARCS", 1000)
    doubling = [f"N{i} -> N{i + 1} N{i + 1}" for i in range(40)] + ["N40 -> 'a'"]
    with pytest.raises(AsrlmError, match="more than 1,000 arcs"):
        compile_automaton(grammar("\n".join(doubling)))


def test_words_stay_text_in_graphviz(tmp_path):
    write_automaton(tmp_path / "g.dot", compile_automaton(grammar(r"""S -> '"];\N&lt;'""")))
    assert r'0 -> 1 [label="\"];\\N&amp;lt;"];' in (tmp_path / "g.dot").read_text()


@pytest.mark.skipif(
    not shutil.which("fstcompile"), reason="needs OpenFst (apt install libfst-tools)"
)
def test_openfst_reads_the_text_and_sums_its_paths_to_1(tmp_path):
    source = grammar("S -> S 'b' [0.4] | A [0.6]\nA -> 'a' A [0.3] | [0.7]")
    text, table = tmp_path / "g.txt", tmp_path / "g.txt.syms"
    write_automaton(text, compile_automaton(source))
    options = ["--arc_type=log", f"--isymbols={table}", f"--osymbols={table}"]
    binary = subprocess.check_output(["fstcompile", *options, text])
    costs = subprocess.check_output(["fstshortestdistance", "--reverse"], input=binary).split()
    assert float(costs[1]) == pytest.approx(0, abs=1e-4)
