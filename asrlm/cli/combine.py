from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import asrlm
from asrlm.cli.console import to_json
from asrlm.cli.options import (
    DevReferences,
    Jobs,
    Json,
    Models,
    References,
    TranscriptsOut,
    WeightOptions,
)
from asrlm.core.options.hypotheses import CommonOptions, SystemOptions


def combine(
    hyps: Annotated[
        list[Path],
        Argument(metavar="HYP...", help="Each system's transcripts: a file, or a folder of them."),
    ],
    lm: Models = None,
    dev: Annotated[
        list[Path] | None,
        Option(metavar="HYP", help="Tune on these. Give one for each system, in the same order."),
    ] = None,
    dev_ref: DevReferences = None,
    ref: References = None,
    out: TranscriptsOut = None,
    save_weights: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the tuned weights, for --weights.")
    ] = None,
    *,
    weighing: WeightOptions,
    reading: SystemOptions,
    options: CommonOptions,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Make one transcript of several recognisers', by votes and language models.

    Example: asrlm combine a.txt b.txt c.txt --normalise whisper -o combined.txt
    """
    from asrlm.formats.files import check_output, format_suffix
    from asrlm.formats.listing import text_files
    from asrlm.formats.transcripts.writers import transcript_lines, write_output
    from asrlm.formats.weights import write_weights
    from asrlm.models.loading import model_files

    read = [
        *text_files(*hyps, *(dev or ()), ref, dev_ref),
        *weighing.files(),
        *options.files(),
        *model_files(lm or (), encoding=options.encoding),
    ]
    check_output(out, inputs=read, suffixes=[".txt", ".trn", ".ctm"])
    check_output(save_weights, inputs=read, suffixes=[".json"], outputs=[out])

    result = asrlm.combine(
        hyps,
        lm=lm or (),
        weights=weighing.read(),
        dev=dev or (),
        dev_ref=dev_ref,
        ref=ref,
        times=out is not None and format_suffix(out) == ".ctm",
        **vars(reading) | vars(options),
    )

    if out is not None:
        write_output(out, result.transcripts, result.words)
    if save_weights is not None:
        write_weights(save_weights, result.weights)
    if as_json:
        print(to_json({**result.record(), "failures": {}}))
    elif result.evaluation:
        print(result)
    elif out is None:
        print(*transcript_lines(result.transcripts, None), sep="\n")
