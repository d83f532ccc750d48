from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from asrlm.cli.options import Encoding, HypothesisFormat, Jobs


def convert(
    source: Annotated[Path, Argument(metavar="IN", help="A model, or a recogniser's output.")],
    out: Annotated[
        Path,
        Option(
            "-o",
            "--out",
            metavar="OUT",
            help="Its suffix names the format: .arpa, .asrlm or .jsonl.",
        ),
    ],
    format: HypothesisFormat = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
) -> None:
    """Convert a model or hypotheses to another format.

    Example: asrlm convert model.arpa.gz -o model.asrlm
    """
    from asrlm.api.conversion import convert_file
    from asrlm.formats.options import ReadOptions

    convert_file(source, out, ReadOptions(format=format, encoding=encoding))
