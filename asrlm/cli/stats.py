from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from asrlm.cli.options import Encoding, Jobs, Json, Keyed


def stats(
    source: Annotated[
        Path, Argument(metavar="TEXT", help="One sentence a line; - is standard input.")
    ],
    order: Annotated[int, Option(metavar="N", help="The length of the longest n-grams.")] = 3,
    test: Annotated[
        Path | None, Option(metavar="TEXT", help="Count this text's unseen n-grams.")
    ] = None,
    keyed: Keyed = False,
    test_keyed: Annotated[
        bool, Option("--test-keyed", help="Each line of the test text starts with an id.")
    ] = False,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Show how sparse a text's n-grams are.

    Example: asrlm stats train.txt --test test.txt --plot counts.svg
    """
    from asrlm.formats.sources import open_text
    from asrlm.formats.structured import to_json
    from asrlm.models.ngram.sparsity import text_statistics
    from asrlm.models.ngram.training import TrainingData
    from asrlm.report.sparsity import text_statistics_text

    tested = open_text(test, keyed=test_keyed, encoding=encoding) if test else None
    data = TrainingData(train=source, keyed=keyed, encoding=encoding)
    result = text_statistics(data, order, tested)
    print(to_json(result) if as_json else text_statistics_text(result))
