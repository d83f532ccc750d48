from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from asrlm.cli.options import Jobs, Models
from asrlm.cli.weights import WeightOptions
from asrlm.core.options.hypotheses import SourceOptions


def convert(
    sources: Annotated[
        list[Path],
        Argument(
            metavar="IN", help="A model, or a recogniser's output: a file, a folder, or lattices."
        ),
    ],
    out: Annotated[
        Path,
        Option(
            "-o",
            "--out",
            metavar="OUT",
            help="Its suffix names the format: .arpa or .asrlm for a model; .jsonl for lists; "
            ".slf, .ark (Kaldi text) or .dot for lattices; .ctm for timed words; .mesh for "
            "confusion networks.",
        ),
    ],
    prune: Annotated[
        float | None,
        Option(metavar="B", help="Keep the links of paths within B of the best."),
    ] = None,
    mbr: Annotated[bool, Option("--mbr", help="CTM: choose by minimum Bayes risk.")] = False,
    utterance: Annotated[str | None, Option(metavar="ID", help="Write only this one.")] = None,
    lm: Models = None,
    *,
    weighing: WeightOptions,
    options: SourceOptions,
    jobs: Jobs = None,
) -> None:
    """Convert a model or hypotheses to another format.

    With models or weights, lattices are rescored on the way. Else they keep their own scores.

    Example: asrlm convert model.arpa.gz -o model.asrlm
    """
    from asrlm.api.conversion import convert_file
    from asrlm.api.lattices import Export

    export = Export(lm or (), weighing.read(), prune, mbr, utterance)
    convert_file(sources, out, options, export, also_read=[weighing.weights])
