"""What it costs to spell the words that a model only knows as `<unk>`.

    P(unknown word | history) = P(<unk> | history) P(its spelling)

The spelling comes from a Witten-Bell bigram model of UTF-8 bytes, so any word can be spelt. It
learns from the model's vocabulary, never from the text being measured, and ignores letter case.
"""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.sentences.vocabulary import MARKERS, Vocabulary
from asrlm.text.case import fold

BYTES = 256

_spellers: WeakKeyDictionary[Vocabulary, Floats] = WeakKeyDictionary()


def spelling_log_probability(words: Iterable[str], vocabulary: Vocabulary) -> float:
    """ln P of all these words' spellings, each with the space that ends it."""
    if vocabulary not in _spellers:
        _spellers[vocabulary] = _estimate(_count_pairs(vocabulary[len(MARKERS) :]))
    return float((_count_pairs(words) * _spellers[vocabulary]).sum())


def _count_pairs(words: Iterable[str]) -> Integers:
    text = np.frombuffer(fold(" ".join(["", *words, ""])).encode(errors="replace"), np.uint8)
    pairs = text[:-1].astype(np.uint16) * BYTES + text[1:]
    return np.bincount(pairs, minlength=BYTES * BYTES).reshape(BYTES, BYTES)


def _estimate(pairs: Integers) -> Floats:
    """ln P(b | a) = ln (c(ab) + T(a) P(b)) / (c(a) + T(a)), where T(a) bytes were seen after a."""
    alone = (pairs.sum(axis=0) + 1) / (pairs.sum() + BYTES)
    followers = np.maximum(np.count_nonzero(pairs, axis=1, keepdims=True), 1)
    logs: Floats = np.log((pairs + followers * alone) / (pairs.sum(1, keepdims=True) + followers))
    return logs
