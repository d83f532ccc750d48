from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import asrlm
from asrlm.cli.console import tell, to_json
from asrlm.cli.options import DevReferences, Jobs, Json, Models, References, WeightOptions, output
from asrlm.core.errors import AsrlmError, list_some
from asrlm.core.options.hypotheses import BeamSearch, Deciding, NetworkOptions


def decode(
    inputs: Annotated[
        list[Path],
        Argument(
            metavar="AUDIO...|EMISSIONS",
            help="Sound files, folders, a wav.scp or a JSON Lines manifest; or emissions: .npz, "
            ".npy or a folder of them.",
        ),
    ],
    lm: Models = None,
    dev: Annotated[
        Path | None, Option(metavar="AUDIO|EMISSIONS", help="Tune the weights on this set.")
    ] = None,
    dev_ref: DevReferences = None,
    ref: References = None,
    greedy: Annotated[
        bool, Option("--greedy", help="Take the likeliest label of each frame, with no search.")
    ] = False,
    ctm: Annotated[
        Path | None, Option(metavar="FILE", help="Write word times and confidences here.")
    ] = None,
    out: Annotated[
        Path | None, output("OUT", "Transcripts to write; or *.jsonl, or *.ctm.")
    ] = None,
    save_emissions: Annotated[
        Path | None,
        Option(metavar="FOLDER|NPZ", help="Keep the network's output, to decode again."),
    ] = None,
    *,
    search: BeamSearch,
    weighing: WeightOptions,
    deciding: Deciding,
    options: NetworkOptions,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Turn sound or a CTC network's emissions into words, with a language model in the search.

    With no dev set to tune on, try --lm-weight 0.4 --column-weight spelling=0.4 for wav2vec 2.0,
    and 0.15 for both with Whisper or Parakeet.

    Example: asrlm decode test/ --lm model.arpa --dev dev/ --dev-ref dev.txt
    """
    from asrlm.api.decoding import sources_to_decode
    from asrlm.formats.files import check_output, format_suffix
    from asrlm.formats.nbest import jsonl
    from asrlm.formats.transcripts.writers import transcript_lines, write_output
    from asrlm.models.loading import model_files
    from asrlm.search.sources.kinds import Request

    weights, nbest = weighing.read(), search.nbest
    is_weighed = weights not in (None, asrlm.Weights())
    if greedy and (lm or dev or is_weighed or search.given() or deciding.given()):
        cause = "greedy decoding has one hypothesis, and no use for a beam, a model or weights"
        raise AsrlmError(cause, remedy="Drop --greedy.")
    read = [weighing.weights, *model_files(lm or (), encoding=options.encoding)]
    for source in sources_to_decode(inputs, ref, dev, dev_ref, options, Request()):
        read += source.files() if source else []
    suffixes = [".txt", ".trn", ".ctm", ".jsonl"] if nbest is None else [".jsonl"]
    check_output(out, inputs=read, suffixes=suffixes, outputs=[ctm, save_emissions])
    check_output(ctm, inputs=read, suffixes=[".ctm"], outputs=[save_emissions])
    suffix = format_suffix(out) if out else ""

    result = asrlm.decode(
        inputs,
        lm=lm or (),
        weights=weights,
        dev=dev,
        dev_ref=dev_ref,
        ref=ref,
        times=ctm is not None or suffix == ".ctm",
        save_emissions=save_emissions,
        **vars(BeamSearch(beam=1) if greedy else search) | vars(deciding) | vars(options),
    )

    if ctm is not None:
        write_output(ctm, result.transcripts, result.words)
    if out is not None and (nbest or suffix == ".jsonl"):
        jsonl.write(out, result.lists)
    elif out is not None:
        write_output(out, result.transcripts, result.words if suffix == ".ctm" else None)
    if as_json:
        lists = {"nbest": list(jsonl.records(result.lists))} if nbest and not out else {}
        print(to_json({**result.record(), **lists}))
    elif nbest and not out:
        print(*jsonl.lines(result.lists), sep="\n")
        if result.evaluation:
            tell(str(result.evaluation))
    else:
        # References that were only found must not cost the user the transcripts.
        if not (out or ref):
            print(*transcript_lines(result.transcripts, None), sep="\n")
        if result.evaluation:
            print(result)
    if result.failures:
        counted = "; their words count as deleted" if result.evaluation else ""
        raise AsrlmError(
            f"could not read {list_some(result.failures)}{counted}",
            remedy=f"The notes above say why. The other {len(result.best):,} are decoded.",
        )
