import pytest

import asrlm
from asrlm.core.sentences.corpus import Corpus
from asrlm.experiment import derived
from asrlm.experiment.recipe import read_recipe
from asrlm.experiment.shipped import shipped_data, shipped_recipes
from asrlm.models.mixture.model import Mixture
from tests.models.distributions import random_text
from tests.samples import MODEL_M, MODEL_WITH_ZERO, jsonl

WORDS = ["red", "fox", "hen", "owl"]
TRAIN = random_text(WORDS, 40, 0)
TEXTS = {
    "dev": random_text(WORDS, 8, 1),
    "test": random_text(WORDS[::-1], 8, 2),
    "held-out": ["red fox", "red red fox", "hen"],
}
BASE = """
[data]
train = "train.txt"
[conditions.only]
dev = "dev.jsonl"
dev_ref = "dev.txt"
test = "test.jsonl"
test_ref = "test.txt"
[[models]]
name = "bigram"
smoothing = "witten-bell"
order = 2
[[models]]
lm = "m.arpa"
"""


@pytest.fixture
def run(write, tmp_path, model_m):
    write("train.txt", "\n".join(TRAIN))
    write("held-out.txt", "\n".join(TEXTS["held-out"]))
    for name in ("dev", "test"):
        said = {f"u-{number}": text for number, text in enumerate(TEXTS[name])}
        write(f"{name}.txt", "".join(f"{u} {text}\n" for u, text in said.items()))
        lists = [row for u, text in said.items() for row in ((u, f"{text} owl", 0), (u, text, -1))]
        write(f"{name}.jsonl", jsonl(*lists))

    def run(*tables):
        recipe = write("r.toml", BASE + "".join(f"[[models]]\n{table}\n" for table in tables))
        return asrlm.run_recipe(recipe, data=tmp_path, out=tmp_path / "out").conditions["only"].rows

    return run


@pytest.mark.parametrize(("key", "text"), [("", "dev"), ('tune_on = "held-out.txt"', "held-out")])
def test_a_mixture_is_tuned_on_dev_or_on_held_out_text(run, model_m, key, text):
    row = run(f'mix = ["bigram", "m.arpa"]\n{key}')[-1]
    bigram = asrlm.train_ngram(TRAIN, smoothing="witten-bell", order=2)
    mixture = Mixture([bigram, asrlm.load_model(model_m)])
    weights = {name: mixture.tuned(Corpus.of(lines)).weights for name, lines in TEXTS.items()}
    assert [name for name in TEXTS if weights[name] == list(row.mixture_weights)] == [text]


def test_a_mixture_is_not_tuned_on_a_test_reference_within_its_text(run, write):
    table = 'mix = ["bigram", "m.arpa"]\ntune_on = "held-out.txt"'
    clean = run(table)[-1].mixture_weights
    leaked = max(TEXTS["test"], key=len)
    assert len(leaked.split()) >= 5
    write("held-out.txt", "\n".join([leaked, *TEXTS["held-out"]]))
    assert run(table)[-1].mixture_weights == clean


def test_the_cache_watches_the_files_that_a_mixture_names(run, write):
    write("inner.toml", 'models = [{lm = "part.arpa", weight = 1}]')
    write("outer.toml", 'models = [{lm = "inner.toml", weight = 1}]')
    zeros = []
    for content in (MODEL_M, MODEL_WITH_ZERO.replace("-0.7\tfox", "-inf\tfox")):
        write("part.arpa", content)
        zeros.append(run('lm = "outer.toml"')[-1].zeros)
    assert zeros[0] == 0 < zeros[1]


def test_a_model_that_several_rows_use_is_trained_once(run, monkeypatch):
    calls, train = [], derived.train_hmm
    monkeypatch.setattr(derived, "train_hmm", lambda *a, **k: calls.append(k) or train(*a, **k))
    rows = run(
        "hmm = 2\niterations = 3",
        'mix = ["2-state HMM", "bigram"]\ncache = 20',
        'combine = ["bigram", "2-state HMM"]',
    )
    assert calls == [{"iterations": 3, "seed": 0}]
    assert rows[3].name == "mix(2-state HMM, bigram, cache of 20)"
    assert len(rows[3].mixture_weights) == 4


def test_pruned_rows_have_their_sizes(run):
    rows = run('prune = "bigram"\nsize = [10, 15]', 'prune = "bigram"\nsize = 10\nby = "count"')
    assert [(row.ngrams, row.pruned_from, row.pruned_by) for row in rows[2:]] == [
        (10, "bigram", "entropy"),
        (15, "bigram", "entropy"),
        (10, "bigram", "count"),
    ]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (['mix = "bigram"\ntune_on = "./test.txt"'], "tune_on names the test references"),
        (['mix = ["bigramm"]'], "Did you mean 'bigram'"),
        (['mix = "bigram"', 'mix = "mix(bigram)"'], "itself made of several models"),
        (['prune = "bigram"\nsize = 9\nby = "luck"'], "unknown way to prune"),
        (['prune = "bigram"'], "cannot be made of 'prune'"),
        (["hmm = 0"], "would have 0 states"),
    ],
)
def test_bad_tables_are_refused(run, tables, message):
    with pytest.raises(asrlm.AsrlmError, match=message):
        run(*tables)


def test_pruned_rows_are_plotted_by_size(run, tmp_path):
    run('prune = "bigram"\nsize = [10, 15]')
    plots = sorted((tmp_path / "out").rglob("model-size-*.svg"))
    assert [plot.stem for plot in plots] == ["model-size-perplexity", "model-size-wer"]
    assert all("bigram, by entropy" in plot.read_text() for plot in plots)


def test_a_shipped_demo_recipe_brings_its_own_data(write):
    recipe = shipped_recipes()["demo/models"]
    experiment, *_ = read_recipe(recipe, shipped_data(recipe))
    assert experiment.rows[-1].name == "mix(grammar, HMM, trigram)"
    assert shipped_data(write("demo/models.toml", recipe.read_text())) is None


def test_an_hmm_can_be_trained_on_the_start_of_the_text(run, write):
    write("train.txt", "hen hen\n" + "\n".join(TRAIN))
    little, whole = run("hmm = 1\nwords = 2", "hmm = 1")[2:]
    assert little.name == "1-state HMM, 2 words"
    assert little.shares_vocabulary
    assert little.perplexity > whole.perplexity


def test_pruning_by_count_reads_only_the_text_that_the_model_read(run, write):
    def perplexity(rest):
        write("train.txt", "red fox\nred fox\nhen owl\n" + rest * 9)
        little = 'name = "little"\nsmoothing = "witten-bell"\norder = 2\nwords = 6'
        return run(little, 'prune = "little"\nsize = 10\nby = "count"')[-1].perplexity

    assert perplexity("hen owl\n") == perplexity("red fox\n")
