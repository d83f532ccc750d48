"""How long work reports its progress. The library is silent until a display is installed."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Advance = Callable[[float], None]
Display = Callable[[str, float | None], AbstractContextManager[Advance]]

_displays: list[Display] = [lambda description, total: nullcontext(lambda amount: None)]


def progress(description: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """`with progress("Counting", total) as advance:`, then `advance(amount)` as work is done."""
    return _displays[-1](description, total)


@contextmanager
def showing_progress(display: Display) -> Iterator[None]:
    _displays.append(display)
    try:
        yield
    finally:
        _displays.pop()
