from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from asrlm.cli.options import Encoding, Json


def prepare(
    raw: Annotated[list[Path], Argument(metavar="RAW...", help="Files of ordinary prose.")],
    out: Annotated[Path, Option("-o", "--out", metavar="TEXT", help="The text to write.")],
    case: Annotated[str, Option(metavar="lower|upper|keep", help="The letter case.")] = "lower",
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Turn prose into one sentence a line, with no punctuation.

    Example: asrlm prepare book.txt -o text.txt --case upper
    """
    from asrlm.formats.files import check_output, write_lines
    from asrlm.formats.prose import read_prose
    from asrlm.formats.structured import to_json

    check_output(out, inputs=raw)
    sentences = write_lines(
        out, (s for path in raw for s in read_prose(path, case=case, encoding=encoding))
    )
    print(to_json({"sentences": sentences}) if as_json else f"{sentences:,} sentences in {out}")
