from pathlib import Path
from typing import Annotated, Any

from typer import Option

import asrlm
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
)
from asrlm.cli.weights import (
    ColumnWeights,
    LmWeights,
    OovPenalty,
    WeightsFile,
    WordBonus,
    given_weights,
)
from asrlm.core.errors import AsrlmError


def rescore(
    hyps: HypothesisFiles,
    lm: Models = None,
    weights: WeightsFile = None,
    lm_weight: LmWeights = None,
    word_bonus: WordBonus = None,
    oov_penalty: OovPenalty = None,
    column_weight: ColumnWeights = None,
    mbr: Annotated[bool, Option("--mbr", help="Choose by minimum Bayes risk.")] = False,
    recombine: Annotated[
        bool, Option("--recombine", help="Lists: also try joining the hypotheses' best parts.")
    ] = False,
    ref: Annotated[
        Path | None, Option(metavar="REF", help="References, to report the WER.")
    ] = None,
    show: Annotated[
        str | None, Option(metavar="ID", help="Show one utterance's hypotheses, term by term.")
    ] = None,
    out: Annotated[
        Path | None,
        Option("-o", "--out", metavar="OUT", help="The transcripts to write: text, or .trn."),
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
    """Choose each utterance's best hypothesis, with language models.

    With none of -o, --ref and --show, the transcripts are printed.

    Example: asrlm rescore test.jsonl --lm model.arpa --weights weights.json --ref test.txt
    """
    from asrlm.api.rescoring import open_models
    from asrlm.api.streaming import write_best
    from asrlm.formats.files import check_output, format_suffix
    from asrlm.formats.files.structured import plain, to_json
    from asrlm.formats.transcripts import write_transcripts
    from asrlm.models.loading import model_files
    from asrlm.report.rescoring import ranking_text

    if out is not None and format_suffix(out) == ".ctm":
        remedy = "Write it from lattices with `asrlm convert`, which takes the same weights."
        raise AsrlmError("rescore writes no times", path=out, remedy=remedy)
    given = given_weights(weights, lm_weight, word_bonus, oov_penalty, column_weight)
    (given or asrlm.Weights()).check_models(len(lm or ()))

    reading: dict[str, Any] = {
        "format": format,
        "manifest": manifest,
        "labels": labels,
        "blank": blank,
        "encoding": encoding,
        "words": words,
        "old_lm": old_lm,
        "first_pass": first_pass,
        "skip_bad": skip_bad,
        "beam": beam,
        "nbest": nbest,
    }
    source = source_of(hyps, ref, missing=missing, **reading)
    read = [*source.files(), weights, *model_files(lm or (), encoding=encoding)]
    check_output(out, inputs=read, suffixes=[".txt", ".trn"])
    if ref is None and show is None and not as_json:
        models = open_models(lm or (), encoding)
        write_best(source, models, given, mbr=mbr, recombine=recombine, out=out)
        return

    hypotheses, references = source.open()
    result = asrlm.rescore(
        hypotheses,
        ref=references,
        lm=open_models(lm or (), encoding),
        weights=given,
        mbr=mbr,
        recombine=recombine,
        missing=missing,
    )
    ranking = None if show is None else result.ranking(show)
    if out is not None:
        write_transcripts(out, result.transcripts)
    if as_json:
        shown = {"hypotheses": ranking} if ranking else {}
        errors = plain(result.evaluation) or {}
        print(to_json({**errors, "weights": result.weights, **shown, "best": result.best}))
        return
    if ranking:
        print(ranking_text(ranking))
    if result.evaluation:
        print(result.evaluation)
