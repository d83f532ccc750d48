"""What a decoder of sound files gives."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError


class Stream(NamedTuple):
    rate: int
    seconds: float  # of the whole file; an estimate or 0 if it does not say
    blocks: Iterator[Floats]  # one channel, from the offset to the end


def damaged(path: Path, reason: str) -> AsrlmError:
    return AsrlmError(
        f"damaged, or not sound in a known format ({reason.strip().rstrip('.!')})",
        path=path,
        remedy="Copy it again, or convert it to WAV or FLAC.",
    )
