from pathlib import Path
from typing import Annotated

from typer import Option

import asrlm
from asrlm.cli.options import HypothesisFiles, Jobs, Json, Models
from asrlm.cli.weights import WeightOptions
from asrlm.core.errors import AsrlmError
from asrlm.core.options.hypotheses import Deciding, SourceOptions


def rescore(
    hyps: HypothesisFiles,
    lm: Models = None,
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
    *,
    weighing: WeightOptions,
    deciding: Deciding,
    options: SourceOptions,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Choose each utterance's best hypothesis, with language models.

    With none of -o, --ref and --show, the transcripts are printed.

    Example: asrlm rescore test.jsonl --lm model.arpa --weights weights.json --ref test.txt
    """
    from asrlm.api.streaming import write_best
    from asrlm.formats.files import check_output, format_suffix
    from asrlm.formats.files.structured import plain, to_json
    from asrlm.formats.transcripts import write_transcripts
    from asrlm.models.loading import model_files
    from asrlm.report.rescoring import ranking_text
    from asrlm.search.sources import Source
    from asrlm.search.sources.kinds import Request

    if out is not None and format_suffix(out) == ".ctm":
        remedy = "Write it from lattices with `asrlm convert`, which takes the same weights."
        raise AsrlmError("rescore writes no times", path=out, remedy=remedy)
    weights, models = weighing.read(), lm or ()
    (weights or asrlm.Weights()).check_models(len(models))
    source = Source(hyps, ref, options, Request(deciding=deciding))
    read = [*source.files(), weighing.weights, *model_files(models, encoding=options.encoding)]
    check_output(out, inputs=read, suffixes=[".txt", ".trn"])
    if ref is None and show is None and not as_json:
        write_best(source, models, weights, out)
        return

    given = vars(deciding) | vars(options)
    result = asrlm.rescore(hyps, ref=ref, lm=models, weights=weights, **given)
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
