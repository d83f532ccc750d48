from pathlib import Path
from typing import Annotated

from typer import Option

from asrlm.cli.inputs import source_of
from asrlm.cli.lattice_options import Beam, FirstPass, HypothesisFiles, Nbest, OldLm, SkipBad, Words
from asrlm.cli.options import (
    Blank,
    Encoding,
    HypothesisFormat,
    Jobs,
    Json,
    Labels,
    Manifest,
    Missing,
    Models,
    named_numbers,
)


def tune(
    hyps: HypothesisFiles,
    ref: Annotated[Path, Option(metavar="REF", help="The references of this dev set.")],
    lm: Models = None,
    column_weight: Annotated[
        list[str] | None,
        Option(metavar="NAME=W", help="Hold a score of the input at a weight: old_lm=0 drops it."),
    ] = None,
    out: Annotated[
        Path | None, Option("-o", "--out", metavar="WEIGHTS", help="The JSON file to write.")
    ] = None,
    format: HypothesisFormat = None,
    manifest: Manifest = None,
    labels: Labels = None,
    blank: Blank = None,
    words: Words = None,
    old_lm: OldLm = None,
    first_pass: FirstPass = None,
    skip_bad: SkipBad = False,
    beam: Beam = None,
    nbest: Nbest = None,
    missing: Missing = "error",
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Find the weights that best fit a dev set.

    Example: asrlm tune dev.jsonl --ref dev.txt --lm model.arpa -o weights.json
    """
    from asrlm.api.rescoring import tune_and_rescore
    from asrlm.formats.files import check_output
    from asrlm.formats.files.structured import plain, to_json
    from asrlm.formats.weights import write_weights
    from asrlm.models.loading import model_files
    from asrlm.report.rescoring import weights_text

    held = named_numbers(column_weight or [], "--column-weight")
    source = source_of(
        hyps,
        ref,
        format=format,
        manifest=manifest,
        missing=missing,
        encoding=encoding,
        labels=labels,
        blank=blank,
        words=words,
        old_lm=old_lm,
        first_pass=first_pass,
        skip_bad=skip_bad,
        beam=beam,
        nbest=nbest,
    )
    read = [*source.files(), *model_files(lm or (), encoding=encoding)]
    check_output(out, inputs=read, suffixes=[".json"])
    result = tune_and_rescore(source, lm or (), held)
    if out is not None:
        write_weights(out, result.weights)
    if as_json:
        print(to_json({"weights": result.weights, **plain(result.evaluation)}))
    else:
        print(weights_text(result.weights), f"On this set: {result.evaluation}", sep="\n")
