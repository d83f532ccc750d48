from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import asrlm
from asrlm.cli.options import Encoding, Jobs, Json, Missing


def wer(
    ref: Annotated[Path, Argument(metavar="REF", help="What was said: `id words...` lines.")],
    hyp: Annotated[Path, Argument(metavar="HYP", help="What was recognised.")],
    align: Annotated[
        str, Option(metavar="minimum|sclite", help="The fewest errors, or NIST sclite's costs.")
    ] = "minimum",
    show_alignment: Annotated[
        bool, Option("--show-alignment", help="Show each utterance's alignment.")
    ] = False,
    format: Annotated[
        str | None,
        Option(metavar="text|plain", help="Lines with ids, or plain ones in the same order."),
    ] = None,
    missing: Missing = "error",
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Count the word errors of transcripts.

    Example: asrlm wer reference.txt output.txt --show-alignment
    """
    from asrlm.formats.structured import to_json
    from asrlm.metrics.wer import align_transcripts, percent
    from asrlm.report.table import printable
    from asrlm.report.words import alignment_text

    references, hypotheses = (
        asrlm.read_transcripts(p, format=format, encoding=encoding) for p in (ref, hyp)
    )
    aligned = align_transcripts(references, hypotheses, align=align, missing=missing)
    result = aligned.word_errors()
    shown = enumerate(aligned.utterances if show_alignment else ())
    if as_json:
        alignments = {u: [word._asdict() for word in aligned.words(index)] for index, u in shown}
        print(to_json(vars(result) | ({"alignments": alignments} if show_alignment else {})))
        return
    for index, utterance in shown:
        print(printable(utterance), alignment_text(aligned.words(index)), sep="\n")
    print(result)
    print(
        f"SER {percent(result.sentence_error_rate)}: "
        f"{result.sentence_errors:,} of {result.utterances:,} utterances have an error"
    )
