import gzip
import io
import os
import subprocess
import sys
import threading
import time

import pytest

import asrlm
from asrlm.formats import files

LISTS = """\
{"utterance": "u1", "text": "red box", "scores": {"acoustic": -1}}
{"utterance": "u1", "text": "red fox", "scores": {"acoustic": -1.1}}
"""
SLF = "VERSION=1.0\nUTTERANCE=u1\nN=2 L=2\nI=0\nI=1\nJ=0 S=0 E=1 W=a a=-2\nJ=1 S=0 E=1 W=b a=-1\n"


@pytest.fixture
def fifo(tmp_path):
    """Gives a named pipe, to which a thread writes these bytes once."""

    def feed(data):
        path = tmp_path / "fifo"
        if not path.exists():
            os.mkfifo(path)
        threading.Thread(target=path.write_bytes, args=[data], daemon=True).start()
        return path

    return feed


@pytest.fixture(params=["-", "/dev/stdin", "fifo"])
def piped(request, monkeypatch, fifo):
    def pipe(data):
        if request.param == "fifo":
            return fifo(data)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return request.param

    return pipe


def test_a_pipe_can_be_read_again(piped):
    path = piped(gzip.compress(b"a\n\nb\n"))
    assert files.read_head(path, 1) == b"a"
    assert files.read_first_lines(path) == "a\nb"
    assert list(files.read_lines(path)) == [(1, "a"), (3, "b")]


def test_a_named_pipe_gives_what_its_next_writer_wrote(fifo):
    path = fifo(b"old\n")
    assert files.read_text(path) == "old\n"
    fifo(b"new\n")
    time.sleep(0.3)  # until the writer waits
    assert files.read_text(path) == "new\n"


@pytest.mark.parametrize(
    ("command", "content"),
    [
        ("wer ref PIPE --json", "u1 1 0.0 0.5 red\nu1 1 0.5 0.5 box\n"),
        ("rescore PIPE --lm m.arpa --lm-weight 5", LISTS),
        ("rescore PIPE --lm m.arpa --lm-weight 5", SLF),
        ("stats PIPE --json", LISTS),
        ("perplexity text --lm PIPE", "m.arpa"),
        ("perplexity text --lm PIPE", "m.asrlm"),
        ("perplexity PIPE --lm m.arpa", "red fox\n"),
    ],
)
def test_a_pipe_gives_what_the_file_gives(cli, write, piped, tmp_path, command, content):
    write("ref", "u1 red fox\n")
    model = asrlm.train_ngram(write("text", "red fox\n"), order=2)
    model.save(tmp_path / "m.arpa")
    model.save(tmp_path / "m.asrlm")
    file = tmp_path / content if content.startswith("m.") else write("input", content)
    from_file = cli(*command.replace("PIPE", str(file)).split())
    from_pipe = cli(*command.replace("PIPE", str(piped(file.read_bytes()))).split())
    assert (from_pipe.status, from_pipe.out) == (0, from_file.out)


@pytest.mark.parametrize("command", ["wer - -", "wer - /dev/stdin", "perplexity - --lm -"])
def test_one_pipe_is_not_two_inputs(cli, command):
    run = cli(*command.split())
    assert run.status == 2 and "named twice" in run.err


def test_the_copy_is_removed_at_exit(tmp_path):
    script = f"'{sys.executable}' -m asrlm wer <(echo u1 a b) <(echo u1 a c) --json"
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    printed = subprocess.check_output(["bash", "-c", script], env=environment, text=True)
    assert '"wer": 0.5' in printed and not list(tmp_path.iterdir())
