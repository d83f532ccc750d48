"""Results on standard output. Notes and progress on standard error: bars on a terminal, plain
lines in a log."""

import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from typing import TYPE_CHECKING

from asrlm.core.display import Result, printable
from asrlm.core.notes import logger
from asrlm.core.progress import Advance, showing_progress

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 0.5  # shorter work shows nothing
SECONDS_BETWEEN_LINES = 5.0


@contextmanager
def printing() -> Iterator[None]:
    """Redirected results are UTF-8, as every file is. A terminal keeps its own encoding."""
    stream = sys.stdout
    if not isinstance(stream, TextIOWrapper):
        yield
        return
    stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    try:
        yield
    finally:
        try:
            stream.flush()
        except OSError:  # Python would try again at exit, and print a traceback
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            raise


@contextmanager
def reporting() -> Iterator[None]:
    handler = _NoteHandler()
    logger.addHandler(handler)
    try:
        with showing_progress(_Bars().task if sys.stderr.isatty() else _Lines().task):
            yield
    finally:
        logger.removeHandler(handler)


def to_json(value: object) -> str:
    from asrlm.formats.files import structured  # and NumPy, which `--help` does without

    return structured.to_json(value)


def print_result(result: Result, as_json: bool) -> None:
    print(to_json(result.record()) if as_json else result)


def tell(message: str) -> None:

    with suppress(OSError):  # the terminal may have closed
        print(printable(message), file=sys.stderr, flush=True)


class _NoteHandler(logging.Handler):
    """Says each note once."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            tell(f"note: {message}")


class _Lines:
    """At most one line every few seconds, from whichever task moves."""

    def __init__(self) -> None:
        self._due = time.monotonic() + 4 * QUIET_SECONDS

    @contextmanager
    def task(self, description: str, total: float | None) -> Iterator[Advance]:
        due, done = time.monotonic() + QUIET_SECONDS, 0.0

        def advance(amount: float) -> None:
            nonlocal done
            done += amount
            if time.monotonic() >= max(due, self._due):
                self._due = time.monotonic() + SECONDS_BETWEEN_LINES
                tell(f"{description}: {done:,.0f}" + (f" of {total:,.0f}" if total else ""))

        yield advance


class _Bars:
    """A bar appears only once its task has run for a moment, and goes when the task ends."""

    def __init__(self) -> None:
        self._display: Progress | None = None
        self._lock = threading.Lock()  # tasks start and end on any thread

    @contextmanager
    def task(self, description: str, total: float | None) -> Iterator[Advance]:
        due, done, bar = time.monotonic() + QUIET_SECONDS, 0.0, None

        def advance(amount: float) -> None:
            nonlocal done, bar
            with self._lock:
                done += amount
                if bar is None and time.monotonic() >= due:
                    bar = self._started().add_task(description, total=total)
                if bar is not None:
                    self._started().update(bar, completed=done)

        try:
            yield advance
        finally:
            with self._lock:
                if bar is not None and self._display is not None:
                    self._display.remove_task(bar)
                    if not self._display.tasks:
                        self._display.stop()
                        self._display = None

    def _started(self) -> "Progress":
        from rich import progress
        from rich.console import Console

        if self._display is None:
            self._display = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeRemainingColumn(),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._display.start()
        return self._display
