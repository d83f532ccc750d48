from typing import Annotated

from typer import Option

import asrlm
from asrlm.cli.options import Encoding, Jobs, Json, Keyed, Model, Text


def perplexity(
    text: Text,
    lm: Model,
    per_word: Annotated[
        bool, Option("--per-word", help="Show each word's probability and the order that matched.")
    ] = False,
    keyed: Keyed = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Measure how well a model predicts a text.

    Example: asrlm perplexity reference.txt --lm model.arpa
    """
    from asrlm.formats.files.structured import to_json
    from asrlm.formats.sources import open_text
    from asrlm.metrics.perplexity import measure_perplexity, word_scores
    from asrlm.report.words import word_scores_text

    if not per_word:
        result = asrlm.perplexity(text, lm, keyed=keyed, encoding=encoding)
        print(to_json(result) if as_json else result)
        return
    sentences = open_text(text, keyed=keyed, encoding=encoding)
    model = asrlm.load_model(lm, encoding=encoding)
    result = measure_perplexity(model, sentences)
    if as_json:
        print(to_json({**vars(result), "per_word": list(word_scores(model, sentences))}))
        return
    for scores in word_scores(model, sentences):
        print(word_scores_text(scores), end="\n\n")
    print(result)
