"""Token sequences cut to fit a model's window, with every token scored exactly once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Chunk(NamedTuple):
    """The model sees `tokens`, and those from `first` to before `stop` are scored."""

    tokens: tuple[int, ...]
    first: int
    stop: int


def causal_chunks(tokens: Sequence[int], first: int, window: int) -> Iterator[Chunk]:
    """Past the first window, each token is scored after at least half a window of its past."""
    while first < len(tokens):
        start = 0 if first < window else first - window // 2
        stop = min(start + window, len(tokens))
        yield Chunk(tuple(tokens[start:stop]), first - start, stop - start)
        first = stop


def masked_chunks(tokens: Sequence[int], first: int, window: int) -> Iterator[Chunk]:
    """Text that does not fit is scored half a window at a time, with a quarter on either side."""
    step = window if len(tokens) <= window else window // 2
    for scored in range(first, len(tokens), step):
        start = max(min(scored - window // 4, len(tokens) - window), 0)
        stop = min(scored + step, len(tokens))
        yield Chunk(tuple(tokens[start : start + window]), scored - start, stop - start)
