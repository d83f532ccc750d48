from pathlib import Path
from typing import Annotated

from typer import Option

from asrlm.cli.options import (
    Encoding,
    Jobs,
    Json,
    Keyed,
    MinCount,
    Texts,
    VocabularyFile,
    VocabularySize,
)
from asrlm.models.neural.settings import NeuralSettings

DEFAULT = NeuralSettings()


def train_neural(
    text: Texts,
    out: Annotated[Path, Option("-o", "--out", metavar="MODEL", help="A .safetensors file.")],
    architecture: Annotated[
        str, Option(metavar="feedforward|rnn|lstm", help="Fixed window, Elman or LSTM.")
    ] = DEFAULT.architecture,
    unit: Annotated[str, Option(metavar="word|char", help="What it predicts.")] = DEFAULT.unit,
    held_out: Annotated[
        Path | None,
        Option(metavar="TEXT", help="Text that tells when to stop (default: the last 5%)."),
    ] = None,
    carry_state: Annotated[
        bool, Option("--carry-state", help="The text is in order: remember earlier sentences.")
    ] = DEFAULT.carry_state,
    size: Annotated[int, Option(metavar="N", help="Units in each layer.")] = DEFAULT.size,
    layers: Annotated[int, Option(metavar="N", help="Hidden layers.")] = DEFAULT.layers,
    window: Annotated[
        int, Option(metavar="N", help="Tokens that a feed-forward network sees.")
    ] = DEFAULT.window,
    epochs: Annotated[int, Option(metavar="N", help="The most passes to make.")] = DEFAULT.epochs,
    dropout: Annotated[
        float | None, Option(metavar="P", help="Default: 0.2 for words, 0 for characters.")
    ] = None,
    learning_rate: Annotated[
        float | None, Option(metavar="R", help="The peak (default: 0.006 for lstm, else 0.003).")
    ] = None,
    samples: Annotated[
        int, Option(metavar="N", help="Train against a sample of N words; 0 for all of them.")
    ] = DEFAULT.samples,
    seed: Annotated[int, Option(metavar="N", help="The random seed.")] = DEFAULT.seed,
    device: Annotated[str, Option(metavar="NAME", help="cpu, or a GPU such as cuda.")] = "cpu",
    vocabulary: VocabularyFile = None,
    vocabulary_size: VocabularySize = None,
    min_count: MinCount = None,
    keyed: Keyed = None,
    encoding: Encoding = "utf-8",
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

    settings = NeuralSettings(
        architecture=architecture,
        unit=unit,
        size=size,
        layers=layers,
        window=window,
        carry_state=carry_state,
        epochs=epochs,
        dropout=dropout,
        learning_rate=learning_rate,
        samples=samples,
        seed=seed,
    )
    data = TrainingData(
        train=text,
        held_out=held_out,
        vocabulary=vocabulary,
        vocabulary_size=vocabulary_size,
        min_count=min_count,
        keyed=keyed,
        encoding=encoding,
    )
    check_output(out, inputs=text_files(*text, vocabulary, held_out), suffixes=[".safetensors"])
    training = loading.train_neural(data, settings, device=device, out=out)
    best = min(training.held_out)
    epoch = training.held_out.index(best) + 1
    if as_json:
        print(to_json({"perplexity": best, "best_epoch": epoch, "perplexities": training.held_out}))
    else:
        print(f"{out}: {training.model}, held-out perplexity {best:,.2f} after epoch {epoch}")
