"""`--plugin FILE.py` runs a user's file, and `py:NAME` names a class in it."""

import math
import subprocess
import sys
from pathlib import Path

import pytest

import asrlm
from asrlm.formats.plugins import active_plugins, plugin_digest, using_plugins
from tests.samples import jsonl
from tests.surface import commands

PLUGIN = """
from __future__ import annotations
import math
from dataclasses import dataclass
from pathlib import Path
from subprocess import Popen

import asrlm
from asrlm.smoothing import interpolate, require

Path("ran").touch()

class Likes:
    def __init__(self, word="red", bonus=5):
        self.word, self.bonus = word, bonus

    def score(self, sentences, contexts=None):
        return [self.bonus * text.startswith(self.word) - 9.0 for text in sentences]

@dataclass(frozen=True, slots=True)
class Uniform:
    each: float = 0.25
    vocabulary = asrlm.Vocabulary(["red", "fox"])

    def start(self, context=None): return 0
    def advance(self, state, word): return math.log(self.each), 0
    def finish(self, state): return math.log(self.each)
    def distribution(self, state):
        import numpy as np
        return np.array([-np.inf if w == "<s>" else math.log(self.each) for w in self.vocabulary])
    def score(self, sentences, contexts=None):
        return [(len(text.split()) + 1) * math.log(self.each) for text in sentences]

@dataclass(frozen=True)
class Dirichlet:
    alpha: float = 1.0

    def __post_init__(self):
        require(self.alpha > 0, "alpha must be above 0.")

    def fit(self, statistics):
        def estimate(histories):
            totals = histories.totals + self.alpha
            own = histories.counts / histories.spread(totals)
            return interpolate(histories, own, self.alpha / totals)
        return estimate

class Settings:
    def __init__(self, file: Path, n: int = 1, flag=False, name="x", **others):
        self.given = file, n, flag, name, others
    def score(self, sentences, contexts=None): return open("no-such-table")

ready = Uniform()
"""


@pytest.fixture(autouse=True)
def files(cli, write):
    write("mine.py", PLUGIN)
    write("text.txt", "red fox\n")
    write("lists.jsonl", jsonl(("u1", "fox red", -1), ("u1", "red fox", -2)))


def run(cli, line):
    return cli(*line.split(), "--plugin", "mine.py")


def test_every_command_that_names_a_model_or_smoother_has_the_flag():
    flags = {name: {f for p in command.params for f in p.opts} for name, command in commands()}
    naming = [name for name, own in flags.items() if own & {"--lm", "--smoothing"}]
    assert all("--plugin" in flags[name] for name in [*naming, "asrlm mix", "asrlm run"])


@pytest.mark.parametrize(("settings", "best"), [("", "red fox"), (":bonus=0.5", "fox red")])
def test_a_scorer_rescores(cli, settings, best):
    assert (
        run(cli, f"rescore lists.jsonl --lm py:Likes{settings} --lm-weight 1").out == f"u1 {best}\n"
    )


@pytest.mark.parametrize("name", ["Uniform", "ready"])
def test_a_language_model_has_a_perplexity(cli, name):
    assert run(cli, f"perplexity text.txt --lm py:{name} --json").json[
        "perplexity"
    ] == pytest.approx(4)


def test_python_takes_the_flag_as_a_keyword():
    given = {"lm": "py:Likes:bonus=4", "plugin": "mine.py"}
    weights = asrlm.tune("lists.jsonl", {"u1": "red fox"}, **given)
    assert weights.lm_names == ("py:Likes:bonus=4",)
    result = asrlm.rescore("lists.jsonl", weights=asrlm.Weights(lm_weights=(1,)), **given)
    assert result.best["u1"] == asrlm.Choice("red fox", -2 + 4 - 9)
    with pytest.raises(asrlm.AsrlmError, match="no plugin was given"):
        asrlm.load_model("py:Likes")


def test_a_smoother_trains_and_shows_its_working(cli):
    # Each unigram is (1 + 2/4) / (3 + 2) = 0.3, and each bigram (1 + 2 * 0.3) / (1 + 2).
    options = "--smoothing py:Dirichlet:alpha=2 --order 2"
    assert run(cli, f"train text.txt {options} -o m.arpa").status == 0
    assert asrlm.perplexity("text.txt", "m.arpa").perplexity == pytest.approx(3 / 1.6)
    working = run(cli, f"why red fox --train text.txt {options} --json").json
    assert working["probability"] == pytest.approx(1.6 / 3)


def test_a_mixture_names_code_but_cannot_run_it(cli):
    cli("train", "text.txt", "--smoothing", "mle", "-o", "m.arpa")
    assert run(cli, "mix m.arpa py:Uniform -o mix.toml").status == 0
    result = run(cli, "perplexity text.txt --lm mix.toml --json").json
    assert result["perplexity"] == pytest.approx(1 / 0.625)
    Path("ran").unlink()
    for line in [
        "perplexity text.txt --lm mix.toml",
        "perplexity text.txt --lm py:Uniform",
        "train text.txt --smoothing py:Dirichlet -o new.arpa",
    ]:
        status, _, err = cli(*line.split())
        assert status == 2
        assert "--plugin" in err
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--lm py:Uniform:each=0.3", "after '<s>', the probabilities of all next words sum to 1.2"),
        ("--lm py:Uniform:each=0.24 --check", "sum to 0.96"),
        ("--lm py:Unifrom", "Did you mean 'Uniform'?"),
        ("--lm py:Dirichlet", "no class 'Dirichlet' with the method score"),
        ("--lm py:Popen:args=ls", "no class 'Popen'"),
        ("--lm py:mine.py:Uniform", "a class's name and no file"),
        ("--lm py:Uniform:each=1:each=2", "cannot read"),
        ("--lm py:Uniform:eahc=1", "Did you mean 'each'?"),
        ("--lm py:Uniform:each=lots", "Its type is float"),
        ("--lm py:Likes:bonus=lots", "no value for Likes's parameter bonus"),
        ("--lm py:ready:each=1", "It has none"),
        ("--lm py:Settings", "needs a value for file"),
        ("--lm py:Likes --no-sentence-end", "ends cannot be left out"),
        ("--lm py:Uniform --plugin text.txt", "a plugin is a Python file"),
        ("--lm py:Uniform --plugin mien.py", "Did you mean 'mine.py'?"),
        ("--lm py:Uniform --plugin twin.py", "both twin.py and mine.py have a Uniform"),
    ],
)
def test_a_fault_is_named(cli, write, arguments, message):
    write("twin.py", PLUGIN)
    status, _, err = run(cli, f"perplexity text.txt {arguments}")
    assert status == 2
    assert message in err


def test_a_mixture_does_not_hide_a_part_that_sums_to_more(cli):
    with pytest.raises(asrlm.AsrlmError, match=r"sum to 1\.5"):
        asrlm.perplexity("red", asrlm.mix(["py:ready", "py:Uniform:each=0.5"], plugin="mine.py"))


def test_a_file_is_checked_on_request(cli, model_m):
    # After <s>: 10^-0.2 for red, and 10^-0.3 times the other unigrams.
    total = 10**-0.2 + 10**-0.3 * (10**-0.6 + 10**-0.7 + 10**-1)
    err = cli("perplexity", "text.txt", "--lm", model_m, "--check").err
    assert f"after '<s>', the probabilities of all next words sum to {total:.4g}" in err


def test_settings_get_their_types():
    name = "py:Settings:file=a/b.toml:n=3:flag=True:name=007:base=hf:gpt2:rate=1e-3"
    given = asrlm.load_model(name, plugin="mine.py").given
    assert given == (Path("a/b.toml"), 3, True, "007", {"base": "hf:gpt2", "rate": 0.001})


@pytest.mark.parametrize(
    ("ending", "shown"),
    [("", "FileNotFoundError"), ("1 / 0", "ZeroDivisionError"), ("def (", "SyntaxError")],
)
def test_an_exception_shows_the_users_own_traceback(cli, write, ending, shown):
    write("mine.py", PLUGIN + ending)
    status, _, err = run(cli, "perplexity text.txt --lm py:Settings:file=x")
    assert status == 1
    assert shown in err
    assert (ending or "no-such-table") in err
    assert err.count('  File "') == err.count('mine.py", line') == 1


def test_a_parameter_out_of_range_is_bad_input(cli):
    status, _, err = run(cli, "train text.txt --smoothing py:Dirichlet:alpha=-1 -o m.arpa")
    assert (status, "alpha must be above 0" in err, "Traceback" in err) == (2, True, False)


def test_no_output_replaces_a_plugin(cli):
    assert run(cli, "train text.txt -o mine.py").status == 2
    assert Path("mine.py").read_text() == PLUGIN


def test_the_digest_covers_the_file_its_neighbours_and_its_data(write, monkeypatch):
    def digest():
        monkeypatch.delitem(sys.modules, "neighbour", raising=False)
        with using_plugins(["lab/own.py", "lab/other.py"]):
            return plugin_digest("py:Settings:file=text.txt")

    write("lab/own.py", PLUGIN + "import neighbour")
    write("lab/neighbour.py", "")
    write("lab/other.py", "")
    seen = [digest()]
    write("lab/other.py", "# edited")
    assert digest() == seen[0]
    for name in ("lab/own.py", "lab/neighbour.py", "text.txt"):
        write(name, Path(name).read_text() + "\n# edited")
        assert digest() not in seen
        seen.append(digest())


def test_another_process_loads_it_again():
    with using_plugins("mine.py"):
        [path] = active_plugins()
    assert not active_plugins()
    code = f"import asrlm; print(*asrlm.load_model('py:ready', plugin={str(path)!r}).score(['']))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert float(done.stdout) == math.log(0.25)
