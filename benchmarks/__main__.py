"""`python -m benchmarks [FILE[:JOB]]...` prints one Markdown table of the chosen jobs."""

import compileall
import importlib
import sys
from pathlib import Path

from benchmarks.harness import WORK, print_header, print_row

FILES = [
    "ngram",
    "selection",
    "wer",
    "significance",
    "lattices",
    "grammar",
    "neural",
    "families",
    "ctc",
    "recognisers",
    "combination",
    "scale",
]

WORK.mkdir(exist_ok=True)
# pip has done this for the peers, but does not for an editable install.
compileall.compile_dir(Path(__file__).parent.parent / "asrlm", quiet=1)
print_header()
for choice in sys.argv[1:] or FILES:
    file, _, only = choice.partition(":")
    for job in importlib.import_module(f"benchmarks.{file}").JOBS:
        if only in ("", job.__name__):
            for row in job():
                print_row(row)
