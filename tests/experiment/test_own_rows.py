"""Plugins and objects as rows, and the folder from which a co-author repeats them."""

import hashlib
import json
import math
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import asrlm
from asrlm.experiment import stage

SETS = {"dev": "dev.jsonl", "dev_ref": "dev.txt", "test": "test.jsonl", "test_ref": "test.txt"}
PLUGIN = """
from asrlm.smoothing import interpolate

class Counting:
    gives_probabilities = False

    def __init__(self, Step=1):
        self.step = Step

    def score(self, sentences, contexts=None):
        numbers = ([int(word[1:]) for word in text.split()] for text in sentences)
        return [-sum(b - a != self.step for a, b in zip(n, n[1:])) for n in numbers]

class Bell:
    def fit(self, statistics):
        def estimate(h):
            totals = h.totals + h.distinct
            return interpolate(h, h.counts / h.spread(totals), h.distinct / totals)
        return estimate
"""
ROWS = """
[[models]]
smoothing = ["py:Bell", "witten-bell"]
order = 2

[[models]]
lm = "py:Counting:Step=1"

[[models]]
combine = ["katz 2-gram", "py:Counting"]
"""


@pytest.fixture(autouse=True)
def recipe(study, write):
    write("mine.py", PLUGIN)
    study.write_text(study.read_text().replace("[conditions", ROWS + "[conditions"))
    return study


@pytest.fixture
def stages(monkeypatch):
    calls, measure = [], stage.measure_stage
    monkeypatch.setattr(stage, "measure_stage", lambda *a: calls.append(1) or measure(*a))
    return calls


def figures(comparison):
    return [(row.name, row.wer, row.p_value, row.weights.lm_weights) for row in comparison.rows]


def test_plugins_give_rows_and_an_edit_computes_only_those_again(recipe, write, stages):
    results = asrlm.run_recipe(recipe, plugin="mine.py")
    _, _, mine, theirs, scorer, both = results.conditions["small"].rows
    assert (mine.name, scorer.name) == ("py:Bell 2-gram", "py:Counting:Step=1")
    assert (mine.perplexity, mine.wer) == pytest.approx((theirs.perplexity, theirs.wer))
    assert scorer.wer < 0.02 and len(both.weights.lm_weights) == 2
    digest = hashlib.sha256(PLUGIN.encode()).hexdigest()
    assert results.provenance["plugin_sha256"] == {"mine.py": digest}
    assert results.provenance["libraries"]["numpy"] == np.__version__

    asrlm.run_recipe(recipe, plugin="mine.py")
    assert len(stages) == 6
    write("mine.py", PLUGIN.replace("!=", "=="))
    again = asrlm.run_recipe(recipe, plugin="mine.py").conditions["small"]
    assert len(stages) == 6 + 3 and again.rows[4].wer > scorer.wer


@pytest.mark.parametrize(("value", "unchanged"), [("notes/n.txt", 0), ("notes", 1)])
def test_what_a_setting_names_is_never_stale(value, unchanged, write, stages):
    write("mine.py", PLUGIN.replace("Step=1", "Step=1, path=''"))
    for text in ("a", "b", "b"):
        write("notes/n.txt", text)
        asrlm.compare(lm=f"py:Counting:path={value}", plugin="mine.py", out="out", **SETS)
    assert len(stages) == 2 + unchanged


def test_a_recipe_alone_runs_no_code(cli):
    run = cli("run", "recipe.toml")
    assert run.status == 2 and "--plugin" in run.err and not Path("out").exists()


def test_an_exception_in_a_row_shows_the_plugins_traceback(cli, write):
    write("mine.py", PLUGIN.replace("int(word[1:])", "1 / 0"))
    run = cli("run", "recipe.toml", "--plugin", "mine.py")
    assert run.status == 1 and "mine.py" in run.err and "ZeroDivisionError" in run.err


@dataclass
class Dirichlet:
    alpha: float
    lost: float = 0.0

    def fit(self, statistics):
        def estimate(h):
            totals = h.totals + self.alpha + self.lost
            return asrlm.smoothing.interpolate(h, h.counts / h.spread(totals), self.alpha / totals)

        return estimate


def test_smoother_objects_are_named_by_their_settings():
    rows = asrlm.compare(train="train.txt", smoothing=[Dirichlet(1), Dirichlet(9)], **SETS).rows
    assert [row.name for row in rows] == [f"Dirichlet(alpha={a}, lost=0.0) 3-gram" for a in (1, 9)]
    alone = asrlm.train_ngram("train.txt", smoothing=Dirichlet(9))
    assert rows[1].perplexity == asrlm.perplexity("test.txt", alone, keyed=True).perplexity
    with pytest.raises(asrlm.AsrlmError, match=r"after .* sum to 0\.\d+, not 1"):
        asrlm.compare(train="train.txt", smoothing=Dirichlet(1, lost=5), **SETS)


class Generous:
    """Twice an n-gram's probabilities."""

    def __init__(self, model):
        self.model, self.vocabulary, self.start = model, model.vocabulary, model.start

    def advance(self, state, word):
        score, state = self.model.advance(state, word)
        return score + math.log(2), state

    def finish(self, state):
        return self.model.finish(state) + math.log(2)

    def distribution(self, state):
        return self.model.distribution(state) + math.log(2)

    def score(self, sentences, contexts=None):
        extra = [(len(text.split()) + 1) * math.log(2) for text in sentences]
        return self.model.score(sentences) + extra


def test_a_model_that_does_not_sum_to_one_wins_nothing(write, caplog):
    weak, good = (asrlm.train_ngram("train.txt", order=order) for order in (1, 2))
    good.save("good.arpa")
    arpa = Path("good.arpa").read_text().splitlines()
    write(
        "bad.arpa", "\n".join(f"0\t{a.split(None, 1)[1]}" if "\t<s> w1" in a else a for a in arpa)
    )
    bad = {"object": Generous(good), "file": "bad.arpa", "second": [good, Generous(good)]}
    comparison = asrlm.compare(lm={"weak": weak, **bad}, **SETS)
    assert comparison.dev_choice == "weak" and "object is no distribution" in caplog.text
    for row in comparison.rows[1:]:
        assert row.dev_wer < comparison.choice.dev_wer and math.isnan(row.perplexity)
        assert "after '<s>', the probabilities of all next words sum to" in row.why_no_perplexity
    assert asrlm.compare(lm={"weak": weak, "file": "good.arpa"}, **SETS).dev_choice == "file"


def test_the_order_of_a_rows_models_does_not_matter():
    ngram = asrlm.train_ngram("train.txt", vocabulary_size=15)
    lm = {"one way": [ngram, "py:Counting:Step=2"], "the other": ["py:Counting:Step=2", ngram]}
    one, other = asrlm.compare(lm=lm, plugin="mine.py", **SETS).rows
    assert one.weights.lm_weights == other.weights.lm_weights[::-1]
    assert list(one.aligned.hypotheses) == list(other.aligned.hypotheses)


def test_a_co_author_repeats_a_comparison_from_its_folder(tmp_path, tmp_path_factory, monkeypatch):
    asrlm.train_ngram("train.txt", order=2).save("m.arpa")
    first = asrlm.compare(
        train=tmp_path / "train.txt",
        smoothing=["katz", "py:Bell"],
        lm={"a_b & 100%": tmp_path / "m.arpa", "both": [tmp_path / "m.arpa", "py:Counting"]},
        baseline="a_b & 100%",
        min_count=30,
        normalise=["punctuation"],
        seed=3,
        plugin=tmp_path / "mine.py",
        out="out",
        **{key: tmp_path / name for key, name in SETS.items()},
    )
    written = [file.read_bytes() for file in Path("out").glob("re*")]
    assert not any(tmp_path.name.encode() in data for data in written)
    theirs = shutil.copytree(tmp_path, tmp_path_factory.mktemp("theirs") / "data")
    monkeypatch.chdir(theirs.parent)
    again = asrlm.run_recipe("data/out/recipe.toml", data="data", plugin="data/mine.py")
    assert figures(again.conditions["test"]) == figures(first)
    assert again.conditions["test"].signature == first.signature


def test_a_recipes_copy_has_its_comments_and_baseline_but_no_absolute_path(recipe, tmp_path):
    text = recipe.read_text().replace('"dev.txt"', json.dumps(str(tmp_path / "dev.txt")))
    recipe.write_text(f"# Mine\nout = {json.dumps(str(tmp_path / 'o'))}\n{text}")
    first = asrlm.run_recipe(recipe, plugin="mine.py", baseline="katz 2-gram")
    copy = Path("o/recipe.toml").read_text()
    assert copy.startswith("# Mine") and tmp_path.name not in copy
    again = asrlm.run_recipe("o/recipe.toml", plugin="mine.py", out="o")
    assert figures(again.conditions["small"]) == figures(first.conditions["small"])


def test_the_precision_of_a_network_is_recorded():
    model = asrlm.train_ngram("train.txt")
    model.precision_name = "bfloat16"
    asrlm.compare(lm={"net": model}, out="out", **SETS)
    results = json.loads(Path("out/results.json").read_text())
    assert results["provenance"]["precision"] == {"net": "bfloat16"}


@pytest.mark.parametrize("rows", [1, 2])  # batches of text, or a row to each worker
def test_workers_know_the_plugin(rows, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setenv("ASRLM_JOBS", "2")
    options = {"lm": "py:Counting", "plugin": "mine.py", **SETS}
    options |= {"train": "train.txt", "smoothing": "py:Bell"} if rows == 2 else {}
    assert figures(asrlm.compare(scheduler="local", **options)) == figures(asrlm.compare(**options))


def test_an_edit_beside_a_plugin_takes_effect_in_the_same_process(write):
    write("mine.py", "from my_steps import STEP\n" + PLUGIN.replace("Step=1", "Step=STEP"))
    for step, score in ((1, 0), (10, -1)):
        write("my_steps.py", f"STEP = {step}\n")
        assert asrlm.load_model("py:Counting", plugin="mine.py").score(["w1 w2"]) == [score]
