from pathlib import Path
from typing import Annotated

from typer import Option

import asrlm
from asrlm.cli.inputs import source_of
from asrlm.cli.lattice_options import Beam, FirstPass, HypothesisFiles, Nbest, OldLm, SkipBad, Words
from asrlm.cli.options import (
    Encoding,
    HypothesisFormat,
    Jobs,
    Json,
    Keyed,
    Manifest,
    Missing,
    Models,
)
from asrlm.cli.weights import (
    ColumnWeights,
    LmWeights,
    OovPenalty,
    WeightsFile,
    WordBonus,
    given_weights,
)


def explain(
    hyps: HypothesisFiles,
    lm: Models = None,
    ref: Annotated[
        Path | None, Option(metavar="REF", help="References, which allow more checks.")
    ] = None,
    train: Annotated[
        list[Path] | None,
        Option(metavar="TEXT", help="The model's training text, to search for the references."),
    ] = None,
    keyed: Keyed = None,
    weights: WeightsFile = None,
    lm_weight: LmWeights = None,
    word_bonus: WordBonus = None,
    oov_penalty: OovPenalty = None,
    column_weight: ColumnWeights = None,
    format: HypothesisFormat = None,
    manifest: Manifest = None,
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
    """Find out why a language model does not help.

    Example: asrlm explain test.jsonl --lm model.arpa --ref test.txt --weights weights.json
    """
    from asrlm.formats.files.structured import to_json

    hypotheses, references = source_of(
        hyps,
        ref,
        format=format,
        manifest=manifest,
        missing=missing,
        encoding=encoding,
        words=words,
        old_lm=old_lm,
        first_pass=first_pass,
        skip_bad=skip_bad,
        beam=beam,
        nbest=nbest,
    ).open()
    diagnosis = asrlm.explain(
        hypotheses,
        lm=lm or (),
        ref=references,
        weights=given_weights(weights, lm_weight, word_bonus, oov_penalty, column_weight),
        train=train or None,
        keyed=keyed,
        missing=missing,
        encoding=encoding,
    )
    print(to_json(diagnosis) if as_json else diagnosis)
