from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import asrlm
from asrlm.cli.options import Encoding, Jobs, Json, Keyed
from asrlm.core.errors import AsrlmError


def prune(
    model: Annotated[Path, Argument(metavar="MODEL", help="An ARPA or .asrlm n-gram model.")],
    out: Annotated[
        Path, Option("-o", "--out", metavar="MODEL", help="An .arpa, .arpa.gz or .asrlm file.")
    ],
    threshold: Annotated[
        float | None,
        Option(metavar="T", help="Drop n-grams that lower perplexity by less, relatively: 1e-7."),
    ] = None,
    min_count: Annotated[
        int | None, Option(min=1, metavar="N", help="Drop n-grams that --text has less often.")
    ] = None,
    size: Annotated[
        int | None,
        Option(metavar="N", help="Keep N n-grams in all: by entropy, or with --text by count."),
    ] = None,
    text: Annotated[
        list[Path] | None,
        Option("--text", metavar="TEXT", help="The training text, to prune by count."),
    ] = None,
    keyed: Keyed = False,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Make an n-gram model smaller, by relative entropy or by count.

    Example: asrlm prune model.arpa --size 1000000 -o small.arpa
    """
    from asrlm.formats.files import check_output
    from asrlm.formats.sources import text_blocks
    from asrlm.formats.structured import to_json
    from asrlm.models.ngram import pruning
    from asrlm.models.ngram.model import check_model_name
    from asrlm.report.table import Table

    _check_choice(threshold, min_count, size, has_text=bool(text))
    check_model_name(out)
    check_output(out, inputs=[model, *(text or ())])
    whole = pruning.prunable(asrlm.load_model(model, encoding=encoding), str(model))
    if text:
        worth = pruning.worth_by_count(whole, text_blocks(text, keyed=keyed, encoding=encoding))
    else:
        worth = pruning.worth_by_entropy(whole)
    if size is None:
        pruned = pruning.prune_below(whole, worth, threshold or min_count or 0)
    else:
        pruned = pruning.prune_to_size(whole, worth, size)
    pruned.save(out)

    before, after = whole.ngram_counts, pruned.ngram_counts + [0] * (whole.order - pruned.order)
    if as_json:
        print(to_json({"ngrams_before": before, "ngrams": after}))
        return
    rows = [*zip(range(1, whole.order + 1), before, after, strict=True)]
    cells = [[str(n), f"{a:,}", f"{b:,}"] for n, a, b in [*rows, ("all", sum(before), sum(after))]]
    print(Table(["order", "before", "after"], cells).as_text())


def _check_choice(
    threshold: float | None, min_count: int | None, size: int | None, *, has_text: bool
) -> None:
    if [threshold, min_count, size].count(None) != 2:
        remedy = "Give exactly one of --threshold, --min-count and --size."
        raise AsrlmError("it is not clear how much to prune", remedy=remedy)
    if min_count is not None and not has_text:
        raise AsrlmError("a model holds no counts", remedy="Give its training text with --text.")
    if threshold is not None and has_text:
        remedy = "Leave out --text, or use --min-count or --size."
        raise AsrlmError("--threshold prunes by entropy, and --text by count", remedy=remedy)
    if threshold is not None and not threshold >= 0:
        raise AsrlmError(f"the threshold is {threshold}", remedy="It must be 0 or more.")
