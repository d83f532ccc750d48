"""A run that is killed, then started again, ends as one left alone does."""

import signal
import subprocess
import sys
from pathlib import Path

import asrlm
from asrlm.experiment.shipped import DEMO_DATA

COMMAND = [
    *("compare", "--train", DEMO_DATA / "train.txt.gz", "--order", "2,3"),
    *("--smoothing", "katz,jelinek-mercer,kneser-ney"),
    *("--dev", DEMO_DATA / "dev.jsonl.gz", "--dev-ref", DEMO_DATA / "dev-reference.txt"),
    *("--test", DEMO_DATA / "test.jsonl.gz", "--test-ref", DEMO_DATA / "test-reference.txt"),
]
# The kill comes at the worst moment: a file is written, and is about to get its name.
DOOMED_RUN = """
import os, signal, sys
from asrlm.cli.main import main

folder, files_left = sys.argv[1], int(sys.argv[2])

def watch(event, arguments):
    global files_left
    if event == "os.rename" and os.path.basename(os.path.dirname(arguments[1])) == folder:
        if files_left == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        files_left -= 1

sys.addaudithook(watch)
main(sys.argv[3:])
"""


def run_until_killed(folder, files):
    arguments = [sys.executable, "-c", DOOMED_RUN, folder, str(files), *COMMAND, "--out", "killed"]
    run = subprocess.run(arguments, capture_output=True, text=True)
    assert run.returncode == -signal.SIGKILL, run.stderr
    assert not Path("killed/results.json").exists()
    return run.stderr


def visible_files(folder):
    names = [path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file()]
    visible = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    return {name.as_posix(): Path(folder, name).read_bytes() for name in visible}


def test_a_killed_run_resumes_and_gives_the_same_bytes(cli, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(asrlm.__file__).parents[1]))
    alone = cli(*COMMAND, "--out", "alone")

    run_until_killed(".cache", files=4)  # the check for leaks, and three stages
    assert "3 of 6 stages come from the cache" in run_until_killed("transcripts", files=4)
    resumed = cli(*COMMAND, "--out", "killed")
    assert "6 of 6 stages come from the cache" in resumed.err

    assert (resumed.status, resumed.out) == (0, alone.out)
    assert {"results.json", "report.html"} <= visible_files("alone").keys()
    assert visible_files("killed") == visible_files("alone")
