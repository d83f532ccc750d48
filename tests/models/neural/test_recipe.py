import json

import pytest

pytest.importorskip("torch")

import asrlm
from asrlm.experiment import derived

RECIPE = """
[data]
train = "train.txt"

[[models]]
neural = {{ architecture = "feedforward", size = 16, epochs = 3, {key} = 0.02 }}

[conditions.only]
dev = "lists.jsonl"
dev_ref = "ref.txt"
test = "lists.jsonl"
test_ref = "ref.txt"
"""


@pytest.fixture
def run(write, cli):
    write("train.txt", "red fox\n" * 200)
    write("ref.txt", "u1 red fox\n")
    rows = [
        {"utterance": "u1", "text": text, "scores": {"acoustic": score}}
        for text, score in {"fox red": -10, "red fox": -12}.items()
    ]
    write("lists.jsonl", "\n".join(map(json.dumps, rows)))
    return lambda text: cli("run", write("r.toml", text), "--data", ".", "--out", "out", "--json")


def rows_of(result):
    return (result.json.get("conditions", {}).get("only") or result.json)["rows"]


def test_a_recipe_trains_a_network_once_and_keeps_it(run, tmp_path, monkeypatch):
    recipe = RECIPE.format(key="learning_rate")
    [row] = rows_of(run(recipe))
    assert (row["name"], row["errors"]) == ("word feedforward", 0)
    [file] = (tmp_path / "out/models").iterdir()
    assert asrlm.perplexity("red fox", file).perplexity == pytest.approx(row["perplexity"])
    monkeypatch.delattr(derived, "train_neural")
    _, mixed = rows_of(run(f'{recipe}\n[[models]]\nmix = "word feedforward"\ncache = 10'))
    assert mixed["errors"] == 0


def test_a_misspelt_setting_is_refused(run):
    result = run(RECIPE.format(key="learningrate"))
    assert result.status == 2
    assert "Did you mean 'learning_rate'?" in result.err
