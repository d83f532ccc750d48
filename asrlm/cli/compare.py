from pathlib import Path
from typing import Annotated

from typer import Option

import asrlm
from asrlm.cli.lattice_options import Beam, FirstPass, Nbest, OldLm, SkipBad, Words
from asrlm.cli.options import (
    Blank,
    Encoding,
    HeldOut,
    HypothesisFormat,
    Jobs,
    Json,
    Keyed,
    Labels,
    MinCount,
    Missing,
    Models,
    Scheduler,
    Temp,
    VocabularyFile,
    VocabularySize,
    comma_separated,
    whole_numbers,
)
from asrlm.core.errors import AsrlmError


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
    vocabulary: VocabularyFile = None,
    vocabulary_size: VocabularySize = None,
    min_count: MinCount = None,
    held_out: HeldOut = None,
    keyed: Keyed = None,
    format: HypothesisFormat = None,
    labels: Labels = None,
    blank: Blank = None,
    words: Words = None,
    old_lm: OldLm = None,
    first_pass: FirstPass = None,
    dev_first_pass: Annotated[
        Path | None, Option(metavar="FILE", help="Lattices: the same for the dev set.")
    ] = None,
    skip_bad: SkipBad = False,
    beam: Beam = None,
    nbest: Nbest = None,
    missing: Missing = "error",
    speakers: Annotated[
        Path | None, Option(metavar="FILE", help="`id speaker` lines (default: read from the ids).")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="The seed of the sign-flip test.")] = 0,
    encoding: Encoding = "utf-8",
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
        vocabulary=vocabulary,
        vocabulary_size=vocabulary_size,
        min_count=min_count,
        held_out=held_out,
        keyed=keyed,
        format=format,
        encoding=encoding,
        labels=labels,
        blank=blank,
        words=words,
        old_lm=old_lm,
        first_pass=first_pass,
        skip_bad=skip_bad,
        beam=beam,
        nbest=nbest,
        dev_first_pass=dev_first_pass,
        missing=missing,
        speakers=speakers,
        seed=seed,
        out=out,
        scheduler=scheduler,
        temp=temp,
    )
    print(to_json(comparison) if as_json else comparison)
