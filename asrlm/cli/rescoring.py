"""The commands that apply models and weights to a recogniser's output."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import asrlm
from asrlm.cli.console import print_result, to_json
from asrlm.cli.options import (
    HypothesisFiles,
    Jobs,
    Json,
    Keyed,
    Models,
    TranscriptsOut,
    WeightOptions,
    column_weights,
    output,
)
from asrlm.core.options.hypotheses import Deciding, SourceOptions


def tune(
    hyps: HypothesisFiles,
    ref: Annotated[Path, Option(metavar="REF", help="The references of this dev set.")],
    lm: Models = None,
    column_weight: Annotated[
        list[str] | None,
        Option(metavar="NAME=W", help="Hold a score of the input at a weight: old_lm=0 drops it."),
    ] = None,
    out: Annotated[Path | None, output("WEIGHTS", "The JSON file to write.")] = None,
    *,
    deciding: Deciding,
    options: SourceOptions,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Find the weights that best fit a dev set.

    Example: asrlm tune dev.jsonl --ref dev.txt --lm model.arpa -o weights.json
    """
    from asrlm.api.arguments import models_for
    from asrlm.api.rescoring import rescored, tuned
    from asrlm.formats.files import check_output
    from asrlm.formats.files.structured import plain
    from asrlm.formats.weights import write_weights
    from asrlm.models.loading import model_files
    from asrlm.report.rescoring import weights_text
    from asrlm.search.sources import Source, kinds

    held = column_weights(column_weight)
    source = Source(hyps, ref, options, kinds.Request(deciding=deciding))
    read = [*source.files(), *model_files(lm or (), encoding=options.encoding)]
    check_output(out, inputs=read, suffixes=[".json"])
    result = rescored(*tuned(source, models_for(source, lm or ()), held), deciding)
    if out is not None:
        write_weights(out, result.weights)
    if as_json:
        print(to_json({"weights": result.weights, **plain(result.evaluation)}))
    else:
        print(weights_text(result.weights), f"On this set: {result}", sep="\n")


def rescore(
    hyps: HypothesisFiles,
    lm: Models = None,
    ref: Annotated[
        Path | None, Option(metavar="REF", help="References, to report the WER.")
    ] = None,
    show: Annotated[
        str | None, Option(metavar="ID", help="Show one utterance's hypotheses, term by term.")
    ] = None,
    out: TranscriptsOut = None,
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
    from asrlm.api.rescoring import write_best
    from asrlm.formats.files import check_output, format_suffix
    from asrlm.formats.transcripts.writers import write_output
    from asrlm.models.loading import model_files
    from asrlm.report.rescoring import ranking_text
    from asrlm.search.sources import Source, kinds

    times = out is not None and format_suffix(out) == ".ctm"
    weights, models = weighing.read(), lm or ()
    (weights or asrlm.Weights()).check_models(len(models))
    source = Source(hyps, ref, options, kinds.Request(deciding=deciding))
    read = [*source.files(), weighing.weights, *model_files(models, encoding=options.encoding)]
    check_output(out, inputs=read, suffixes=[".txt", ".trn", ".ctm"])
    if ref is None and show is None and not (as_json or times):
        write_best(source, models, weights, out)
        return

    given = vars(deciding) | vars(options)
    result = asrlm.rescore(hyps, ref=ref, lm=models, weights=weights, times=times, **given)
    ranking = None if show is None else result.ranking(show)
    if out is not None:
        write_output(out, result.transcripts, result.words)
    if as_json:
        print(to_json(result.record() | ({"hypotheses": ranking} if ranking else {})))
        return
    if ranking:
        print(ranking_text(ranking))
    if result.evaluation:
        print(result)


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
    *,
    weighing: WeightOptions,
    deciding: Deciding,
    options: SourceOptions,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Find out why a language model does not help.

    Example: asrlm explain test.jsonl --lm model.arpa --ref test.txt --weights weights.json
    """
    given = {"keyed": keyed, "weights": weighing.read(), **vars(deciding), **vars(options)}
    diagnosis = asrlm.explain(hyps, lm=lm or (), ref=ref, train=train or None, **given)
    print_result(diagnosis, as_json)


def convert(
    sources: Annotated[
        list[Path],
        Argument(
            metavar="IN", help="A model, or a recogniser's output: a file, a folder, or lattices."
        ),
    ],
    out: Annotated[
        Path,
        output(
            "OUT",
            "Its suffix names the format: .arpa or .asrlm for a model; .jsonl for lists; "
            ".slf, .ark (Kaldi text) or .dot for lattices; .ctm for timed words; .mesh for "
            "confusion networks.",
        ),
    ],
    prune: Annotated[
        float | None, Option(metavar="B", help="Keep the links of paths within B of the best.")
    ] = None,
    mbr: Annotated[bool, Option("--mbr", help="CTM: choose by minimum Bayes risk.")] = False,
    utterance: Annotated[str | None, Option(metavar="ID", help="Write only this one.")] = None,
    lm: Models = None,
    *,
    weighing: WeightOptions,
    options: SourceOptions,
    jobs: Jobs = None,
) -> None:
    """Convert a model or hypotheses to another format.

    With models or weights, lattices are rescored on the way. Else they keep their own scores.

    Example: asrlm convert model.arpa.gz -o model.asrlm
    """
    by_hand = weighing.read()  # which refuses weights that are given in both ways
    asrlm.convert(
        sources,
        out,
        lm=lm or (),
        weights=weighing.weights or by_hand,
        prune=prune,
        mbr=mbr,
        utterance=utterance,
        **vars(options),
    )
