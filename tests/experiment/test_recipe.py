import hashlib
import re
import sys
from pathlib import Path

import pytest

import asrlm
from asrlm.experiment import cache, stage
from asrlm.experiment.recipe import read_recipe
from asrlm.experiment.shipped import find_recipe
from asrlm.models.ngram import training
from tests.samples import jsonl


@pytest.fixture
def calls(monkeypatch):
    """The names of the costly steps, as they are taken."""
    calls = []

    def watch(module, name):
        step = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, **k: calls.append(name) or step(*a, **k))

    watch(stage, "measure_stage")
    watch(training, "count_ngrams")
    return calls


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_text_is_counted_once_and_a_second_run_computes_nothing(study, calls):
    edit(study, "order = 2", "order = [1, 3]")
    first = asrlm.run_recipe(study)
    assert calls == ["count_ngrams", *["measure_stage"] * 4]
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
    assert calls.count("measure_stage") == stages


def test_new_code_or_a_damaged_cache_computes_again(study, calls, monkeypatch):
    asrlm.run_recipe(study)
    for file in Path("out/recipe/.cache").iterdir():
        file.write_text("{")
    asrlm.run_recipe(study)
    monkeypatch.setattr(cache, "code_digest", lambda: "later")
    asrlm.run_recipe(study)
    assert calls.count("measure_stage") == 3 * 2


def test_results_say_how_they_were_made(study):
    provenance = asrlm.run_recipe(study).provenance
    train = study.parent / "train.txt"
    assert provenance["input_sha256"]["train.txt"] == hashlib.sha256(train.read_bytes()).hexdigest()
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


OWN_TEXT = """
[[models]]
name = "other"
smoothing = "katz"
order = 3
data = { train = "other.txt", min_count = 2, supply = "Ask the lab." }
optional = true

[[models]]
mix = "other"
cache = 10

[[models]]
combine = ["katz 2-gram", "other"]

[[models]]
name = "all"
combine = ["katz 2-gram", "kneser-ney 2-gram", "other"]
"""


def test_a_model_may_train_on_a_text_of_its_own(study, write, calls):
    other = write("other.txt", "w1 w2 w3\nw1 w2 w4\nw2 w3\n")
    edit(study, "[conditions", OWN_TEXT + "[conditions")
    rows = asrlm.run_recipe(study).conditions["small"].rows
    alone = asrlm.train_ngram(other, smoothing="katz", order=3, min_count=2)
    assert rows[2].perplexity == asrlm.perplexity("test.txt", alone, keyed=True).perplexity
    assert [row.shares_vocabulary for row in rows[:3]] == [True, True, False]
    edit(other, "w4", "w3")
    calls.clear()
    asrlm.run_recipe(study)
    assert calls.count("measure_stage") == 4


def test_references_are_left_out_of_a_models_own_text(study, write):
    clean = "w1 w2 w3\nw1 w2 w4\nw2 w3\n"
    long = [text for text in asrlm.read_transcripts("test.txt").texts if len(text.split()) >= 5]
    write("other.txt", clean + "\n".join(long))
    edit(study, "[conditions", OWN_TEXT + "[conditions")
    comparison = asrlm.run_recipe(study).conditions["small"]
    alone = asrlm.train_ngram(clean.splitlines(), smoothing="katz", order=3, min_count=2)
    assert comparison.rows[2].perplexity == asrlm.perplexity("test.txt", alone).perplexity
    assert comparison.sentences_left_out == len(long)


def test_an_optional_model_that_lacks_its_text_is_left_out_with_a_note(study, caplog):
    edit(study, "[conditions", OWN_TEXT + "[conditions")
    names = [row.name for row in asrlm.run_recipe(study).conditions["small"].rows]
    assert names == ["katz 2-gram", "kneser-ney 2-gram", "katz 2-gram + kneser-ney 2-gram"]
    assert re.search(r"without 'other': there is no .*other\.txt\. Ask the lab", caplog.text)


def test_an_optional_model_that_lacks_its_extra_is_left_out(study, caplog, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    edit(study, "[conditions", '[[models]]\nlm = "hf:gpt2"\noptional = true\n[conditions')
    assert len(asrlm.run_recipe(study).conditions["small"].rows) == 2
    assert "the extra `neural`" in caplog.text


def test_a_method_is_named_in_any_case(study):
    edit(study, '"katz"', '"KATZ"')
    assert asrlm.run_recipe(study).conditions["small"].rows[0].smoothing == "katz"


def test_the_share_of_the_gap_to_the_oracle(study):
    found = asrlm.run_recipe(study).conditions["small"]
    first, best = found.first_pass.errors, found.oracle.errors
    for row in found.rows:
        assert row.gap_closed == pytest.approx((first - row.errors) / (first - best))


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
        ("order = 2", "order = 2\ndata = { keyed = true }", "has no text"),
        ("[data]", "format_version = 9\n[data]", "Upgrade"),
    ],
)
def test_a_fault_is_reported_before_any_work(study, calls, old, new, message):
    edit(study, old, new)
    with pytest.raises(asrlm.AsrlmError, match=rf"recipe\.toml: .*{message}"):
        asrlm.run_recipe(study)
    assert not calls
    assert not Path("out").exists()


def test_a_combination_may_recombine_its_lists(study, write):
    """Each rival mends one of two errors, and only the two together give the reference."""
    texts = ["w9 w2 w3 w4 w9", "w1 w2 w3 w4 w9", "w9 w2 w3 w4 w5"]
    for name in ("dev", "test"):
        write(f"{name}.txt", f"{name} w1 w2 w3 w4 w5\n")
        write(f"{name}.jsonl", jsonl(*((name, text, 0) for text in texts)))
    rows = '[[models]]\nname = "mine"\ncombine = ["katz 2-gram"]\n{}\n[conditions'
    edit(study, "[conditions", rows.format("recombine = false"))
    assert asrlm.run_recipe(study).conditions["small"].rows[-1].errors == 1
    edit(study, "recombine = false", "recombine = true")
    row = asrlm.run_recipe(study).conditions["small"].rows[-1]
    assert (row.errors, row.dev_wer, row.smoothing) == (0, 0, None)


def test_what_remains_of_a_combination_still_recombines(study):
    rows = '[[models]]\ncombine = ["katz 2-gram", "other"]\nrecombine = true\n'
    edit(study, "[conditions", OWN_TEXT + rows + "[conditions")
    last = read_recipe(study)[0].rows[-1]
    assert (last.name, last.deciding.recombine) == ("katz 2-gram, recombined", True)


def test_a_recombined_row_is_no_part_of_another(study):
    rows = '[[models]]\nname = "a"\ncombine = ["katz 2-gram"]\nrecombine = true\n'
    edit(study, "[conditions", rows + '[[models]]\ncombine = ["a", "katz 2-gram"]\n[conditions')
    with pytest.raises(asrlm.AsrlmError, match="'a' recombines"):
        read_recipe(study)


@pytest.mark.parametrize("has_transcripts", [True, False])
@pytest.mark.parametrize("lacking", [None, "torch", "tokenizers"])
def test_the_best_recipe_goes_on_without_what_it_lacks(
    write, tmp_path, monkeypatch, lacking, has_transcripts
):
    recipe = find_recipe("librispeech/best")
    for name in re.findall(r'"(librispeech/\S+\.(?:gz|txt))"', recipe.read_text()):
        if has_transcripts or "train-clean-100" not in name:
            write(name, "")
    monkeypatch.setattr("asrlm.experiment.recipe.rows.find_spec", lambda name: name != lacking)
    names = [row.name for row in read_recipe(recipe, tmp_path)[0].rows]
    parts = ["SmolLM2"] * (lacking != "torch") + ["cached 4-gram", "unigram"]
    parts += ["internal LM"] * (has_transcripts and lacking != "tokenizers")
    assert names.count(" + ".join(parts) + ", recombined") == 1
