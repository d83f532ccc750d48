"""A random sample of a text that is too large for memory, in one pass.

Each line draws a key, and the sample is the lines with the smallest keys, in the order of their
keys. So any start of the sample is a random sample too, even if the text is sorted.
"""

from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path

import numpy as np

from asrlm.core.errors import AsrlmError
from asrlm.formats.files import read_blocks

Drawn = tuple[int, int, str]  # a line's key, its number of words, and the line
SLACK = 1.25  # the pool is cut back when it has this many times the words needed


def sample_parts(path: Path, *, parts: int, words: int, seed: int) -> Iterator[list[str]]:
    """Parts that share no line. Each ends with the line that brings it to `words` words."""
    pool: list[Drawn] = []
    random = np.random.PCG64(seed)  # its raw stream is the same in every version of NumPy
    highest, held = np.iinfo(np.uint64).max, 0
    for block in read_blocks(path):
        lines = block.text.split("\n")[:-1]
        keys = random.random_raw(len(lines))
        for at in np.flatnonzero(keys <= highest).tolist():
            if length := len(lines[at].split()):
                pool.append((int(keys[at]), length, lines[at]))
                held += length
        # More lines can only make each part end at a lower key, so higher keys are not needed.
        if held > SLACK * parts * words and len(ends := _ends(pool, words)) > parts:
            del pool[ends[parts] :]
            highest, held = pool[-1][0], sum(length for _, length, _ in pool)

    ends = _ends(pool, words)
    if len(ends) <= parts:
        cause = f"the text is too short for {parts} samples of {words:,} words"
        raise AsrlmError(cause, path=path, remedy="Give a longer one.")
    for part in range(parts):
        yield [line for _, _, line in pool[ends[part] : ends[part + 1]]]


def _ends(pool: list[Drawn], words: int) -> list[int]:
    """Sort the pool. Returns 0, then where each full part ends."""
    pool.sort(key=itemgetter(0))
    ends, count = [0], 0
    for end, (_, length, _) in enumerate(pool, 1):
        count += length
        if count >= words:
            ends.append(end)
            count = 0
    return ends
