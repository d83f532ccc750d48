"""The commands that run experiments."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import asrlm
from asrlm.cli.console import print_result, to_json
from asrlm.cli.options import (
    DataRoot,
    Jobs,
    Json,
    Models,
    Scheduler,
    Temp,
    output,
)
from asrlm.core.notes import note
from asrlm.core.options.hypotheses import Deciding, SourceOptions
from asrlm.core.options.text import TrainingOptions

DEMO = Path("out/demo")
Baseline = Annotated[
    str | None, Option(metavar="ROW", help="The row to test against (default: the first pass).")
]


def demo(
    out: Annotated[Path, output("DIR", "The result folder.")] = DEMO,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Compare the smoothing methods on synthetic speech that comes with asrlm.

    Example: asrlm demo
    """
    from asrlm.experiment.shipped import DEMO_DATA, shipped_recipes

    run(shipped_recipes()["demo/smoothing"], data=DEMO_DATA, out=out, as_json=as_json)


def compare(
    dev: Annotated[Path, Option(metavar="HYPS", help="The hypotheses to tune on.")],
    dev_ref: Annotated[Path, Option(metavar="REF", help="Their references.")],
    test: Annotated[Path, Option(metavar="HYPS", help="The hypotheses to report on.")],
    test_ref: Annotated[Path, Option(metavar="REF", help="Their references.")],
    train: Annotated[
        list[Path] | None, Option(metavar="TEXT", help="Training text. Repeat for several files.")
    ] = None,
    smoothing: Annotated[
        list[str] | None, Option(metavar="A,B|all", help="Of the methods below (default: all).")
    ] = None,
    order: Annotated[
        list[str] | None, Option(metavar="2,3", help="N-gram orders (default: 3).")
    ] = None,
    lm: Models = None,
    baseline: Baseline = None,
    out: Annotated[
        Path | None, output("DIR", "The folder for results and finished stages.")
    ] = None,
    speakers: Annotated[
        Path | None, Option(metavar="FILE", help="`id speaker` lines (default: read from the ids).")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="The seed of the sign-flip test.")] = 0,
    *,
    training: TrainingOptions,
    deciding: Deciding,
    options: SourceOptions,
    dev_first_pass: Annotated[
        Path | None,
        Option(metavar="FILE", help="The dev set's --first-pass.", rich_help_panel="Lattices"),
    ] = None,
    dev_hot_words: Annotated[
        Path | None, Option(metavar="FILE", help="The dev set's --hot-words, if they differ.")
    ] = None,
    scheduler: Scheduler = None,
    temp: Temp = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Compare language models by perplexity and WER, in one table.

    Example: asrlm compare --train text.txt --smoothing all --order 2,3 --dev dev.jsonl --dev-ref
    dev.txt --test test.jsonl --test-ref test.txt --out out
    """
    comparison = asrlm.compare(
        dev=dev,
        dev_ref=dev_ref,
        test=test,
        test_ref=test_ref,
        train=train,
        smoothing=smoothing,
        order=order,
        lm=lm or (),
        baseline=baseline,
        dev_first_pass=dev_first_pass,
        dev_hot_words=dev_hot_words,
        speakers=speakers,
        seed=seed,
        out=out,
        scheduler=scheduler,
        temp=temp,
        **vars(training) | vars(deciding) | vars(options),
    )
    print_result(comparison, as_json)


def run(
    recipe: Annotated[
        Path, Argument(metavar="RECIPE", help="A TOML file, or a name from `asrlm recipes`.")
    ],
    data: DataRoot = None,
    baseline: Baseline = None,
    out: Annotated[Path | None, output("DIR", "The result folder (default: the recipe's).")] = None,
    scheduler: Scheduler = None,
    temp: Temp = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Run a recipe. Finished stages are kept, so a second run resumes.

    Example: asrlm run librispeech/smoothing --data data
    """
    results = asrlm.run_recipe(
        recipe, data=data, baseline=baseline, out=out, scheduler=scheduler, temp=temp
    )
    print_result(results, as_json)


def recipes(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="The recipe to copy.")] = None,
    out: Annotated[
        Path | None, output("PATH", "The copy's file or folder (default: here).")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the shipped recipes, or copy one to edit.

    Example: asrlm recipes librispeech/smoothing -o mine.toml
    """
    from asrlm.experiment.shipped import copy_recipe, find_recipe, recipe_titles, shipped_data
    from asrlm.report.table import Table

    if name is not None:
        copy = copy_recipe(name, out)
        print(to_json({"files": [copy]}) if as_json else f"Copied to {copy}")
        if data := shipped_data(find_recipe(name)):
            note(f"run it with --data {shlex.quote(str(data))}")
    elif as_json:
        print(to_json({"recipes": recipe_titles()}))
    else:
        print(Table(["recipe", "title"], list(recipe_titles().items()), (0, 1)).as_text())


def fetch(
    name: Annotated[str, Argument(metavar="demo|librispeech", help="The data to bring.")],
    only: Annotated[
        str | None,
        Option(
            metavar="PART",
            help="nbest, text, hot-words or audio; or transcripts, which come only so.",
        ),
    ] = None,
    data: DataRoot = None,
    mirror: Annotated[
        str | None, Option(metavar="URL", help="A folder on another server with the same files.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Copy the demo's data, or download LibriSpeech's. What is already there stays.

    Example: asrlm fetch librispeech --only nbest
    """
    paths = asrlm.fetch(name, only=only, data=data, mirror=mirror)
    print(to_json({"files": paths}) if as_json else "\n".join(map(str, paths)))
