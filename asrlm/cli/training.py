"""The commands that prepare text, and train a model on it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import asrlm
from asrlm.cli.console import to_json
from asrlm.cli.options import Jobs, Json, Texts, output
from asrlm.core.errors import AsrlmError
from asrlm.core.options.ngrams import NgramOptions, UnitOptions
from asrlm.core.options.text import PreparingOptions, TrainingOptions
from asrlm.models.neural.settings import NeuralSettings

NGRAM_OPTIONS = (
    *("order", "sentence_end", "prune", "unit", "tokenizer"),
    *("held_out", "memory", "temp", "scheduler"),
)
BAUM_WELCH_OPTIONS = ("iterations", "seed")


def train(
    context: Context,
    text: Texts,
    out: Annotated[Path, output("MODEL", "An .arpa, .arpa.gz, .asrlm or .hmm file.")],
    *,
    options: NgramOptions,
    units: UnitOptions,
    hmm: Annotated[
        str | None,
        Option(metavar="STATES", help="Train an HMM: a number of states, or tagged for word/TAG."),
    ] = None,
    iterations: Annotated[int, Option(metavar="N", help="Rounds of Baum-Welch.")] = 50,
    seed: Annotated[int, Option(min=0, metavar="N", help="The seed of Baum-Welch's start.")] = 0,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Train an n-gram model, or a hidden Markov model.

    Example: asrlm train text.txt --smoothing katz --order 3 -o model.arpa
    """
    from asrlm.core.sentences.vocabulary import MARKERS
    from asrlm.formats.files import check_output
    from asrlm.formats.listing import text_files
    from asrlm.formats.models.tokenizers import file_of
    from asrlm.models.ngram.model import check_model_name

    training = TrainingOptions.within(options)
    suffixes = [".arpa", ".asrlm"] if hmm is None else [".hmm"]
    read = [*text_files(*text, *training.files()), *map(file_of, units.files())]
    check_output(out, inputs=read, suffixes=suffixes)
    _refuse_unused(context, hmm)
    if options.prune and any(path.name.isdigit() and not path.exists() for path in text):
        raise AsrlmError("--prune takes one value", remedy="Part its counts by commas: 0,0,1.")
    if hmm is not None:
        method = options.smoothing if _is_given(context, "smoothing") else None
        tagger = asrlm.train_hmm(
            text, hmm, smoothing=method, iterations=iterations, seed=seed, **vars(training)
        )
        tagger.save(out)
        states, words = len(tagger.hmm.tags) - 1, len(tagger.vocabulary) - len(MARKERS)
        size = {"states": states, "vocabulary_size": words}
        print(to_json(size) if as_json else f"{out}: {states:,} states, {words:,} words")
        return
    check_model_name(out)
    model = asrlm.train_ngram(text, **vars(options), **vars(units))
    model.save(out)
    if as_json:
        counts = model.ngram_counts
        print(to_json({"smoothing": options.smoothing, "order": model.order, "ngrams": counts}))
    else:
        sizes = (f"{count:,} {n}-grams" for n, count in enumerate(model.ngram_counts, 1))
        print(f"{out}: {', '.join(sizes)}")


def _refuse_unused(context: Context, hmm: str | None) -> None:
    unused = NGRAM_OPTIONS * (hmm is not None) + BAUM_WELCH_OPTIONS * (hmm in (None, "tagged"))
    for name in unused:
        if _is_given(context, name):
            kind = "an n-gram model" if hmm is None else f"--hmm {hmm}"
            flag = "no-sentence-end" if name == "sentence_end" else name.replace("_", "-")
            raise AsrlmError(f"--{flag} does not apply to {kind}", remedy="Leave it out.")


def _is_given(context: Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name == "COMMANDLINE"


def train_neural(
    text: Texts,
    out: Annotated[Path, output("MODEL", "A .safetensors file.")],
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
    from asrlm.api.networks import train_network

    training = train_network(text, out, options, settings, device)
    best = min(training.held_out)
    epoch = training.held_out.index(best) + 1
    if as_json:
        print(to_json({"perplexity": best, "best_epoch": epoch, "perplexities": training.held_out}))
    else:
        print(f"{out}: {training.model}, held-out perplexity {best:,.2f} after epoch {epoch}")


def prepare(
    raw: Annotated[list[Path], Argument(metavar="RAW...", help="Prose, subtitles or transcripts.")],
    out: Annotated[Path, output("TEXT", "The text to write.")],
    *,
    options: PreparingOptions,
    as_json: Json = False,
) -> None:
    """Turn prose into one sentence a line, with no punctuation.

    Example: asrlm prepare book.txt -o text.txt --case upper
    """
    from asrlm.api.preparation import prepared
    from asrlm.formats.files import write_lines

    sentences = write_lines(out, prepared(raw, out, options))
    print(to_json({"sentences": sentences}) if as_json else f"{sentences:,} sentences in {out}")
