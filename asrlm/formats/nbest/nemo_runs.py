"""Finds where each utterance's rows end in NeMo's beam file, which does not mark that.

A CTC list is sorted by score. A transducer's is sorted by score / (tokens + 1), so its score can
rise where a later text has fewer tokens. The file has no tokens, so words or letters stand in.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from statistics import fmean

import numpy as np

from asrlm.core.arrays import Flags, Floats

ALIKE = 0.5  # the likeness of two texts that may well be of one utterance
COMPARED_LETTERS = 200


def find_ends(texts: Sequence[str], scores: Floats, lists: int) -> Flags | None:
    """For each row but the last, whether its list ends there. None if nothing gives `lists`."""
    words = np.array([len(text.split()) + 1 for text in texts])
    letters = np.array([len(text) + 2 for text in texts])  # there cannot be more tokens
    rises = [(each[1:] > each[:-1]) for each in (scores, scores / words, scores / letters)]

    def likeness(row: int) -> float:
        first, second = (text[:COMPARED_LETTERS] for text in texts[row : row + 2])
        return SequenceMatcher(None, first, second, autojunk=False).ratio()

    fitting = [ends for ends in rises if ends.sum() == lists - 1]
    if len(texts) % lists == 0:
        even: Flags = np.arange(1, len(texts)) % (len(texts) // lists) == 0
        within = np.flatnonzero(rises[0] & ~even)
        if not len(within):
            return even
        can_be_shorter = scores[within + 1] / words[within + 1] <= scores[within] / letters[within]
        likely = (not (rises[1][r] and rises[2][r]) or likeness(r) >= ALIKE for r in within)
        if can_be_shorter.all() and fmean(likely) > 0.5:
            fitting.append(even)
    if len(fitting) < 2:
        return next(iter(fitting), None)
    # The texts of one utterance are alike, so take the cuts that part the least alike.
    return min(fitting, key=lambda ends: sum(map(likeness, np.flatnonzero(ends))))
