import math
import shutil

import pytest

import asrlm
from tests.models.distributions import random_text
from tests.samples import LN_10, MODEL_WITH_ZERO


@pytest.fixture
def files(cli, write, model_m):
    write("z.arpa", MODEL_WITH_ZERO)
    write("text.txt", "red fox\n")
    write("g.pcfg", "S -> 'red' 'fox' [1.0]")


def log10_of_text(cli, model):
    return cli("perplexity", "text.txt", "--lm", model, "--json").json["log_probability"] / LN_10


def test_with_nothing_to_tune_on_models_mix_equally(cli, files):
    assert cli("mix", "m.arpa", "z.arpa", "-o", "mix.toml").out.count("0.5000") == 2
    assert log10_of_text(cli, "mix.toml") == pytest.approx(-1.2010, abs=1e-4)


def test_weights_by_hand(cli, files):
    cli("mix", "m.arpa", "z.arpa", "--weight", 0.1, "--weight", 0.9, "-o", "mix.toml")
    assert log10_of_text(cli, "mix.toml") == pytest.approx(-1.9)


def test_the_file_holds_the_tuned_mixture(cli, files):
    arguments = "mix m.arpa z.arpa --cache 10 --tune-on text.txt -o out/mix.toml --json"
    result = cli(*arguments.split()).json
    assert result["names"] == ["m.arpa", "z.arpa", "unigram cache", "bigram cache"]
    assert result["mixture_weights"] == pytest.approx([1, 0, 0, 0], abs=1e-4)
    assert log10_of_text(cli, "out/mix.toml") == pytest.approx(-0.9, abs=1e-4)


def test_a_mixture_moves_with_its_models_and_can_be_mixed(cli, files, write, tmp_path):
    write('a/it\'s "é".arpa', MODEL_WITH_ZERO)
    cli("mix", tmp_path / 'a/it\'s "é".arpa', "-o", "a/mixes/mix.toml")
    shutil.move("a", "b")
    cli("mix", "m.arpa", "b/mixes/mix.toml", "-o", "outer.toml")
    assert log10_of_text(cli, "outer.toml") == pytest.approx(-1.2010, abs=1e-4)


def test_kenlm_reads_merged_and_pruned_models_as_we_do(cli, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    for name, words in (("a.arpa", "abcde"), ("b.arpa", "fedc")):
        asrlm.train_ngram(random_text(words, 60, 0), order=4).save(name)
    cli("mix", "a.arpa", "b.arpa", "-o", "merged.arpa")
    assert (
        sum(cli("prune", "merged.arpa", "--size", 150, "-o", "p.arpa", "--json").json["ngrams"])
        == 150
    )
    text = random_text("abcdefz", 50, 1)
    for name in ("merged.arpa", "p.arpa"):
        theirs = kenlm.Model(name)
        expected = [theirs.score(sentence) * math.log(10) for sentence in text]
        assert asrlm.load_model(name).score(text) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("mix m.arpa --cache 5 -o x.arpa", "a cache cannot be stored as n-grams"),
        ("mix m.arpa g.pcfg -o x.arpa", "g.pcfg: only ARPA and .asrlm n-gram models merge"),
        ("mix m.arpa z.arpa -o x.txt", "End it in .toml"),
        ("mix m.arpa z.arpa -o m.arpa", "would replace an input"),
        ("mix m.arpa z.arpa --weight 1 -o x.toml", "expected 2 weights, but found 1"),
        ("mix m.arpa --weight nan -o x.toml", "Weights must be 0 or more"),
        ("mix m.arpa --weight 1 --tune-on text.txt -o x.toml", "Give one of them"),
        ("mix m.arpa --cache 0 -o x.toml", "the cache size is 0"),
        ("prune m.arpa -o x.arpa", "exactly one of"),
        ("prune m.arpa --min-count 2 -o x.arpa", "a model holds no counts"),
        ("prune m.arpa --threshold nan -o x.arpa", "the threshold is nan"),
        ("prune m.arpa --threshold 1 --train text.txt -o x.arpa", "--threshold prunes by entropy"),
        ("prune g.pcfg --size 5 -o x.arpa", "g.pcfg has no n-gram tables"),
    ],
)
def test_bad_requests_are_refused(cli, files, arguments, message):
    result = cli(*arguments.split())
    assert result.status == 2
    assert message in result.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[[models]]\nlm = "x.toml"\nweight = 1', "contains itself"),
        ('[[models]]\nlm = "n.arpa"\nweight = 1', "which is missing"),
        ('[[models]]\nlm = "m.arpa"\nweight = -1', "Weights must be 0 or more"),
        ('[[models]]\nlm = "m.arpa"\nwieght = 1', "Did you mean 'weight'"),
        ("models = []", "at least one model"),
        ("format_version = 2", "format version is 2"),
        (
            'models = [{lm = "m.arpa", weight = 1}]\n'
            "cache = {size = 9, half_life = 0, unigram_weight = 0, bigram_weight = 0}",
            "the half-life is 0",
        ),
    ],
)
def test_a_bad_description_is_refused_by_name(cli, files, write, content, message):
    result = cli("perplexity", "text.txt", "--lm", write("x.toml", content))
    assert result.status == 2
    assert "x.toml: " in result.err
    assert message in result.err


def test_prune_by_count_reports_the_sizes(cli, files, write):
    text = write("t.txt", "red fox\nred\n")
    result = cli("prune", "m.arpa", "--min-count", 2, "--train", text, "-o", "x.arpa", "--json")
    assert result.json == {"ngrams_before": [5, 3], "ngrams": [5, 1]}
