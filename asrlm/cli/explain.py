from pathlib import Path
from typing import Annotated

from typer import Option

import asrlm
from asrlm.cli.options import HypothesisFiles, Jobs, Json, Keyed, Models
from asrlm.cli.weights import WeightOptions
from asrlm.core.options.hypotheses import Deciding, SourceOptions


def explain(
    hyps: HypothesisFiles,
    lm: Models = None,
    ref: Annotated[
        Path | None, Option(metavar="REF", help="References, which allow more checks.")
    ] = None,
    train: Annotated[
        list[Path] | None,
        Option(metavar="TEXT", help="The model's training text, to search for the references."),
    ] = None,
    keyed: Keyed = None,
    *,
    weighing: WeightOptions,
    deciding: Deciding,
    options: SourceOptions,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Find out why a language model does not help.

    Example: asrlm explain test.jsonl --lm model.arpa --ref test.txt --weights weights.json
    """
    from asrlm.formats.files.structured import to_json

    given = {"keyed": keyed, "weights": weighing.read(), **vars(deciding), **vars(options)}
    diagnosis = asrlm.explain(hyps, lm=lm or (), ref=ref, train=train or None, **given)
    print(to_json(diagnosis) if as_json else diagnosis)
