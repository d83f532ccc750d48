"""Finds where each utterance's rows end in NeMo's beam file, which does not mark that.

A CTC list is sorted by score. A transducer's is sorted by score / (tokens + 1), so its score can
rise where a later text has fewer tokens. The file has no tokens, so words or letters stand in.
The texts check what the scores suggest, since those of one utterance are alike.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats

ALIKE = 0.5
ODD_SHARE = 0.05  # a large set has some repeated sentences, and some lists of unlike texts
LONG = 25  # letters. Shorter texts can be alike, or unlike, by chance


def find_ends(texts: Sequence[str], scores: Floats, lists: int) -> Flags | None:
    """For each row but the last, whether its list ends there. None if nothing gives `lists`."""
    fewest = np.array([len(text.split()) + 1 for text in texts])  # bounds on tokens + 1
    most = np.array([len(text) + 2 for text in texts])
    rises, by_word, by_letter = (s[1:] > s[:-1] for s in (scores, scores / fewest, scores / most))
    likeness = _likeness(texts)
    is_alike, is_long = likeness >= ALIKE, np.maximum(most[1:], most[:-1]) >= LONG
    twins, strangers = is_long & is_alike, is_long & ~is_alike

    def misplaced(ends: Flags) -> int:
        return int(min((ends & twins).sum(), (~ends & strangers).sum()))

    candidates = (rises, by_word, by_letter, strangers | (rises & ~is_alike))
    fitting = [ends for ends in candidates if ends.sum() == lists - 1 and not misplaced(ends)]
    even: Flags = np.arange(1, len(texts)) * lists % len(texts) == 0
    if len(texts) % lists == 0 and misplaced(even) <= ODD_SHARE * lists:
        within = rises & ~even
        if not within.any():
            return even
        is_possible = scores[1:] / fewest[1:] <= scores[:-1] / most[:-1]
        is_likely = is_alike | ~(by_word & by_letter)
        if is_possible[within].all() and 2 * is_likely[within].sum() > within.sum():
            fitting.append(even)
    return min(fitting, key=lambda ends: likeness[ends].sum(), default=None)


def _likeness(texts: Sequence[str]) -> Floats:
    """Of each text and the next: Dice's coefficient of their letter trigrams, from 0 to 1."""
    padded = (f"  {text} " for text in texts)
    trigrams = ({text[n : n + 3] for n in range(len(text) - 2)} for text in padded)
    return np.array([2 * len(a & b) / (len(a) + len(b)) for a, b in pairwise(trigrams)])
