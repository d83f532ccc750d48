from typing import Annotated

from typer import Argument, Option

import asrlm
from asrlm.cli.options import Encoding, Json, Model


def predict(
    lm: Model,
    prefix: Annotated[
        list[str] | None, Argument(metavar="[WORDS]...", help="The start of a sentence.")
    ] = None,
    top: Annotated[int, Option(metavar="N", help="How many next words to show.")] = 10,
    samples: Annotated[int, Option(metavar="N", help="Finish the sentence N times.")] = 0,
    seed: Annotated[int, Option(metavar="N", help="The seed of the samples.")] = 0,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Show how surprising each word is, and which are likely to come next.

    Example: asrlm predict "i would like" --lm model.arpa --samples 3
    """
    from asrlm.formats.files.structured import to_json

    text = " ".join(prefix or ())
    result = asrlm.predict(text, lm, top=top, samples=samples, seed=seed, encoding=encoding)
    print(to_json(result) if as_json else result)
