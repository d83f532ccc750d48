import hashlib
from pathlib import Path

import pytest

import asrlm
from asrlm.experiment import cache, stage
from asrlm.models.ngram import training


@pytest.fixture
def calls(monkeypatch):
    """The names of the costly steps, as they are taken."""
    calls = []

    def watch(module, name):
        step = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given: calls.append(name) or step(*given))

    watch(stage, "run_stage")
    watch(training, "count_ngrams")
    return calls


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_text_is_counted_once_and_a_second_run_computes_nothing(study, calls):
    edit(study, "order = 2", "order = [1, 3]")
    first = asrlm.run_recipe(study)
    assert calls == ["count_ngrams", *["run_stage"] * 4]
    assert asrlm.run_recipe(study) == first
    assert len(calls) == 5


@pytest.mark.parametrize(
    ("file", "old", "new", "stages"),
    [
        ("recipe.toml", '"katz"', '"mle", "katz"', 1),
        ("recipe.toml", '"katz"', '"katz:k=3"', 1),
        ("recipe.toml", "[data]", "[data]\nmin_count = 20", 2),
        ("train.txt", "w1 ", "w2 ", 2),
        ("dev.txt", "w1 ", "w2 ", 2),
        ("test.jsonl", "w1 ", "w2 ", 2),
    ],
)
def test_only_what_changed_is_computed_again(study, calls, file, old, new, stages):
    asrlm.run_recipe(study)
    edit(Path(file), old, new)
    calls.clear()
    asrlm.run_recipe(study)
    assert calls.count("run_stage") == stages


def test_new_code_or_a_damaged_cache_computes_again(study, calls, monkeypatch):
    asrlm.run_recipe(study)
    for file in Path("out/recipe/.cache").iterdir():
        file.write_text("{")
    asrlm.run_recipe(study)
    monkeypatch.setattr(cache, "code_digest", lambda: "later")
    asrlm.run_recipe(study)
    assert calls.count("run_stage") == 3 * 2


def test_results_say_how_they_were_made(study):
    provenance = asrlm.run_recipe(study).provenance
    train = study.parent / "train.txt"
    assert provenance["input_sha256"][str(train)] == hashlib.sha256(train.read_bytes()).hexdigest()
    assert (provenance["version"], provenance["seed"]) == (asrlm.__version__, 0)
    assert provenance["settings"]["rows"][0]["models"][0]["smoothing"] == "katz"


def test_files_sizes_and_combinations(study):
    asrlm.train_ngram("train.txt").save("m.arpa")
    more = (
        '[[models]]\nname = "mine"\nlm = "m.arpa"\n'
        '[[models]]\nsmoothing = "katz"\norder = 2\nwords = 100\n'
        '[[models]]\ncombine = ["mine", "katz 2-gram"]\n'
    )
    edit(study, "[conditions", more + "[conditions")
    whole, _, mine, part, both = asrlm.run_recipe(study).conditions["small"].rows
    assert (mine.name, part.name, both.name) == (
        "mine",
        "katz 2-gram, 100 words",
        "mine + katz 2-gram",
    )
    assert part.perplexity > whole.perplexity
    assert len(both.weights.lm_weights) == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("smoothing =", "smothing =", r"'smothing' in \[models\]. Did you mean 'smoothing'"),
        ("dev_ref", "dev-ref", r"in \[conditions.small\]. Did you mean 'dev_ref'"),
        ("[data]", "[date]", "Did you mean 'data'"),
        ('"katz"', '"kats"', "Did you mean 'katz'"),
        ("order = 2", 'order = "two"', r"got `str` - at `models\[0\].order"),
        ("order = 2", "order = 0", "the order is 0"),
        ("order = 2", 'lm = "m.arpa"', "cannot be made of 'lm', 'smoothing'"),
        ('test = "test.jsonl"', "", "missing required field `test`"),
        ('"test.txt"', '"tset.txt"', r"no such file.*tset.txt.*Did you mean 'test.txt'.*--data"),
        ('"train.txt"', '"none"\nsupply = "Ask the lab."', "Ask the lab"),
        ('"train.txt"', "train.txt", "not valid TOML.*line 3"),
        ("[data]", "format_version = 9\n[data]", "Upgrade"),
    ],
)
def test_a_fault_is_reported_before_any_work(study, calls, old, new, message):
    edit(study, old, new)
    with pytest.raises(asrlm.AsrlmError, match=rf"recipe\.toml: .*{message}"):
        asrlm.run_recipe(study)
    assert not calls
    assert not Path("out").exists()
