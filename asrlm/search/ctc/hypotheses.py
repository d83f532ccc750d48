"""The hypotheses of a beam, as records in an array: how they merge, and which are kept."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.compute.kernels import kernel, step_kernel
from asrlm.search.fusion.records import TEXT
from asrlm.search.fusion.walks import mix

HYPOTHESIS = np.dtype(
    [
        ("acoustic", np.float64),  # ln P of all its paths
        ("viterbi", np.float64),  # ln P of the best one, which gives times and departures
        ("label", np.int32),  # in the last frame
        ("step", np.int32),  # the last one of the best path
        ("departures", np.int32),
        ("is_changed", np.bool_),  # whether that path has left the greedy one in this word
        *TEXT,
    ],
    align=True,
)
Hypotheses = NDArray[Any]
HANDICAP = 1e6  # more than any margin
KEY, VALUE = range(2)  # the columns of a hash table
FREE = -1


@step_kernel
def total(hypothesis: Any) -> float:
    score: float = hypothesis["acoustic"] + hypothesis["language"] + hypothesis["ahead"]
    return score


@step_kernel
def sure(hypothesis: Any) -> float:
    """The total without the promise of a hot word, which may be a false start."""
    score: float = total(hypothesis) - hypothesis["promised"]
    return score


@kernel
def merge(beam: Hypotheses) -> int:
    """Sum those with the same text and last label, in place. Returns how many are left.

    What depends on the path is that of the likeliest one.
    """
    if len(beam) < 2:  # as in most frames
        return len(beam)
    table, count = _empty_table(len(beam)), 0
    for hypothesis in beam:
        row = _find(table, mix(hypothesis["text"], np.int64(hypothesis["label"])))
        if table[row, VALUE] == FREE:
            beam[count], table[row, VALUE] = hypothesis, count
            count += 1
            continue
        twin = beam[table[row, VALUE]]
        gap = abs(twin["acoustic"] - hypothesis["acoustic"])
        summed = max(twin["acoustic"], hypothesis["acoustic"]) + math.log1p(math.exp(-gap))
        if hypothesis["viterbi"] > twin["viterbi"]:
            beam[table[row, VALUE]] = hypothesis
        beam[table[row, VALUE]]["acoustic"] = summed
    return count


@kernel
def prune(beam: Hypotheses, size: int, margin: float) -> int:
    """Keep at most `size`, in place, and return how many. Each is within `margin` of the best,
    either with promises or without them."""
    floor, sure_floor, count = -np.inf, -np.inf, 0
    for hypothesis in beam:
        floor = max(floor, total(hypothesis) - margin)
        sure_floor = max(sure_floor, sure(hypothesis) - margin)
    for hypothesis in beam:
        if total(hypothesis) > floor or sure(hypothesis) > sure_floor:
            beam[count] = hypothesis
            count += 1
    if count <= size:
        return count
    merits, kept = _merits(beam[:count], (size + 1) // 2), 0
    cutoff, ties = _cutoff(merits.copy(), size)
    for index in range(count):
        ties -= merits[index] == cutoff
        if merits[index] > cutoff or (merits[index] == cutoff and ties >= 0):
            beam[kept] = beam[index]
            kept += 1
    return kept


@kernel
def _merits(beam: Hypotheses, spared: int) -> Floats:
    """The totals, less a handicap for those that trail one with the same future.

    Such a hypothesis is unlikely to win. Without the handicap, a long recording would fill the beam
    with old doubts, and leave no room for new ones. But the best few are spared, or a list would
    differ only in its last words.
    """
    table, merits = _empty_table(len(beam)), np.empty(len(beam))
    for index, hypothesis in enumerate(beam):
        merits[index] = total(hypothesis)
    safe, _ = _cutoff(merits.copy(), spared)
    for index, hypothesis in enumerate(beam):
        row = _find(table, mix(hypothesis["future"], np.int64(hypothesis["label"])))
        leader = table[row, VALUE]
        if leader != FREE and merits[leader] >= merits[index]:
            merits[index] -= HANDICAP * (merits[index] <= safe)
            continue
        if leader != FREE:
            merits[leader] -= HANDICAP * (merits[leader] <= safe)
        table[row, VALUE] = index
    return merits


@step_kernel
def _cutoff(values: Floats, rank: int) -> tuple[float, int]:
    """The value of this rank from the top, and how many equal to it are within that rank.

    Quickselect, which overwrites the values. `np.partition` would take seconds to compile.
    """
    count = len(values)
    while True:
        pivot, above, equal = values[count // 2], 0, 0
        for index in range(count):
            above += values[index] > pivot
            equal += values[index] == pivot
        if above < rank <= above + equal:
            return pivot, rank - above
        side, left = (1.0 if rank <= above else -1.0), 0
        for index in range(count):
            values[left] = value = values[index]
            left += side * value > side * pivot
        count, rank = left, rank if rank <= above else rank - above - equal


@kernel
def _empty_table(keys: int) -> Integers:
    size = 4
    while size < 3 * keys:
        size *= 2
    return np.full((size, 2), FREE, np.int64)


@step_kernel
def _find(table: Integers, key: int) -> int:
    """The key's row, which is claimed for it if it has none."""
    row = key & (len(table) - 1)
    while table[row, VALUE] != FREE and table[row, KEY] != key:
        row = (row + 1) & (len(table) - 1)
    table[row, KEY] = key
    return row


@kernel
def with_room(records: NDArray[Any], needed: int) -> NDArray[Any]:
    if needed <= len(records):
        return records
    larger = np.empty(2 * needed, records.dtype)
    for index, record in enumerate(records):
        larger[index] = record
    return larger
