from pathlib import Path
from typing import Annotated

from typer import Argument

import asrlm
from asrlm.cli.console import print_result
from asrlm.cli.options import Jobs, Json
from asrlm.core.options.measures import Measures, SideOptions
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
    sides: SideOptions,
    measures: Measures,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Count the word errors of transcripts.

    Example: asrlm wer reference.txt output.txt --show-alignment
    """
    print_result(asrlm.wer(ref, hyps, **vars(options) | vars(sides) | vars(measures)), as_json)
