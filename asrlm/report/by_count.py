"""The rows' bits and errors by the count of each word's n-gram, as tables."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from asrlm.report.comparison import Comparison
from asrlm.report.rows import Row

BY_COUNT = "Why the models differ"


@dataclass(frozen=True)
class CountTable:
    """Rows whose tokens are split by the same counts, so that their figures compare."""

    counted_in: str
    rows: Sequence[Row]

    @property
    def shares(self) -> list[float]:
        classes = self.rows[0].by_count
        return [each.tokens / sum(other.tokens for other in classes) for each in classes]

    def is_lowest(self, row: Row, place: int) -> bool:
        """In bits as they are shown, among several rows of one vocabulary."""
        bits = {r.name: round(r.by_count[place].bits, 2) for r in self.rows if r.shares_vocabulary}
        known = [value for value in bits.values() if not math.isnan(value)]
        return len(set(known)) > 1 and bits.get(row.name) == min(known)


def count_tables(comparison: Comparison) -> list[CountTable]:
    """That of dev's choice comes first."""
    groups: dict[str, list[Row]] = {comparison.choice.counted_in or "": []}
    for row in comparison.rows:
        groups.setdefault(row.counted_in or "", []).append(row)
    return [CountTable(name, rows) for name, rows in groups.items() if name]


def format_bits(bits: float) -> str:
    return "-" if math.isnan(bits) else f"{bits:.2f}"
