import sys
from concurrent.futures import ThreadPoolExecutor

from asrlm.cli import console
from asrlm.core.progress import progress


def test_bars_start_and_end_on_several_threads(monkeypatch, capsys):
    monkeypatch.setattr(console, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")

    def work(_):
        with progress("Aligning", 2) as advance:
            advance(1)
            advance(1)

    with console.reporting(), ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(100)))
    shown = capsys.readouterr().err
    assert "Aligning" in shown
    assert shown.count("\x1b[?25l") == shown.count("\x1b[?25h")  # the cursor is always given back
