"""The docs are true: their examples run, their flags exist and their links lead somewhere.

A page's blocks run from top to bottom in one scratch folder, which has only `demo/`, as
`asrlm fetch demo --data .` leaves it. A block's language says what is done with it:

    sh       run by bash; every command must succeed
    console  each `$ command` is run, and must print the lines under it on standard output
    python   run; names carry over to the page's later Python blocks
    pycon    run as a doctest, with those same names

In expected output, `...` stands for any text, and all white space is alike. Shell variables do not
carry over. Other languages are only shown: use `bash` for what cannot run here, such as `make test`
or a download. An `asrlm` command with no shell syntax runs in this process, which spares its start.
"""

import contextlib
import doctest
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import asrlm
from asrlm.cli.main import main
from tests.surface import commands, pinned

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for pattern in ("*.md", "docs/**/*.md", "data/*.md", "tests/**/*.md")
    for path in sorted(ROOT.glob(pattern))
}
MATCHING = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
# A command goes on over lines that end in a backslash, and its output up to the next prompt.
PROMPT = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
PLAIN_COMMAND = re.compile(r"""^(asrlm (?:[\w ./:=,'"-]|\\\n)*)$""", re.MULTILINE)


def tokens(text):
    """A page's blocks, and the spans inside them."""
    for token in MarkdownIt().enable("table").parse(text):
        yield from token.children or [token]


def run_in_bash(code, place):
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", code],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, f"{place} failed:\n{code}\n{done.stderr}"
    return done.stdout


def run_command(code, place):
    if not PLAIN_COMMAND.fullmatch(code):
        return run_in_bash(code, place)
    out = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    with contextlib.redirect_stdout(out), pytest.raises(SystemExit) as stop:
        main(shlex.split(code.replace("\\\n", ""))[1:])
    assert not stop.value.code, f"{place} failed:\n{code}"
    return out.buffer.getvalue().decode()


def run_sh(code, place, names):
    for part in filter(str.strip, PLAIN_COMMAND.split(code)):
        run_command(part, place)


def run_console(code, place, names, run=run_command):
    assert code.startswith("$ "), f"{place} does not start with a prompt"
    for command, shown in PROMPT.findall(code):
        printed = run(command, place)
        assert doctest.OutputChecker().check_output(shown, printed, MATCHING), (
            f"{place}: `{command}` printed\n{printed}\nand the page shows\n{shown}"
        )


def run_python(code, place, names):
    exec(compile(code, place, "exec"), names)


def run_pycon(code, place, names):
    test = doctest.DocTestParser().get_doctest(code, names, place, place, 0)
    assert test.examples, f"{place} has no prompt"
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=MATCHING)
    assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)
    names.update(test.globs)


RUNNERS = {"sh": run_sh, "console": run_console, "python": run_python, "pycon": run_pycon}


def examples(text):
    return [token for token in tokens(text) if token.type == "fence" and token.info in RUNNERS]


def run_page(text, page):
    names = {"__name__": "__main__"}
    for token in examples(text):
        RUNNERS[token.info](token.content, f"{page}, line {token.map[0] + 1}", names)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """A folder with the demo's data, where `asrlm` and `python` mean those under test."""
    tools, folder = tmp_path / "bin", tmp_path / "scratch"
    tools.mkdir()
    folder.mkdir()
    for name, arguments in {"asrlm": "-m asrlm", "python": ""}.items():
        (tools / name).write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments} "$@"')
        (tools / name).chmod(0o755)
    shutil.copytree(ROOT / "asrlm/demo", folder / "demo")
    monkeypatch.setenv("PATH", str(tools), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("PYTHONSAFEPATH", "1")
    monkeypatch.delenv("ASRLM_DATA", raising=False)
    monkeypatch.chdir(folder)


# The examples of CONTRIBUTING.md change the package, so test_contributing.py runs them on a copy.
@pytest.mark.parametrize(
    "page", [p for p in PAGES if examples(PAGES[p]) and p != "CONTRIBUTING.md"]
)
def test_the_examples_of_a_page_run(page, scratch):
    run_page(PAGES[page], page)


def test_the_textbook_uses_only_public_names():
    assert set(re.findall(r"\basrlm\.(\w+)", PAGES["docs/textbook.md"])) <= set(asrlm.__all__)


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
        "sh\nasrlm --version\nasrlm recipes none",
        "console\n$ asrlm --version\nkenlm ...",
        "console\n$ echo 1\n1\n$ echo 2\n3",
        "console\necho 1",
        "python\nassert False",
        "pycon\n>>> 1 + 1\n3",
    ],
)
def test_a_wrong_example_fails(block, scratch):
    with pytest.raises(AssertionError):
        run_page(f"```{block}\n```", "page")


FLAG = re.compile(r"(?<![\w-])(?:--[a-z][\w-]*|-o\b)")
FLAGS_OF = {
    name: {"--help", *(flag for p in command.params for flag in p.opts + p.secondary_opts)}
    for name, command in commands()
}
ALL_FLAGS = set().union(*FLAGS_OF.values())


def command_lines(code):
    """Each command of some code, with `asrlm` first if it is one of ours."""
    for line in re.split(r"\n|&&| \| |; ", code.replace("\\\n", "")):
        line = re.sub(r"^(\$ )?((\S*python -m |\S*/)(?=asrlm ))?", "", line.strip())
        yield f"asrlm {line}" if f"asrlm {line.partition(' ')[0]}" in FLAGS_OF else line


def unknown_flags(text):
    """Those that the command before them lacks or, with none there, that all commands lack."""
    for token in tokens(text):
        if token.info in ("py", "python", "pycon"):
            continue
        is_code = token.type in ("fence", "code_block", "code_inline")
        for line in command_lines(token.content) if is_code else [token.content]:
            named = set(FLAG.findall(line))
            ours = [name for name in FLAGS_OF if f"{line} ".startswith(f"{name} ")]
            if is_code and ours:
                command = max(ours, key=len)
                yield from (f"{command} {flag}" for flag in named - FLAGS_OF[command])
            elif not (is_code and re.match(r"[\w./-]*\w ", line) and line[0] != "-"):
                yield from named - ALL_FLAGS  # unless it is another program's


@pytest.mark.parametrize("page", PAGES)
def test_the_flags_of_a_page_exist(page):
    # An upgrade step names a released flag that is gone.
    released = {name for _, name in pinned()} if page == "CHANGELOG.md" else set()
    assert [f for f in unknown_flags(PAGES[page]) if f.split()[-1] not in released] == []


@pytest.mark.parametrize(
    ("text", "unknown"),
    [
        ("`prune --size 9 --text a.txt`", ["asrlm prune --text"]),
        ("`wer --order 3`, but `--order 3`", ["asrlm wer --order"]),
        ("Give --nothing.", ["--nothing"]),
        ("| a |\n|---|\n| `--lm a --nothing` |", ["--nothing"]),
        ("```bash\ncat a | asrlm grammar parse \\\n  --lm b\n```", ["asrlm grammar parse --lm"]),
        ("    python -m asrlm trian --order 2", ["asrlm --order"]),
        ("`asrlm train --no-keyed -o a.arpa | dask worker --nworkers 8`", []),
    ],
)
def test_a_wrong_flag_is_found(text, unknown):
    assert list(unknown_flags(text)) == unknown


def anchors(text):
    """As GitHub makes them of headings."""
    blocks = MarkdownIt().parse(text)
    headings = [title.content for tag, title in pairwise(blocks) if tag.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(text):
    targets = (token.attrGet("href") or token.attrGet("src") for token in tokens(text))
    return [target for target in targets if target and "://" not in target]


def broken_links(text, page):
    for link in links(text):
        name, _, anchor = link.partition("#")
        path = (ROOT / page).parent / name if name else ROOT / page
        if not path.exists() or (anchor and anchor not in anchors(path.read_text("utf-8"))):
            yield link


@pytest.mark.parametrize("page", PAGES)
def test_the_links_of_a_page_lead_somewhere(page):
    assert list(broken_links(PAGES[page], page)) == []


def test_a_broken_link_is_found():
    text = "[a](api.md#models) [b](api.md#none) ![c](none.png) [d](#none) [e](#results)"
    assert list(broken_links(text, "docs/api.md")) == ["api.md#none", "none.png", "#none"]


def test_the_readme_links_to_every_page():
    linked = {link.partition("#")[0] for link in links(PAGES["README.md"])}
    assert {page for page in PAGES if page.startswith("docs/")} <= linked


def test_nothing_tells_pip_to_look_for_asrlm_on_pypi():
    """The name is not ours there."""
    files = [*PAGES, *ROOT.glob("asrlm/**/*.py"), *ROOT.glob("recipes/**/*.*")]
    by_name = re.compile(r"""pip install (?:-\S+ )*['"]?asrlm(?:\[.*?\])?+(?![-/]| @)""")
    assert by_name.search("pip install -U 'asrlm[audio]'")
    assert [file for file in files if by_name.search((ROOT / file).read_text("utf-8"))] == []
