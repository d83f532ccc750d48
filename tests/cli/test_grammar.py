import math

import pytest

from tests.samples import jsonl

TOY = """S -> NP VP [1.0]
NP -> 'we' [0.4] | 'fish' [0.4] | NP PP [0.2]
VP -> 'eat' NP [0.7] | VP PP [0.3]
PP -> 'with' NP [1.0]
"""


@pytest.fixture(autouse=True)
def toy(write):
    write("toy.pcfg", TOY)


def test_parse_gives_the_count_the_sum_and_the_best(cli, write):
    write("text", "we eat fish with fish\n\nwe eat owls\n")
    good, bad = cli("grammar", "parse", "toy.pcfg", "text", "--json").json["sentences"]
    assert good["parses"] == 2
    assert good["log_probability"] == pytest.approx(math.log(0.4**3 * 0.7 * (0.3 + 0.2)))
    assert good["best_parse"] == "(S (NP we) (VP (VP eat (NP fish)) (PP with (NP fish))))"
    assert (bad["line"], bad["parses"], bad["log_probability"]) == (3, 0, None)
    assert (bad["best_parse"], bad["unknown_words"]) == (None, ["owls"])


def test_parse_draws_the_tree(cli, write):
    write("text", "we eat fish\n")
    assert cli("grammar", "parse", "toy.pcfg", "text").out.splitlines()[2:] == [
        "S",
        "├─ NP: we",
        "└─ VP",
        "   ├─ eat",
        "   └─ NP: fish",
    ]


def test_words_cannot_steer_the_terminal(cli, write):
    write("g.cfg", "S -> '\x9b31m' '[bold]'")
    assert cli("grammar", "generate", "g.cfg", "-n", 1).out == "\\x9b31m [bold]\n"


@pytest.mark.parametrize(
    "command", [["grammar", "parse", "toy.pcfg"], ["perplexity", "--lm", "toy.pcfg"]]
)
def test_a_sentence_past_the_limit_is_refused(cli, write, command):
    result = cli(*command, write("text", "we eat fish\n" + "fish " * 5000))
    assert result.status == 2
    assert "5,000 words; a grammar takes 200 at most" in result.err
    assert "text, line 2" in result.err or command[0] == "perplexity"


def test_check_measures_samples_and_writes_the_normal_form(cli, write):
    write("good", "we eat fish\nfish eat we\nwe eat\nwe eat we\n")
    write("bad", "eat we\nfish eat fish\n")
    options = ["--good", "good", "--bad", "bad", "--cnf", "cnf.pcfg", "--json"]
    report = cli("grammar", "check", "toy.pcfg", *options).json
    assert (report["generality"], report["good_rejected"]) == (0.75, ["we eat"])
    assert (report["selectivity"], report["bad_accepted"]) == (0.5, ["fish eat fish"])
    assert (report["chomsky_class"], report["problems"]) == ("context-free", [])
    parse = cli("grammar", "parse", "cnf.pcfg", "good", "--json").json["sentences"][0]
    assert parse["log_probability"] == pytest.approx(math.log(0.4 * 0.7 * 0.4))


def test_check_reports_what_other_commands_refuse(cli, write):
    write("g.pcfg", TOY.replace("0.7", "0.5") + "X -> Y [1]")
    problem = "g.pcfg, line 3: the probabilities of VP sum to 0.8"
    report = cli("grammar", "check", "g.pcfg", "--json").json
    assert (report["unreachable"], report["unproductive"]) == (["X"], ["Y", "X"])
    assert problem in report["problems"] and problem in cli("grammar", "check", "g.pcfg").out
    result = cli("grammar", "generate", "g.pcfg")
    assert result.status == 2 and problem in result.err


def test_generated_text_trains_a_grammar_that_scores_it(cli):
    cli("grammar", "generate", "toy.pcfg", "--count", 50, "--seed", 3, "-o", "text")
    result = cli("grammar", "train", "toy.pcfg", "text", "-o", "new.pcfg", "--json").json
    assert (result["sentences"], result["skipped"]) == (50, 0)
    for model, step in (("toy.pcfg", 0), ("new.pcfg", -1)):
        scored = cli("perplexity", "text", "--lm", model, "--json").json
        assert scored["log_probability"] == pytest.approx(result["log_likelihoods"][step])


def test_compile_writes_the_automaton_and_its_symbols(cli, write, tmp_path):
    write("g.gram", "#JSGF V1.0; grammar g; public <s> = lamp (/3/ on | /1/ off);")
    assert cli("grammar", "compile", "g.gram", "-o", "g.txt", "--json").json["arcs"] == 3
    assert f"1\t2\toff\toff\t{math.log(4):.10g}\n" in (tmp_path / "g.txt").read_text()
    assert (tmp_path / "g.txt.syms").read_text() == "<eps>\t0\nlamp\t1\non\t2\noff\t3\n"


def test_a_plain_grammar_picks_the_best_hypothesis_that_it_accepts(cli, write):
    write("g.cfg", "S -> 'red' 'fox' | 'red' 'owl'")
    lists = [("u1", "fox red", -1), ("u1", "RED FOX", -5), ("u1", "red owl", -6), ("u2", "owl", -2)]
    write("h.jsonl", jsonl(*lists))
    best = cli("rescore", "h.jsonl", "--lm", "g.cfg", "--lm-weight", 1, "--json").json["best"]
    assert (best["u1"], best["u2"]["text"]) == ({"text": "RED FOX", "score": -5}, "owl")
    assert "no perplexity" in cli("perplexity", write("text", "red fox"), "--lm", "g.cfg").err


def test_a_comparison_notices_a_change_in_an_imported_grammar(cli, write):
    write("g.gram", "#JSGF V1.0; grammar g; import <animal.*>; public <s> = red <kind>;")
    write("h.jsonl", jsonl(("u1", "red box", -1), ("u1", "red fox", -2)))
    write("ref", "u1 red fox")
    sets = ["--dev", "h.jsonl", "--dev-ref", "ref", "--test", "h.jsonl", "--test-ref", "ref"]
    unknown = []
    for word in ("fox", "box"):
        write("animal.gram", f"#JSGF V1.0; grammar animal; public <kind> = {word};")
        result = cli("compare", "--lm", "g.gram", *sets, "--out", "out", "--json").json
        unknown.append(result["rows"][0]["oov"])
    assert unknown == [0, 1]


@pytest.mark.parametrize("models", [["g.cfg"], ["m.arpa", "g.cfg"]])
@pytest.mark.parametrize("reference", ["red owl", "red cat"])
def test_tuning_uses_a_plain_grammar_only_if_it_helps(cli, write, model_m, models, reference):
    write("g.cfg", "S -> 'red' 'owl' | 'cat'")
    write("h.jsonl", jsonl(("u1", "red cat", -1), ("u1", "red owl", -2)))
    options = [part for model in models for part in ("--lm", model)]
    cli("tune", "h.jsonl", "--ref", write("ref", f"u1 {reference}"), *options, "-o", "w.json")
    best = cli("rescore", "h.jsonl", *options, "--weights", "w.json", "--json").json["best"]
    assert best["u1"]["text"] == reference


def test_a_grammar_constrains_a_lattice_search(cli, write):
    """The grammar rejects every path with one of the acoustically better words."""
    slots = [("we", "wee"), ("eat", "we"), ("fish", "eat")]
    links = [
        f"J={2 * at + side} S={at} E={at + 1} W={word} a={-2 + side}"
        for at, words in enumerate(slots)
        for side, word in enumerate(words)
    ]
    write("u1.slf", "\n".join(["VERSION=1.0", "N=4 L=6", "I=0", "I=1", "I=2", "I=3", *links]))
    best = cli("rescore", "u1.slf", "--lm", "toy.pcfg", "--lm-weight", 1, "--json").json["best"]
    assert best["u1"]["text"] == "we eat fish"
    assert best["u1"]["score"] == pytest.approx(-6 + math.log(0.4 * 0.7 * 0.4))


def doubling(levels, ways):
    """`a` has ways^(2^levels) parses, each with 2^levels empty leaves."""
    rules = [f"E{level} -> E{level + 1} E{level + 1}" for level in range(levels)]
    leaves = [f"E{levels} -> L{way}\nL{way} ->" for way in range(ways)]
    return "\n".join(["S -> E0 'a'", *rules, *leaves])


def test_a_count_of_parses_is_printed_whole(cli, write):
    files = write("g.cfg", doubling(13, 10)), write("text", "a")
    count = "1" + "0" * 2**13
    assert f"\n{count} parses\n" in cli("grammar", "parse", *files).out.replace(",", "")
    assert f'"parses": {count},' in cli("grammar", "parse", *files, "--json").out


@pytest.mark.parametrize(("ways", "cause"), [(2, "too many to count"), (1, "1,000 nodes")])
def test_a_count_or_a_tree_past_the_limit_is_refused(cli, write, monkeypatch, ways, cause):
    monkeypatch.setattr("asrlm.core.limits.TREE_NODES", 1000)
    result = cli("grammar", "parse", write("g.cfg", doubling(60, ways)), write("text", "a"))
    assert result.status == 2 and cause in result.err


def test_generated_text_keeps_its_empty_sentences(cli, write):
    source = write("g.pcfg", "S -> 'a' [0.5] | [0.5]")
    cli("grammar", "generate", source, "-n", 20, "-o", "text")
    found = cli("perplexity", "text", "--lm", source, "--json").json
    assert found["log_probability"] == pytest.approx(20 * math.log(0.5))
