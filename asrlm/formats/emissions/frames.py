"""An utterance's array of logits, probabilities or their logs, as log probabilities."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError, quote
from asrlm.core.notes import note

PADDINGS = (0, -100)  # what torch and transformers fill a batch up with


@contextmanager
def reading(path: Path | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # NumPy, zipfile and zlib each have several of their own
        reason = "it is not plain numbers" if "pickle" in str(error) else str(error)
        cause = f"empty, damaged or not a NumPy array ({reason})"
        remedy = "Save arrays of floats with numpy.save or numpy.savez."
        raise AsrlmError(cause, path=path, remedy=remedy) from error


def log_probabilities(utterance: str, read: Callable[[], Any], path: Path | None) -> Floats:
    """Log-softmax, which leaves log probabilities as they are."""

    def refuse(cause: str, remedy: str) -> AsrlmError:
        return AsrlmError(f"utterance {quote(utterance)} {cause}", path=path, remedy=remedy)

    with reading(path):
        scores: Floats = np.asarray(read())
    if scores.ndim == 3 and len(scores) == 1:  # a batch of one
        scores = scores[0]
    if scores.ndim != 2 or not scores.shape[1] or scores.dtype.kind not in "fiu":
        cause = f"is an array of {scores.dtype} with shape {scores.shape}"
        raise refuse(cause, "Save each utterance alone, as floats shaped (frames, labels).")
    with np.errstate(divide="ignore", over="ignore"):
        scores = _without_padding(scores.astype(np.float32, order="C"))
        if scores.size and scores.min() >= 0 and np.allclose(scores.sum(axis=1), 1, atol=0.01):
            scores = np.log(scores)
        peaks = scores.max(axis=1, keepdims=True)
        if not np.isfinite(peaks).all():
            cause = f"has NaN or no finite best score in frame {np.isfinite(peaks).argmin()}"
            raise refuse(cause, "Run the network again, in float32.")
        scores -= peaks
    scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
    return scores


def _without_padding(scores: Floats) -> Floats:
    """In padding all labels are equally likely, so a language model would make words up there."""
    if not len(scores) or scores[-1, 0] not in PADDINGS or (scores[-1] != scores[-1, 0]).any():
        return scores
    note(f"the last frames of an array hold only {scores[-1, 0]:g}, and are dropped as padding")
    heard = np.flatnonzero((scores != scores[-1, 0]).any(axis=1))
    return scores[: heard.max(initial=-1) + 1]
