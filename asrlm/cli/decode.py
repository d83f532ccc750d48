from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import asrlm
from asrlm.cli.console import tell
from asrlm.cli.options import Encoding, Jobs, Json, Labels, Missing, Models
from asrlm.cli.weights import LmWeights, OovPenalty, WeightsFile, WordBonus, given_weights
from asrlm.core.errors import AsrlmError, list_some


def decode(
    inputs: Annotated[
        list[Path],
        Argument(
            metavar="AUDIO...|EMISSIONS",
            help="Sound files, folders, a wav.scp or a JSON Lines manifest; or emissions: .npz, "
            ".npy or a folder of them.",
        ),
    ],
    acoustic_model: Annotated[
        str | None,
        Option(
            metavar="hf:NAME",
            help="A CTC model or Whisper (default: hf:facebook/wav2vec2-base-960h).",
        ),
    ] = None,
    save_emissions: Annotated[
        Path | None,
        Option(metavar="FOLDER|NPZ", help="Keep the network's output, to decode again."),
    ] = None,
    labels: Labels = None,
    blank: Annotated[
        str | None,
        Option(metavar="LABEL|COLUMN", help="The CTC blank (default: <pad>, <blank> or the like)."),
    ] = None,
    frame_shift: Annotated[
        float | None,
        Option(metavar="S", help="Seconds in a frame of emissions (default: 0.02)."),
    ] = None,
    lm: Models = None,
    weights: WeightsFile = None,
    lm_weight: LmWeights = None,
    word_bonus: WordBonus = None,
    oov_penalty: OovPenalty = None,
    column_weight: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=W",
            help="With --lm, spelling=W makes oddly spelled unknown words cost more, and cache=W "
            "favours the words heard in the same recording. departures=W makes it cheaper to "
            "mend several letters of one word.",
        ),
    ] = None,
    dev: Annotated[
        Path | None, Option(metavar="AUDIO|EMISSIONS", help="Tune the weights on this set.")
    ] = None,
    dev_ref: Annotated[Path | None, Option(metavar="REF", help="The references of --dev.")] = None,
    ref: Annotated[
        Path | None,
        Option(metavar="REF", help="References: print the WER in place of the transcripts."),
    ] = None,
    beam: Annotated[
        int | None,
        Option(metavar="N", help="Hypotheses kept at each step (default: 100; Whisper: 5)."),
    ] = None,
    greedy: Annotated[
        bool, Option("--greedy", help="Take the likeliest label of each frame, with no search.")
    ] = False,
    nbest: Annotated[
        int | None, Option(metavar="N", help="Write N-best lists as JSON Lines, for `rescore`.")
    ] = None,
    ctm: Annotated[
        Path | None, Option(metavar="FILE", help="Write word times and confidences here.")
    ] = None,
    keep_punctuation: Annotated[
        bool, Option("--keep-punctuation", help="Leave Whisper's punctuation in.")
    ] = False,
    out: Annotated[
        Path | None,
        Option("-o", "--out", metavar="OUT", help="Transcripts to write; or *.jsonl, or *.ctm."),
    ] = None,
    missing: Missing = "error",
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Turn sound or a CTC network's emissions into words, with a language model in the search.

    With no dev set to tune on, try --lm-weight 0.4 --column-weight spelling=0.4.

    Example: asrlm decode test/ --lm model.arpa --dev dev/ --dev-ref dev.txt
    """
    from asrlm.formats.files import check_output, format_suffix
    from asrlm.formats.files.structured import plain, to_json
    from asrlm.formats.lattices.timed_words import write_ctm
    from asrlm.formats.listing import text_files
    from asrlm.formats.nbest import jsonl
    from asrlm.formats.transcripts import transcript_lines, write_transcripts
    from asrlm.models.loading import model_files
    from asrlm.report.rescoring import weights_text
    from asrlm.search.inputs import files_read

    read = [
        weights,
        *files_read(inputs, labels, encoding),
        *files_read(dev, labels, encoding),
        *text_files(ref, dev_ref),
        *model_files(lm or (), encoding=encoding),
    ]
    suffixes = [".txt", ".trn", ".ctm", ".jsonl"] if nbest is None else [".jsonl"]
    check_output(out, inputs=read, suffixes=suffixes, outputs=[ctm, save_emissions])
    check_output(ctm, inputs=read, suffixes=[".ctm"], outputs=[save_emissions])
    if greedy and (lm or nbest or dev or word_bonus or weights or column_weight):
        cause = "greedy decoding has one hypothesis, and no use for a model or weights"
        raise AsrlmError(cause, remedy="Drop --greedy.")
    suffix = format_suffix(out) if out else ""

    result = asrlm.decode(
        inputs,
        acoustic_model=acoustic_model,
        labels=labels,
        blank=blank,
        frame_shift=frame_shift,
        lm=lm or (),
        weights=given_weights(weights, lm_weight, word_bonus, oov_penalty, column_weight),
        dev=dev,
        dev_ref=dev_ref,
        ref=ref,
        beam=1 if greedy else beam,
        nbest=1 if nbest is None else nbest,
        times=ctm is not None or suffix == ".ctm",
        keep_punctuation=keep_punctuation,
        save_emissions=save_emissions,
        missing=missing,
        encoding=encoding,
    )

    timed = sorted((result.words or {}).items())  # as sclite needs them
    if ctm is not None:
        write_ctm(ctm, timed)
    if out is not None and suffix == ".ctm":
        write_ctm(out, timed)
    elif out is not None and (nbest or suffix == ".jsonl"):
        jsonl.write(out, result.lists)
    elif out is not None:
        write_transcripts(out, result.transcripts)

    if dev is not None:
        tell(f"note: tuned to {weights_text(result.weights)}")
    if as_json:
        lists = {"nbest": list(jsonl.records(result.lists))} if nbest and not out else {}
        facts = {"weights": result.weights, "failures": result.failures, "best": result.best}
        print(to_json({**(plain(result.evaluation) or {}), **facts, **lists}))
    elif nbest and not out:
        print(*jsonl.lines(result.lists), sep="\n")
        if result.evaluation:
            tell(str(result.evaluation))
    else:
        # References that were only found must not cost the user the transcripts.
        if not (out or ref):
            print(*transcript_lines(result.transcripts, None), sep="\n")
        if result.evaluation:
            print(result.evaluation)
    if result.failures:
        counted = "; their words count as deleted" if result.evaluation else ""
        raise AsrlmError(
            f"could not read {list_some(result.failures)}{counted}",
            remedy=f"The notes above say why. The other {len(result.best):,} are decoded.",
        )
