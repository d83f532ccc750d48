"""CTC prefix beam search (Graves and Jaitly, 2014; Hannun et al., 2014).

A path gives each frame a label. Merging repeats and then dropping blanks spells a text, and

    P(text | X) = sum over the paths that spell it of prod_t P(label_t | X)

Paths with the same text so far and the same last label have the same futures, so the search keeps
one hypothesis for all of them, with their summed probability.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.compute.kernels import inner_kernel, kernel
from asrlm.search.ctc.departures import change_word, write_in
from asrlm.search.ctc.hypotheses import HYPOTHESIS, Hypotheses, merge, prune, sure, total, with_room
from asrlm.search.fusion.records import Ask, Fusion, Places
from asrlm.search.fusion.spelling_tree import SPACE
from asrlm.search.fusion.walks import finish, spell

STEP = np.dtype([("label", np.int32), ("before", np.int32)])
NO_LABEL = NO_ROOM = -1
EFFORT = 1 << 22  # hypotheses times labels: compiled code then returns, to show progress or stop


class Settings(NamedTuple):
    size: int
    margin: float
    departure_weight: float


class Beam(NamedTuple):
    """All that the search needs to go on."""

    hypotheses: Hypotheses
    places: Places  # each hypothesis has a run of these, one for each walk
    steps: NDArray[Any]  # of the best path of every hypothesis so far
    taken: int  # of those steps
    frames: int  # that are done
    has_overflowed: bool
    is_final: bool  # the hypotheses are whole texts

    @staticmethod
    def start(fusion: Fusion, frames: int) -> "Beam":
        empty = np.zeros(1, HYPOTHESIS)
        empty["label"] = NO_LABEL
        return Beam(empty, fusion.start(), np.empty(frames, STEP), 0, 0, False, False)


@kernel
def search_on(state: Beam, frames: Floats, settings: Settings, fusion: Fusion, ask: Ask) -> Beam:
    """After each frame, at most `size` hypotheses are left, all within `margin` of the best.
    Nothing is dropped until the beam first overflows, so a beam that never does is exact."""
    beam, places, steps, taken, done, has_overflowed, _ = state
    candidates, new_places = np.empty_like(beam), np.empty_like(places)
    alive, effort = len(beam), 0
    while done < len(frames):
        if effort > EFFORT:
            return Beam(beam[:alive], places, steps, taken, done, has_overflowed, False)
        frame = frames[done]
        effort, done = effort + alive * len(frame), done + 1
        has_overflowed |= alive * len(frame) > settings.size
        margin = settings.margin if has_overflowed else np.inf
        while True:
            count = _extend(
                beam[:alive], places, frame, margin, settings, fusion, ask, candidates, new_places
            )
            if count != NO_ROOM:
                break
            candidates = np.empty(2 * len(candidates) + alive, beam.dtype)
            new_places = np.empty(len(candidates) * len(fusion.walks), places.dtype)
        alive = prune(candidates[: merge(candidates[:count])], settings.size, margin)
        beam, candidates, places, new_places = candidates, beam, new_places, places
        steps = with_room(steps, taken + alive)
        for hypothesis in beam[:alive]:
            steps[taken]["label"], steps[taken]["before"] = hypothesis["label"], hypothesis["step"]
            hypothesis["step"], taken = taken, taken + 1
    for hypothesis in beam[:alive]:
        finish(hypothesis, places, fusion, ask)
        hypothesis["label"] = NO_LABEL
    alive = prune(beam[: merge(beam[:alive])], settings.size, np.inf)
    return Beam(beam[:alive], places, steps, taken, done, has_overflowed, True)


@inner_kernel
def _extend(
    beam: Hypotheses,
    places: Places,
    frame: Floats,
    margin: float,
    settings: Settings,
    fusion: Fusion,
    ask: Ask,
    candidates: Hypotheses,
    new_places: Places,
) -> int:
    """Follow each hypothesis with each label, the likeliest first so that the floor rises early.
    Returns how many candidates that makes, or NO_ROOM."""
    leader, floor, count, likeliest = -np.inf, -np.inf, 0, 0
    alphabet, walks, sure_floor = fusion.alphabet, len(fusion.walks), -np.inf
    for hypothesis in beam:
        leader = max(leader, total(hypothesis))
    for label in range(len(frame)):
        if frame[label] > frame[likeliest]:
            likeliest = label
    for turn in range(len(frame)):
        label = likeliest if turn == 0 else turn - (turn <= likeliest)
        at_most = frame[label] + fusion.gains[label]
        if leader + at_most <= floor and leader + frame[label] <= sure_floor:
            continue
        if count + len(beam) > len(candidates):
            return NO_ROOM
        is_silent = alphabet.offsets[label] == alphabet.offsets[label + 1]
        ends_in_letter = not is_silent and alphabet.keys[alphabet.offsets[label + 1] - 1] != SPACE
        for hypothesis in beam:
            if (
                total(hypothesis) + at_most <= floor
                and sure(hypothesis) + frame[label] <= sure_floor
            ):
                continue
            candidates[count] = hypothesis
            candidate = candidates[count]
            candidate["places"] = count * walks
            for walk in range(walks):
                new_places[count * walks + walk] = places[hypothesis["places"] + walk]
            candidate["acoustic"] += frame[label]
            candidate["viterbi"] += frame[label]
            is_spelled = label != candidate["label"] and not is_silent
            # A new letter may start a word, so `write_in` marks its word once it is spelled.
            if label != likeliest and not (is_spelled and ends_in_letter):
                change_word(candidate, settings.departure_weight)
            if is_spelled:
                if spell(candidate, new_places, label, fusion, ask):
                    candidate["is_changed"] = False
                if label != likeliest:
                    write_in(candidate, settings.departure_weight)
            candidate["label"] = label
            floor = max(floor, total(candidate) - margin)
            sure_floor = max(sure_floor, sure(candidate) - margin)
            count += total(candidate) > floor or sure(candidate) > sure_floor
    return count


@kernel
def trace(steps: NDArray[Any], last_steps: Integers, frames: int) -> Integers:
    """The path that ends in each of these steps, one to a row."""
    paths = np.empty((len(last_steps), frames), np.int32)
    for row, step in enumerate(last_steps):
        for frame in range(frames - 1, -1, -1):
            paths[row, frame], step = steps[step]["label"], steps[step]["before"]
    return paths
