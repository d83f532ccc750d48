import json
import os
import signal
import subprocess
import sys

import pytest

# The command writes a file, and is sent the signal in the way that the test names.
PROGRAM = """
import os, sys, time
from asrlm.cli.main import COMMANDS, main
from asrlm.formats.files import create

number, way = int(sys.argv[1]), sys.argv[2]

def stop(*_):
    os.kill(os.getpid(), number)
    time.sleep(5)

class Finalised:
    __del__ = stop

def work():
    with create("out.txt"):
        if way == "wrapped":  # as Numba's dispatcher does
            try:
                stop()
            except KeyboardInterrupt as error:
                raise SystemError from error
        elif way == "dropped":
            Finalised()
            for _ in range(500):
                time.sleep(0.01)
        elif way == "twice":
            try:
                stop()
            finally:
                os.kill(os.getpid(), number)
                print("cleaned up")
        stop()

COMMANDS["Test"] = [work]
main(["work"])
"""


def python(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, **options)


@pytest.mark.parametrize(
    ("name", "way"),
    [
        *((name, "plain") for name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1")),
        *(("SIGINT", way) for way in ("wrapped", "dropped", "twice")),
    ],
)
def test_a_signal_leaves_no_file_and_no_traceback(tmp_path, name, way):
    number = getattr(signal, name)
    as_on_a_terminal = lambda: signal.signal(number, signal.SIG_DFL)  # noqa: E731
    run = python("-c", PROGRAM, number.value, way, cwd=tmp_path, preexec_fn=as_on_a_terminal)
    assert run.returncode == 130
    assert run.stderr.decode().strip().startswith("interrupted") and not list(tmp_path.iterdir())
    assert run.stdout == (b"cleaned up\n" if way == "twice" else b"")


@pytest.mark.parametrize("count", [1, 100_000])
def test_a_reader_that_has_gone_ends_the_run_quietly(write, count):
    reading, writing = os.pipe()
    os.close(reading)
    command = ["grammar", "generate", str(write("g.cfg", "S -> 'a'\n")), "--count", str(count)]
    run = subprocess.run(
        [sys.executable, "-m", "asrlm", *command], stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (run.returncode, run.stderr) == (1, b"")


def test_output_is_utf8_whatever_the_locale(write):
    command = ["-m", "asrlm", "grammar", "generate", write("g.cfg", "S -> 'лиса'\n"), "--count", 1]
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    assert python(*command, env=environment).stdout.decode() == "лиса\n"
    assert json.loads(python(*command, "--json", env=environment).stdout) == {"sentences": ["лиса"]}
