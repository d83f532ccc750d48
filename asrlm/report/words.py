"""Word by word: alignments, and each word's probability."""

import math
from collections.abc import Iterable

from rich.cells import cell_len

from asrlm.core.display import printable
from asrlm.metrics.perplexity import WordScore
from asrlm.metrics.wer import AlignedWord
from asrlm.report.table import Table, pad

LINE_WIDTH = 95
LABELS = ("REF: ", "HYP: ", "     ")


def alignment_text(words: Iterable[AlignedWord]) -> str:
    """Reference above hypothesis, with S, D or I under each error."""
    stretches: list[list[list[str]]] = [[]]
    used = 0
    for operation, reference, hypothesis in words:
        mark = "" if operation == "match" else operation[0].upper()
        sides = [printable(word or "") for word in (reference, hypothesis)]
        width = max(map(cell_len, sides))
        if used + width > LINE_WIDTH and used:
            stretches.append([])
            used = 0
        stretches[-1].append(
            [*(pad(side or "*" * width, width) for side in sides), pad(mark, width)]
        )
        used += width + 1
    return "\n".join(
        (label + " ".join(column[line] for column in stretch)).rstrip()
        for stretch in stretches
        for line, label in enumerate(LABELS)
    )


def word_scores_text(scores: Iterable[WordScore]) -> str:
    rows = [
        [
            score.word,
            f"{math.exp(score.log_probability):.4g}",
            f"{score.log_probability:.4f}",
            str(score.order or ""),
            "OOV" * score.oov,
        ]
        for score in scores
    ]
    return Table(["word", "P", "ln P", "order", ""], rows).as_text()
