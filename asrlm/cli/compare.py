from pathlib import Path
from typing import Annotated

from typer import Option

import asrlm
from asrlm.cli.options import Jobs, Json, Models, Scheduler, Temp, comma_separated, whole_numbers
from asrlm.core.errors import AsrlmError
from asrlm.core.options.hypotheses import Deciding, SourceOptions
from asrlm.core.options.text import TrainingOptions


def compare(
    dev: Annotated[Path, Option(metavar="HYPS", help="The hypotheses to tune on.")],
    dev_ref: Annotated[Path, Option(metavar="REF", help="Their references.")],
    test: Annotated[Path, Option(metavar="HYPS", help="The hypotheses to report on.")],
    test_ref: Annotated[Path, Option(metavar="REF", help="Their references.")],
    train: Annotated[
        list[Path] | None, Option(metavar="TEXT", help="Training text. Repeat for several files.")
    ] = None,
    smoothing: Annotated[
        list[str] | None,
        Option(metavar="A,B|all", help="Of the methods below (default: all)."),
    ] = None,
    order: Annotated[
        list[str] | None, Option(metavar="2,3", help="N-gram orders (default: 3).")
    ] = None,
    lm: Models = None,
    out: Annotated[
        Path | None,
        Option("-o", "--out", metavar="DIR", help="The folder for results and finished stages."),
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
    scheduler: Scheduler = None,
    temp: Temp = None,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Compare language models by perplexity and WER, in one table.

    Example: asrlm compare --train text.txt --smoothing all --order 2,3 --dev dev.jsonl --dev-ref
    dev.txt --test test.jsonl --test-ref test.txt --out out
    """
    from asrlm.formats.files.structured import to_json

    if (smoothing or order) and not train:
        raise AsrlmError(
            "--smoothing and --order need training text", remedy="Give it with --train."
        )
    comparison = asrlm.compare(
        dev=dev,
        dev_ref=dev_ref,
        test=test,
        test_ref=test_ref,
        train=train or None,
        smoothing=comma_separated(smoothing or ["all"]),
        order=whole_numbers(order or ["3"], "--order"),
        lm=lm or (),
        dev_first_pass=dev_first_pass,
        speakers=speakers,
        seed=seed,
        out=out,
        scheduler=scheduler,
        temp=temp,
        **vars(training) | vars(deciding) | vars(options),
    )
    print(to_json(comparison) if as_json else comparison)
