from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from asrlm.cli.options import Encoding, Json


def prepare(
    raw: Annotated[list[Path], Argument(metavar="RAW...", help="Files of ordinary prose.")],
    out: Annotated[Path, Option("-o", "--out", metavar="TEXT", help="The text to write.")],
    case: Annotated[str, Option(metavar="lower|upper|keep", help="The letter case.")] = "lower",
    by_line: Annotated[
        bool, Option("--by-line", help="A line break ends a sentence too, as in transcripts.")
    ] = False,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Turn prose into one sentence a line, with no punctuation.

    Example: asrlm prepare book.txt -o text.txt --case upper
    """
    from asrlm.formats.files import check_output, write_lines
    from asrlm.formats.files.structured import to_json
    from asrlm.formats.text.prose import read_prose

    check_output(out, inputs=raw, suffixes=[".txt"])
    files = (read_prose(path, case=case, by_line=by_line, encoding=encoding) for path in raw)
    sentences = write_lines(out, chain.from_iterable(files))
    print(to_json({"sentences": sentences}) if as_json else f"{sentences:,} sentences in {out}")
