"""Searches one utterance, a stretch of frames at a time, and widens the margin if it must."""

import math
from typing import Any, NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.compute.kernels import check_wanted
from asrlm.core.progress import Advance
from asrlm.search.beams import WIDENINGS, margin_of
from asrlm.search.ctc.beam import Beam, Settings, search_on, trace
from asrlm.search.ctc.departures import DEPARTURES
from asrlm.search.fusion.fuser import Fused

DEFAULT_BEAM = 100


class Found(NamedTuple):
    """One utterance's texts, best first: the best path of each, ln P of all its paths, and how
    the best one departs from the greedy path."""

    paths: Integers
    acoustic: Floats
    departures: Integers


def greedy(frames: Floats) -> Found:
    """The likeliest label of each frame. The score is that of this one path."""
    path, score = frames.argmax(axis=1), frames.max(axis=1).sum(dtype=np.float64)
    return Found(path[None], score[None], np.zeros(1, np.int32))


def best_texts(
    frames: Floats, fused: Fused, size: int, count: int, least: int, advance: Advance
) -> Found:
    """The best `count` texts, trying for at least `least`. If the features allow none, the greedy
    one stands. `advance` is told each share of the utterance that is done."""
    shown = 0.0

    def run(margin: float) -> tuple[Any, Any]:
        nonlocal shown
        settings = Settings(size, margin, fused.weights.get(DEPARTURES, 0.0))
        beam = Beam.start(fused.fusion, len(frames))
        while not beam.is_final:
            check_wanted()
            beam = search_on(beam, frames, settings, fused.fusion, fused.server.ask)
            fused.server.check()
            advance(max(0.0, (done := beam.frames / len(frames) if len(frames) else 1) - shown))
            shown = max(shown, done)
        return beam.hypotheses, beam.steps

    for widening in WIDENINGS:
        texts, steps = run(widening * margin_of(size, fused.lm_weight))
        if not 0 < len(texts) < least:
            break
    if not len(texts) and fused.server.ask:  # a grammar's sentences may all sound unlikely
        texts, steps = run(math.inf)
    if not len(texts):
        return greedy(frames)
    best = texts[np.argsort(-(texts["acoustic"] + texts["language"]), kind="stable")[:count]]
    return Found(
        trace(steps, best["step"].copy(), len(frames)), best["acoustic"], best["departures"]
    )
