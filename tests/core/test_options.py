"""An option is declared once, and is then a flag, a keyword and a recipe key."""

import inspect
from dataclasses import dataclass, fields
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

import asrlm
from asrlm.cli.options import as_flag
from asrlm.core.options import Group, comma_separated, option, with_keys, with_keywords
from asrlm.core.options.hypotheses import Deciding, SourceOptions
from asrlm.core.options.text import TrainingOptions
from asrlm.experiment.recipe.tables import ConditionTable, DataTable
from asrlm.formats.files.structured import validate
from tests.surface import commands


@dataclass(frozen=True, kw_only=True)
class Biasing(Group):
    phrase_file: Path | None = option(None, "FILE", "Phrases to favour.")
    is_strict: bool = option(False, None, "Whole words only.")


def test_one_declaration_gives_keywords_flags_and_keys():
    def work(*, biasing: Biasing) -> Biasing:
        return biasing

    @dataclass(frozen=True, kw_only=True)
    @with_keys(Biasing)
    class Table:
        name: str = ""

    app = typer.Typer()
    app.command()(with_keywords(work, as_flag))
    run = CliRunner().invoke(app, ["--phrase-file", "a.txt", "--is-strict"], standalone_mode=False)
    given = {"phrase_file": "a.txt", "is_strict": True}
    made = [
        run.return_value,
        with_keywords(work)(**given),
        Biasing.within(validate(given, Table, 1, "")),
    ]
    assert [vars(group) for group in made] == [
        {"phrase_file": Path("a.txt"), "is_strict": True}
    ] * 3


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(TypeError, match="recombined"):
        asrlm.rescore([], recombined=True)


@pytest.mark.parametrize(
    ("group", "names", "table"),
    [
        (SourceOptions, "tune rescore compare explain stats convert", ConditionTable),
        (Deciding, "tune rescore compare explain decode", ConditionTable),
        (TrainingOptions, "train train-neural compare", DataTable),
    ],
)
def test_whatever_takes_a_group_takes_all_of_it(group, names, table):
    keys = {field.name for field in fields(group)}
    assert keys <= {field.name for field in fields(table)}
    for name in names.split():
        assert keys <= {flag.name for flag in dict(commands())[f"asrlm {name}"].params}
        if name in asrlm.__all__:
            assert keys <= set(inspect.signature(getattr(asrlm, name)).parameters)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: asrlm.train_ngram("a b", order="2"), "`order` is '2'. Give a whole number"),
        (lambda: asrlm.train_ngram("a b", min_count=1.5), "Give a whole number"),
        (lambda: asrlm.wer("a", "a", normalise=True), "Choose from: whisper"),
        (lambda: asrlm.train_ngram([["new york"]]), "it has 'new york'"),
        (lambda: asrlm.train_hmm([[("a", "D")]], "tagged"), "fox/NOUN"),
        (lambda: asrlm.mix([asrlm.train_ngram("a")] * 2, weight=0.7), "weight"),
    ],
)
def test_a_value_of_the_wrong_type_is_refused_by_name(call, message):
    with pytest.raises(asrlm.AsrlmError, match=message):
        call()


def test_why_takes_a_list_of_words():
    assert asrlm.why(["a", "b"], ["a b", "a c"], smoothing="mle").probability == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("stats t.txt --normalise all", "--normalise does not apply to text"),
        ("stats t.txt --ref t.txt --keyed", "--ref is for hypotheses"),
        ("convert m.arpa -o m.asrlm --beam 3", "--beam does not apply to a model"),
        ("decode t.txt --greedy --beam 3", "no use for a beam"),
        ("compare --lm m.arpa --min-count 2 {sets}", "--min-count does not apply"),
        ("compare --lm m.arpa --order 2 {sets}", "need training text"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(command, message, cli, write, model_m):
    write("t.txt", "red fox\n")
    sets = " ".join(f"--{name} t.txt" for name in ("dev", "dev-ref", "test", "test-ref"))
    run = cli(*command.format(sets=sets).split())
    assert run.status == 2 and message in run.err


def test_a_comma_parts_values_but_not_a_list_among_a_plugins_settings():
    assert comma_separated(["katz, py:A:k=[1,2]", 3]) == ["katz", "py:A:k=[1,2]", 3]
