"""Every signal that would end the process ends it as Ctrl-C does, so that it cleans up."""

import signal
import sys
import threading
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

INTERRUPTED = 130  # the exit status that Typer makes of Ctrl-C
_NAMES = "INT TERM HUP QUIT BREAK ALRM VTALRM PROF USR1 USR2 XCPU PWR POLL"
SIGNALS = [getattr(signal, f"SIG{n}") for n in _NAMES.split() if hasattr(signal, f"SIG{n}")]
RETRY_SECONDS = 0.05


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """After a signal, any failure exits with `INTERRUPTED`: Numba and other compiled code turn a
    KeyboardInterrupt into errors of their own."""
    received: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        is_cleaning_up = bool(received) and sys.exception() is not None
        received.append(number)
        if not is_cleaning_up:
            raise KeyboardInterrupt

    def interrupt_again(lost: Any) -> None:
        """Python prints and drops an exception in a finaliser or a callback."""
        if received:
            retry = threading.Timer(RETRY_SECONDS, interrupt_main, received[:1])
            retry.daemon = True
            retry.start()
        else:
            report_lost(lost)

    # One that is ignored, as under nohup, stays so.
    defaults = (signal.SIG_DFL, signal.default_int_handler)
    before = {n: signal.signal(n, interrupt) for n in SIGNALS if signal.getsignal(n) in defaults}
    report_lost, sys.unraisablehook = sys.unraisablehook, interrupt_again
    try:
        yield
    except BaseException:
        if received:
            raise SystemExit(INTERRUPTED) from None
        raise
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_IGN if received else handler)
        if not received:
            sys.unraisablehook = report_lost
