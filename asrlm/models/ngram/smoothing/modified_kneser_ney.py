"""Modified Kneser-Ney (Chen and Goodman, 1998): Kneser-Ney with three discounts, for the counts
1, 2, and 3 or more. It gives the same model as KenLM's lmplz.

    D_r = r - (r + 1) Y N_{r+1} / N_r          Y = N_1 / (N_1 + 2 N_2)
"""

from dataclasses import dataclass

import numpy as np

from asrlm.core.notes import note
from asrlm.models.ngram.smoothing.absolute import estimate_discount, subtract
from asrlm.models.ngram.smoothing.base import (
    CountsOfCounts,
    Estimate,
    Estimator,
    Histories,
    LowerOrders,
    Statistics,
    name_orders,
    require,
)

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)


@dataclass(frozen=True)
class ModifiedKneserNey:
    lower_orders = LowerOrders.CONTINUATION_COUNTS

    d1: float | None = None  # each fixed for all orders, in place of its estimates
    d2: float | None = None
    d3: float | None = None

    def __post_init__(self) -> None:
        for r, discount in enumerate((self.d1, self.d2, self.d3), 1):
            require(discount is None or 0 < discount <= r, f"d{r} must be in (0, {r}].")

    def fit(self, statistics: Statistics) -> Estimator:
        fixed, discounts, sparse = (self.d1, self.d2, self.d3), {}, []
        for order in range(1, statistics.order + 1):
            estimated = estimate_discounts(statistics.counts_of_counts(order))
            pairs = zip(fixed, estimated or FALLBACK_DISCOUNTS, strict=True)
            discounts[order] = np.array([0.0, *(given or found for given, found in pairs)])
            if estimated is None and not all(fixed):
                sparse.append(order)
        if sparse:
            note(
                f"modified Kneser-Ney: no valid discounts at {name_orders(sparse)}, as with "
                "little or repeated text; the fallback discounts are 0.5, 1, 1.5"
            )

        def estimate(histories: Histories) -> Estimate:
            classes = np.minimum(histories.counts, 3).astype(int)
            return subtract(histories, discounts[histories.order][classes])

        return estimate


def estimate_discounts(table: CountsOfCounts) -> tuple[float, ...] | None:
    """D_1, D_2 and D_3+, or None if the counts give none that are positive."""
    y = estimate_discount(table)
    if y is None or not table.of(3):
        return None
    discounts = tuple(r - (r + 1) * y * table.of(r + 1) / table.of(r) for r in (1, 2, 3))
    return discounts if min(discounts) > 0 else None
