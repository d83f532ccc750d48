"""The examples in the docs run, and print what they show.

A page's blocks run from top to bottom in one scratch folder, which has links to `asrlm/` and
`recipes/` as a clone has. A block's language says what is done with it:

    sh       run by bash; every command must succeed
    console  each `$ command` is run, and must print the lines under it on standard output
    python   run; names carry over to the page's later Python blocks
    pycon    run as a doctest, with those same names

In expected output, `...` stands for any text, and all white space is alike. Each shell block or
`$ command` gets a new shell. Other languages are only shown: use `bash` for what cannot run
here, such as `make test` or a download.
"""

import doctest
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import asrlm

ROOT = Path(__file__).parents[1]
PAGES = [
    "README.md",
    "docs/api.md",
    "docs/lattices.md",
    "docs/decoding.md",
    "docs/scale.md",
    "docs/tutorial.md",
    "docs/textbook.md",
    "docs/models.md",
    "docs/plugins.md",
    "docs/your-idea.md",
    "docs/grammars.md",
    "docs/neural.md",
    "docs/ngrams.md",
    "docs/scoring.md",
    "docs/explain.md",
    "docs/hot-words.md",
]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
# A command goes on over lines that end in a backslash, and its output up to the next prompt.
PROMPT = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def run_sh(code, place, names):
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", code],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, f"{place} failed:\n{code}\n{done.stderr}"
    return done.stdout


def run_console(code, place, names):
    assert code.startswith("$ "), f"{place} does not start with a prompt"
    for command, shown in PROMPT.findall(code):
        printed = run_sh(command, place, names)
        assert doctest.OutputChecker().check_output(shown, printed, FLAGS), (
            f"{place}: `{command}` printed\n{printed}\nand the page shows\n{shown}"
        )


def run_python(code, place, names):
    exec(compile(code, place, "exec"), names)


def run_pycon(code, place, names):
    test = doctest.DocTestParser().get_doctest(code, names, place, place, 0)
    assert test.examples, f"{place} has no prompt"
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=FLAGS)
    assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)
    names.update(test.globs)


RUNNERS = {"sh": run_sh, "console": run_console, "python": run_python, "pycon": run_pycon}


def run_page(text, page):
    names = {"__name__": "__main__"}
    for token in MarkdownIt().parse(text):
        if token.type == "fence" and token.info in RUNNERS:
            RUNNERS[token.info](token.content, f"{page}, line {token.map[0] + 1}", names)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """An empty clone, where `asrlm` and `python` mean the code and interpreter under test."""
    tools, folder = tmp_path / "bin", tmp_path / "scratch"
    tools.mkdir()
    folder.mkdir()
    for name, arguments in {"asrlm": "-m asrlm", "python": ""}.items():
        (tools / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments} "$@"')
        (tools / name).chmod(0o755)
    for name in ("asrlm", "recipes"):
        (folder / name).symlink_to(ROOT / name)
    monkeypatch.setenv("PATH", str(tools), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PYTHONSAFEPATH", "1")
    monkeypatch.delenv("ASRLM_DATA", raising=False)
    monkeypatch.chdir(folder)


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_of_a_page_run(page, scratch):
    run_page((ROOT / page).read_text(encoding="utf-8"), page)


def test_the_textbook_uses_only_public_names():
    text = (ROOT / "docs/textbook.md").read_text(encoding="utf-8")
    assert set(re.findall(r"\basrlm\.(\w+)", text)) <= set(asrlm.__all__)


def test_blocks_share_files_and_names(scratch):
    blocks = [
        "```sh\necho 6 > n.txt\n```",
        "```console\n$ cat \\\n    n.txt\n6\n$ asrlm --version\nasrlm ...\n```",
        "```python\nn = int(__import__('pathlib').Path('n.txt').read_text())\n```",
        "```pycon\n>>> m = n * 7\n```",
        "```bash\nexit 1\n```",
        "```python\n__import__('pathlib').Path('m.txt').write_text(str(m))\n```",
    ]
    run_page("\n\n".join(blocks), "page")
    assert Path("m.txt").read_text() == "42"


@pytest.mark.parametrize(
    "block",
    [
        "sh\nfalse\ntrue",
        "sh\nfalse | cat",
        "console\n$ echo 1\n1\n$ echo 2\n3",
        "console\necho 1",
        "python\nassert False",
        "pycon\n>>> 1 + 1\n3",
    ],
)
def test_a_wrong_example_fails(block, scratch):
    with pytest.raises(AssertionError):
        run_page(f"```{block}\n```", "page")
