"""What `stats` prints for a text."""

from dataclasses import dataclass

from asrlm.core.display import Result
from asrlm.models.ngram.sparsity import OrderStatistics, TextStatistics
from asrlm.report.columns import format_rate
from asrlm.report.table import Table

SHOWN_COUNTS = 5


@dataclass(frozen=True, kw_only=True)
class Sparsity(Result, TextStatistics):
    def _parts(self) -> list[str | Table]:
        return _summary_and_tables(self)


def _summary_and_tables(statistics: TextStatistics) -> list[str | Table]:
    summary = (
        f"{statistics.sentences:,} sentences, {statistics.tokens:,} words, "
        f"{statistics.types:,} different words"
    )
    headers = [
        "order",
        "tokens",
        "types",
        "seen\nonce %",
        "under\n5 times %",
        "unseen %,\nexpected",
    ]
    headers += ["unseen %,\nin test", "unseen\nin test"] * (
        statistics.orders[0].test_tokens is not None
    )
    sparsity = Table(headers, list(map(_sparsity_cells, statistics.orders)), text_columns=())
    counts = Table(
        ["order", "count r", "N_r", "r*, raw", "r*, smoothed"],
        [
            [str(n.order), str(c.count), f"{c.ngrams:,}", f"{c.turing:.3f}", f"{c.adjusted:.3f}"]
            for n in statistics.orders
            for c in n.counts_of_counts[:SHOWN_COUNTS]
        ],
        text_columns=(),
    )
    return [summary, sparsity, counts]


def _sparsity_cells(n: OrderStatistics) -> list[str]:
    shares = (n.seen_once, n.seen_under_five, n.unseen_expected)
    cells = [str(n.order), f"{n.tokens:,}", f"{n.types:,}", *map(format_rate, shares)]
    if n.test_unseen is None:
        return cells
    share = n.test_unseen / n.test_tokens if n.test_tokens else None
    return [*cells, format_rate(share), f"{n.test_unseen:,}"]
