from pathlib import Path
from typing import Annotated

from typer import Option

from asrlm.cli.options import HypothesisFiles, Jobs, Json, Models, named_numbers
from asrlm.core.options.hypotheses import Deciding, SourceOptions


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
    *,
    deciding: Deciding,
    options: SourceOptions,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Find the weights that best fit a dev set.

    Example: asrlm tune dev.jsonl --ref dev.txt --lm model.arpa -o weights.json
    """
    from asrlm.api.rescoring import models_for, rescored, tuned
    from asrlm.formats.files import check_output
    from asrlm.formats.files.structured import plain, to_json
    from asrlm.formats.weights import write_weights
    from asrlm.models.loading import model_files
    from asrlm.report.rescoring import weights_text
    from asrlm.search.sources import Source
    from asrlm.search.sources.kinds import Request

    held = named_numbers(column_weight or [], "--column-weight")
    source = Source(hyps, ref, options, Request(deciding=deciding))
    read = [*source.files(), *model_files(lm or (), encoding=options.encoding)]
    check_output(out, inputs=read, suffixes=[".json"])
    result = rescored(*tuned(source, models_for(source, lm or ()), held), deciding)
    if out is not None:
        write_weights(out, result.weights)
    if as_json:
        print(to_json({"weights": result.weights, **plain(result.evaluation)}))
    else:
        print(weights_text(result.weights), f"On this set: {result.evaluation}", sep="\n")
