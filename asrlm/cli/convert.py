from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from asrlm.cli.lattice_options import Beam, OldLm, SkipBad, Words
from asrlm.cli.options import Encoding, HypothesisFormat, Jobs, Manifest, Models
from asrlm.cli.weights import (
    ColumnWeights,
    LmWeights,
    OovPenalty,
    WeightsFile,
    WordBonus,
    given_weights,
)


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
    nbest: Annotated[
        int | None, Option(metavar="N", help="Lattices: the paths for each list (default: 100).")
    ] = None,
    prune: Annotated[
        float | None,
        Option(metavar="B", help="Lattices: keep the links of paths within B of the best."),
    ] = None,
    mbr: Annotated[bool, Option("--mbr", help="CTM: choose by minimum Bayes risk.")] = False,
    utterance: Annotated[str | None, Option(metavar="ID", help="Write only this one.")] = None,
    lm: Models = None,
    weights: WeightsFile = None,
    lm_weight: LmWeights = None,
    word_bonus: WordBonus = None,
    oov_penalty: OovPenalty = None,
    column_weight: ColumnWeights = None,
    format: HypothesisFormat = None,
    manifest: Manifest = None,
    words: Words = None,
    old_lm: OldLm = None,
    skip_bad: SkipBad = False,
    beam: Beam = None,
    frame_shift: Annotated[
        float | None,
        Option(metavar="SECONDS", help="For Kaldi's times: 0.01, or 0.03 for chain models."),
    ] = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
) -> None:
    """Convert a model or hypotheses to another format.

    With models or weights, lattices are rescored on the way. Else they keep their own scores.

    Example: asrlm convert model.arpa.gz -o model.asrlm
    """
    from asrlm.api.conversion import convert_file
    from asrlm.api.lattices import Export
    from asrlm.formats.options import ReadOptions

    options = ReadOptions(
        format=format,
        encoding=encoding,
        manifest=manifest,
        words=words,
        old_lm=old_lm,
        skip_bad=skip_bad,
        beam=beam,
        nbest=nbest,
        frame_shift=frame_shift,
    )
    chosen = given_weights(weights, lm_weight, word_bonus, oov_penalty, column_weight)
    export = Export(lm or (), chosen, prune, mbr, utterance)
    convert_file(sources, out, options, export, also_read=[weights])
