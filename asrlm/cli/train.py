from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import asrlm
from asrlm.cli.options import (
    Encoding,
    HeldOut,
    Jobs,
    Json,
    Keyed,
    MinCount,
    VocabularyFile,
    VocabularySize,
)

SMOOTHING_HELP = (
    "mle, additive, good-turing, katz, jelinek-mercer, witten-bell, absolute, kneser-ney or "
    "modified-kneser-ney. Parameters follow a colon: additive:k=0.01."
)


def train(
    text: Annotated[
        list[Path], Argument(metavar="TEXT...", help="One sentence a line; - is standard input.")
    ],
    out: Annotated[
        Path, Option("-o", "--out", metavar="MODEL", help="An .arpa, .arpa.gz or .asrlm file.")
    ],
    smoothing: Annotated[str, Option(metavar="NAME", help=SMOOTHING_HELP)] = "modified-kneser-ney",
    order: Annotated[int, Option(metavar="N", help="The length of the longest n-grams.")] = 3,
    vocabulary: VocabularyFile = None,
    vocabulary_size: VocabularySize = None,
    min_count: MinCount = None,
    held_out: HeldOut = None,
    keyed: Keyed = False,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Train an n-gram model.

    Example: asrlm train text.txt --smoothing katz --order 3 -o model.arpa
    """
    from asrlm.formats.files import check_output
    from asrlm.formats.structured import to_json
    from asrlm.models.ngram.model import check_model_name

    check_model_name(out)
    check_output(out, inputs=[*text, vocabulary, held_out])
    model = asrlm.train_ngram(
        text,
        smoothing=smoothing,
        order=order,
        vocabulary=vocabulary,
        vocabulary_size=vocabulary_size,
        min_count=min_count,
        held_out=held_out,
        keyed=keyed,
        encoding=encoding,
    )
    model.save(out)
    if as_json:
        print(to_json({"smoothing": smoothing, "order": order, "ngrams": model.ngram_counts}))
    else:
        sizes = (f"{count:,} {n}-grams" for n, count in enumerate(model.ngram_counts, 1))
        print(f"{out}: {', '.join(sizes)}")
