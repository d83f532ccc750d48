from pathlib import Path
from typing import Annotated

from typer import Option

import asrlm
from asrlm.cli.lattice_options import Beam, FirstPass, HypothesisFiles, Nbest, OldLm, SkipBad, Words
from asrlm.cli.options import (
    Encoding,
    HypothesisFormat,
    Jobs,
    Json,
    Missing,
    Models,
    named_numbers,
)
from asrlm.core.errors import AsrlmError


def rescore(
    hyps: HypothesisFiles,
    lm: Models = None,
    weights: Annotated[
        Path | None, Option(metavar="FILE", help="Weights from `asrlm tune`.")
    ] = None,
    lm_weight: Annotated[
        list[float] | None, Option(metavar="W", help="One for each --lm, in order.")
    ] = None,
    word_bonus: Annotated[float | None, Option(metavar="B", help="Added for each word.")] = None,
    oov_penalty: Annotated[
        float | None, Option(metavar="P", help="Added for each unknown word, so usually negative.")
    ] = None,
    column_weight: Annotated[
        list[str] | None,
        Option(metavar="NAME=W", help="The weight of a score in the input, such as old_lm."),
    ] = None,
    mbr: Annotated[bool, Option("--mbr", help="Choose by minimum Bayes risk.")] = False,
    ref: Annotated[
        Path | None, Option(metavar="REF", help="References, to report the WER.")
    ] = None,
    show: Annotated[
        str | None, Option(metavar="ID", help="Show one utterance's hypotheses, term by term.")
    ] = None,
    out: Annotated[
        Path | None, Option("-o", "--out", metavar="OUT", help="The transcripts to write.")
    ] = None,
    format: HypothesisFormat = None,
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
    from asrlm.formats.files import check_output, format_suffix
    from asrlm.formats.structured import plain, to_json
    from asrlm.formats.transcripts import transcript_lines, write_transcripts
    from asrlm.formats.weights import read_weights
    from asrlm.report.rescoring import ranking_text

    check_output(out, inputs=[*hyps, words, old_lm, first_pass, ref, weights, *(lm or ())])
    if out is not None and format_suffix(out) == ".ctm":
        remedy = "Write it from lattices with `asrlm convert`, which takes the same weights."
        raise AsrlmError("rescore writes no times", path=out, remedy=remedy)
    if weights is None:
        chosen = asrlm.Weights(
            lm_weights=tuple(lm_weight or ()),
            word_bonus=word_bonus or 0.0,
            oov_penalty=oov_penalty or 0.0,
            column_weights=named_numbers(column_weight or [], "--column-weight"),
        )
    elif lm_weight or column_weight or word_bonus is not None or oov_penalty is not None:
        raise AsrlmError(
            "weights are given both in a file and by hand", remedy="Give one or the other."
        )
    else:
        chosen = read_weights(weights)
    chosen.check_models(len(lm or ()))

    result = asrlm.rescore(
        asrlm.read_hypotheses(
            hyps,
            format=format,
            encoding=encoding,
            words=words,
            old_lm=old_lm,
            first_pass=first_pass,
            skip_bad=skip_bad,
            beam=beam,
            nbest=nbest,
        ),
        ref=ref and asrlm.read_transcripts(ref, encoding=encoding),
        lm=open_models(lm or (), encoding),
        weights=chosen,
        mbr=mbr,
        missing=missing,
    )
    ranking = None if show is None else result.ranking(show)
    if out is not None:
        write_transcripts(out, result.transcripts)
    if as_json:
        shown = {"hypotheses": ranking} if ranking else {}
        print(
            to_json(
                {
                    **(plain(result.evaluation) or {}),
                    "weights": chosen,
                    **shown,
                    "best": result.best,
                }
            )
        )
        return
    if ranking:
        print(ranking_text(ranking))
    if result.evaluation:
        print(result.evaluation)
    if not (out or ref or ranking):
        print(*transcript_lines(result.transcripts), sep="\n")
