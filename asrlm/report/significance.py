"""What the sentences under a table say of its p-values."""

from asrlm.metrics.significance import FEWEST_UNITS

TOO_FEW = (
    f"With fewer than {FEWEST_UNITS} speakers or utterances, p cannot reach 0.05, "
    "so a change has no interval."
)


def corrected_for(comparisons: int) -> str:
    """The end of a sentence; nothing for a single comparison."""
    return f" corrected for {comparisons:,} comparisons by Holm's method" * (comparisons > 1)
