"""Tiny emissions, and what enumerating all their paths gives."""

from collections import defaultdict
from itertools import groupby, product

import numpy as np
from scipy.special import log_softmax

import asrlm

LETTERS = ["_", " ", "r", "e", "d", "f", "o", "x", "w", "l"]
UNBOUNDED = 1_000_000


def frames(*columns, labels=LETTERS):
    """A string gives a certain frame for each letter, and a dict one frame of probabilities."""
    rows = [row for c in columns for row in ([c] if isinstance(c, dict) else [{x: 1} for x in c])]
    with np.errstate(divide="ignore"):
        return np.log([[row.get(label, 0) for label in labels] for row in rows])


def random_frames(seed, length, labels, spread=2.0):
    return log_softmax(np.random.default_rng(seed).normal(0, spread, (length, labels)), axis=1)


def spell(path, spellings):
    return " ".join("".join(spellings[label] for label, _ in groupby(path)).split())


def paths_by_text(scores, spellings):
    """Text -> each of its paths, with its ln P. The blank's spelling is empty."""
    found = defaultdict(dict)
    for path in product(range(len(spellings)), repeat=len(scores)):
        found[spell(path, spellings)][path] = scores[np.arange(len(scores)), path].sum()
    return found


def summed_scores(scores, spellings):
    found = paths_by_text(scores, spellings)
    return {text: np.logaddexp.reduce(list(paths.values())) for text, paths in found.items()}


def all_texts(scores, labels, **options):
    """Text -> acoustic score, best first, from a search that prunes nothing."""
    lists = asrlm.decode(scores, labels=labels, nbest=UNBOUNDED, **options).lists
    assert len(set(lists.texts)) == len(lists.texts)
    return dict(zip(lists.texts, lists.columns["acoustic"], strict=True))


def best(scores, labels=LETTERS, **options):
    return asrlm.decode(scores, labels=labels, **options).best["1"]


def weights(weight, **others):
    return asrlm.Weights(lm_weights=(weight,), **others)


class Plain:
    """A model with its tables hidden, so that only the plain interface is left."""

    def __init__(self, model):
        for name in ("vocabulary", "score", "start", "advance", "finish", "distribution"):
            setattr(self, name, getattr(model, name))
