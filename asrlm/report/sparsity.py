"""What `stats` prints for a text."""

from dataclasses import dataclass

from asrlm.core.display import Result
from asrlm.models.ngram.sparsity import OrderStatistics, TextStatistics
from asrlm.report.table import Table, format_rate

SHOWN_COUNTS = 5
HEADERS = ("order", "tokens", "types", "seen\nonce %", "under\n5 times %", "unseen %,\nexpected")
TEST_HEADERS = ("unseen %,\nin test", "unseen\nin test")


@dataclass(frozen=True, kw_only=True)
class Sparsity(Result, TextStatistics):
    def _parts(self) -> list[str | Table]:
        summary = (
            f"{self.sentences:,} sentences, {self.tokens:,} words, {self.types:,} different words"
        )
        headers = HEADERS + TEST_HEADERS * (self.orders[0].test_tokens is not None)
        counts = [
            [str(n.order), str(c.count), f"{c.ngrams:,}", f"{c.turing:.3f}", f"{c.adjusted:.3f}"]
            for n in self.orders
            for c in n.counts_of_counts[:SHOWN_COUNTS]
        ]
        return [
            summary,
            Table(headers, list(map(_sparsity_cells, self.orders)), text_columns=()),
            Table(["order", "count r", "N_r", "r*, raw", "r*, smoothed"], counts, text_columns=()),
        ]


def _sparsity_cells(n: OrderStatistics) -> list[str]:
    shares = (n.seen_once, n.seen_under_five, n.unseen_expected)
    cells = [str(n.order), f"{n.tokens:,}", f"{n.types:,}", *map(format_rate, shares)]
    if n.test_unseen is None:
        return cells
    share = n.test_unseen / n.test_tokens if n.test_tokens else None
    return [*cells, format_rate(share), f"{n.test_unseen:,}"]
