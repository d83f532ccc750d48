"""CTC prefix beam search (Graves and Jaitly, 2014; Hannun et al., 2014).

A path gives each frame a label. Merging repeats and then dropping blanks spells a text, and

    P(text | X) = sum over the paths that spell it of prod_t P(label_t | X)

Paths with the same text so far and the same last label have the same futures, so the search keeps
one hypothesis for all of them, with their summed probability.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.compute.kernels import kernel, step_kernel
from asrlm.search.ctc.departures import change_word, write_in
from asrlm.search.ctc.hypotheses import HYPOTHESIS, Hypotheses, merge, mix, prune, total, with_room
from asrlm.search.fusion.spelling_tree import ROOT, SPACE, Alphabet
from asrlm.search.fusion.walks import Ask, Fusion, add_end, add_letter, add_word, look_ahead

STEP = np.dtype([("label", np.int32), ("before", np.int32)])
NO_LABEL = -1


@kernel
def beam_search(
    frames: Floats, alphabet: Alphabet, fusion: Fusion, ask: Ask, size: int, margin: float
) -> tuple[Hypotheses, NDArray[Any]]:
    """The texts that survive, and the steps of their paths.

    After each frame, at most `size` hypotheses are left, all within `margin` of the best. Nothing
    is dropped until the beam first overflows, so a beam that never does is exact.
    """
    beam, candidates = np.zeros(1, HYPOTHESIS), np.zeros(1, HYPOTHESIS)
    beam[0]["label"], beam[0]["state"] = NO_LABEL, fusion.words.start
    beam[0]["letters"] = fusion.letters.start
    steps = np.zeros(len(frames), STEP)
    alive, taken, reach = 1, 0, np.inf
    for frame in frames:
        if alive * len(frame) > size:
            reach = margin
        candidates, count = _extend(beam[:alive], frame, alphabet, fusion, ask, reach, candidates)
        alive = prune(candidates[: merge(candidates[:count])], size, reach)
        beam, candidates, steps = candidates, beam, with_room(steps, taken + alive)
        for hypothesis in beam[:alive]:
            steps[taken]["label"], steps[taken]["before"] = hypothesis["label"], hypothesis["step"]
            hypothesis["step"], taken = taken, taken + 1
    for hypothesis in beam[:alive]:
        _end_word(hypothesis, fusion, ask)
        add_end(hypothesis, fusion, ask)
        hypothesis["label"], hypothesis["ahead"] = NO_LABEL, 0.0
    return beam[: prune(beam[: merge(beam[:alive])], size, np.inf)], steps


@kernel
def _extend(
    beam: Hypotheses,
    frame: Floats,
    alphabet: Alphabet,
    fusion: Fusion,
    ask: Ask,
    margin: float,
    candidates: Hypotheses,
) -> tuple[Hypotheses, int]:
    """Follow each hypothesis with each label, the likeliest first so that the floor rises early."""
    leader, floor, count, likeliest = -np.inf, -np.inf, 0, int(np.argmax(frame))
    for hypothesis in beam:
        leader = max(leader, total(hypothesis))
    for turn in range(len(frame)):
        label = likeliest if turn == 0 else turn - (turn <= likeliest)
        if leader + frame[label] <= floor:
            continue
        candidates = with_room(candidates, count + len(beam))
        is_silent = alphabet.offsets[label] == alphabet.offsets[label + 1]
        ends_in_letter = not is_silent and alphabet.keys[alphabet.offsets[label + 1] - 1] != SPACE
        for hypothesis in beam:
            if total(hypothesis) + frame[label] <= floor:
                continue
            candidates[count] = hypothesis
            candidate = candidates[count]
            candidate["acoustic"] += frame[label]
            candidate["viterbi"] += frame[label]
            is_spelled = label != candidate["label"] and not is_silent
            # A new letter may start a word, so `write_in` marks its word once it is spelled.
            if label != likeliest and not (is_spelled and ends_in_letter):
                change_word(candidate, fusion.departure_weight)
            if is_spelled:
                _spell(candidate, label, alphabet, fusion, ask)
                if label != likeliest:
                    write_in(candidate, fusion.departure_weight)
            candidate["label"] = label
            floor = max(floor, total(candidate) - margin)
            count += total(candidate) > floor
    return candidates, count


@step_kernel
def _spell(hypothesis: Any, label: int, alphabet: Alphabet, fusion: Fusion, ask: Ask) -> None:
    for row in range(alphabet.offsets[label], alphabet.offsets[label + 1]):
        if alphabet.keys[row] == SPACE:
            _end_word(hypothesis, fusion, ask)
        else:
            hypothesis["text"] = mix(hypothesis["text"], alphabet.letters[row])
            add_letter(hypothesis, alphabet.keys[row], fusion)
    hypothesis["ahead"] = look_ahead(hypothesis, fusion, ask)


@step_kernel
def _end_word(hypothesis: Any, fusion: Fusion, ask: Ask) -> None:
    if hypothesis["node"] != ROOT:
        add_word(hypothesis, fusion, ask)
        hypothesis["text"], hypothesis["is_changed"] = mix(hypothesis["text"], SPACE), False


@kernel
def trace(steps: NDArray[Any], last_steps: Integers, frames: int) -> Integers:
    """The path that ends in each of these steps, one to a row."""
    paths = np.empty((len(last_steps), frames), np.int32)
    for row, step in enumerate(last_steps):
        for frame in range(frames - 1, -1, -1):
            paths[row, frame], step = steps[step]["label"], steps[step]["before"]
    return paths
