"""The extensions of CONTRIBUTING.md work, in a copy of the package.

A `python` block is a new file, named in its first line. A `diff` block adds lines to a file.
"""

import re
import shutil
from functools import partial
from pathlib import Path

from markdown_it import MarkdownIt

from tests.test_docs import ROOT, run_console, run_in_bash, scratch  # noqa: F401 (a fixture)


def add_file(code):
    name, _, content = code.partition("\n")
    with Path(name.removeprefix("# ")).open("x") as file:
        file.write(content)


def add_lines(diff):
    name, _, hunks = diff.partition("\n")
    path = Path(name.removeprefix("--- "))
    for hunk in hunks.split("@@\n"):
        before = "".join(re.findall(r"(?m)^ (.*\n)", hunk))
        assert path.read_text().count(before) == 1, before
        path.write_text(path.read_text().replace(before, re.sub(r"(?m)^.", "", hunk)))


def test_each_extension_takes_one_file_and_one_table_entry(scratch, monkeypatch):  # noqa: F811
    shutil.copytree(ROOT / "asrlm", "asrlm")  # with its compiled kernels
    monkeypatch.setenv("PYTHONPATH", str(Path.cwd()))
    blocks = MarkdownIt().parse((ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8"))
    console = partial(run_console, place="page", names={}, run=run_in_bash)
    steps = {"python": add_file, "diff": add_lines, "console": console}
    blocks = [block for block in blocks if block.type == "fence" and block.info in steps]
    assert [block.info for block in blocks] == [*steps] * 3
    for block in blocks:
        steps[block.info](block.content)
