"""How a text's likeliest path departs from the greedy one.

CTC takes frames as independent, so it charges a second wrong letter in a word as much as the first.
But a network that mishears a word tends to get several of its letters wrong. The score column

    departures = letters written in - words changed

corrects for that. A word is changed if any of its frames, the space that ends it included, has a
label other than the likeliest. A letter is written in if it starts in such a frame. A space that is
written in counts as no letter, and changes the word after it too. A subword piece counts as one
letter, of the word that it starts or continues.
"""

from typing import Any

from asrlm.core.compute.kernels import step_kernel

DEPARTURES = "departures"


@step_kernel
def change_word(hypothesis: Any, weight: float) -> None:
    if not hypothesis["is_changed"]:
        hypothesis["is_changed"] = True
        _count(hypothesis, -1, weight)


@step_kernel
def write_in(hypothesis: Any, weight: float) -> None:
    """For a label that has just been spelled, and so may have started a new word."""
    change_word(hypothesis, weight)
    if hypothesis["in_word"]:
        _count(hypothesis, 1, weight)


@step_kernel
def _count(hypothesis: Any, amount: int, weight: float) -> None:
    hypothesis["departures"] += amount
    hypothesis["language"] += weight * amount
