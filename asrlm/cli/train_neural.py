from pathlib import Path
from typing import Annotated

from typer import Option

from asrlm.cli.options import Jobs, Json, Texts
from asrlm.core.options.text import TrainingOptions
from asrlm.models.neural.settings import NeuralSettings


def train_neural(
    text: Texts,
    out: Annotated[Path, Option("-o", "--out", metavar="MODEL", help="A .safetensors file.")],
    *,
    settings: NeuralSettings,
    device: Annotated[str, Option(metavar="NAME", help="cpu, or a GPU such as cuda.")] = "cpu",
    options: TrainingOptions,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Train a neural model. After a kill, the same command goes on where it was.

    Example: asrlm train-neural text.txt --architecture lstm -o lstm.safetensors
    """
    from asrlm.formats.files import check_output
    from asrlm.formats.files.structured import to_json
    from asrlm.formats.listing import text_files
    from asrlm.models.neural import loading
    from asrlm.models.ngram.training import TrainingData

    check_output(out, inputs=text_files(*text, *options.files()), suffixes=[".safetensors"])
    data = TrainingData(train=text, **vars(options))
    training = loading.train_neural(data, settings, device=device, out=out)
    best = min(training.held_out)
    epoch = training.held_out.index(best) + 1
    if as_json:
        print(to_json({"perplexity": best, "best_epoch": epoch, "perplexities": training.held_out}))
    else:
        print(f"{out}: {training.model}, held-out perplexity {best:,.2f} after epoch {epoch}")
