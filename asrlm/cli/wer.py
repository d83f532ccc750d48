from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import asrlm
from asrlm.cli.console import to_json
from asrlm.cli.options import Jobs, Json, Missing, comma_separated
from asrlm.core.options.scoring import LenientScoring


def wer(
    ref: Annotated[
        Path,
        Argument(
            metavar="REF", help="What was said: `id words...` lines, stm, a folder, and more."
        ),
    ],
    hyps: Annotated[
        list[Path],
        Argument(metavar="HYP...", help="What was recognised. Several are compared to the first."),
    ],
    *,
    options: LenientScoring,
    join: Annotated[
        str | None,
        Option(metavar="recording|all", help="Join segments in time order before aligning."),
    ] = None,
    cer: Annotated[bool, Option("--cer", help="Also count character errors.")] = False,
    by: Annotated[
        list[str] | None,
        Option(metavar="GROUP", help="Counts by speaker, utterance, length or frequency."),
    ] = None,
    train: Annotated[
        list[Path] | None, Option(metavar="TEXT", help="Gives the words' frequencies.")
    ] = None,
    speakers: Annotated[
        Path | None, Option(metavar="FILE", help="`id speaker` lines (default: read from the ids).")
    ] = None,
    confusions: Annotated[
        int, Option(min=0, metavar="N", help="Show the N commonest errors of each kind.")
    ] = 0,
    interval: Annotated[bool, Option("--interval", help="Add a 95% interval.")] = False,
    seed: Annotated[int, Option(min=0, metavar="N", help="The seed of the sign-flip test.")] = 0,
    show_alignment: Annotated[
        bool, Option("--show-alignment", help="Show each utterance's alignment.")
    ] = False,
    format: Annotated[
        str | None,
        Option(
            metavar="NAME[,NAME]",
            help="Of both sides, or of REF,HYP (default: recognised). `plain` lines have no ids.",
        ),
    ] = None,
    missing: Missing = "error",
    encoding: Annotated[
        str, Option(metavar="NAME[,NAME]", help="The encoding of both sides, or of REF,HYP.")
    ] = "utf-8",
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Count the word errors of transcripts.

    Example: asrlm wer reference.txt output.txt --show-alignment
    """
    from asrlm.report.scoring import Scoring

    scoring = asrlm.wer(
        ref,
        hyps,
        missing=missing,
        join=join,
        format=format,
        encoding=encoding,
        cer=cer,
        by=comma_separated(by or []),
        train=train or None,
        speakers=speakers,
        confusions=confusions,
        interval=interval,
        seed=seed,
        show_alignment=show_alignment,
        **vars(options),
    )
    assert isinstance(scoring, Scoring)
    print(to_json(scoring.record()) if as_json else scoring)
