"""The commands that look into a model or a text."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import asrlm
from asrlm.cli.console import print_result, to_json
from asrlm.cli.options import Encoding, Jobs, Json, Keyed, Model, Order, Seed, SentenceEnd, Text
from asrlm.core.options.hypotheses import SourceOptions


def stats(
    source: Annotated[
        Path, Argument(metavar="TEXT|HYPS", help="Text (- is standard input), lattices or lists.")
    ],
    order: Order = 3,
    sentence_end: SentenceEnd = True,
    test: Annotated[
        Path | None, Option(metavar="TEXT", help="Count this text's unseen n-grams.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE.svg", help="Plot the counts of counts and their fit.")
    ] = None,
    keyed: Keyed = None,
    test_keyed: Annotated[
        bool | None, Option("--test-keyed/--no-test-keyed", help="The same for the test text.")
    ] = None,
    ref: Annotated[
        Path | None, Option(metavar="REF", help="References, for the oracle WER of HYPS.")
    ] = None,
    *,
    options: SourceOptions,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Show how sparse a text's n-grams are, or how much choice lattices or lists leave.

    Text that looks like hypotheses needs --format text.

    Example: asrlm stats train.txt --test test.txt --plot counts.svg
    """
    result = asrlm.stats(
        source,
        order=order,
        test=test,
        plot=plot,
        sentence_end=sentence_end,
        keyed=keyed,
        test_keyed=test_keyed,
        ref=ref,
        **vars(options),
    )
    print_result(result, as_json)


def perplexity(
    text: Text,
    lm: Model,
    per_word: Annotated[
        bool, Option("--per-word", help="Show each word's probability and the order that matched.")
    ] = False,
    sentence_end: SentenceEnd = True,
    check: Annotated[
        bool, Option("--check", help="First check that the model sums to 1, even if it is a file.")
    ] = False,
    keyed: Keyed = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Measure how well a model predicts a text.

    Example: asrlm perplexity reference.txt --lm model.arpa
    """
    from asrlm.formats.sources import open_text
    from asrlm.metrics.perplexity import measure_perplexity, word_scores
    from asrlm.report.words import word_scores_text

    if not per_word:
        result = asrlm.perplexity(
            text, lm, sentence_end=sentence_end, check=check, keyed=keyed, encoding=encoding
        )
        print_result(result, as_json)
        return
    sentences = open_text(text, keyed=keyed, encoding=encoding)
    model = asrlm.load_model(lm, encoding=encoding)
    result = measure_perplexity(model, sentences, sentence_end=sentence_end, check=check)
    by_sentence = word_scores(model, sentences, sentence_end=sentence_end)
    if as_json:
        print(to_json({**vars(result), "per_word": list(by_sentence)}))
        return
    for scores in by_sentence:
        print(word_scores_text(scores), end="\n\n")
    print(result)


def predict(
    lm: Model,
    prefix: Annotated[
        list[str] | None, Argument(metavar="[WORDS]...", help="The start of a sentence.")
    ] = None,
    top: Annotated[int, Option(metavar="N", help="How many next words to show.")] = 10,
    samples: Annotated[int, Option(metavar="N", help="Finish the sentence N times.")] = 0,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    as_json: Json = False,
) -> None:
    """Show how surprising each word is, and which are likely to come next.

    Example: asrlm predict "i would like" --lm model.arpa --samples 3
    """
    text = " ".join(prefix or ())
    result = asrlm.predict(text, lm, top=top, samples=samples, seed=seed, encoding=encoding)
    print_result(result, as_json)
