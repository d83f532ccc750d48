"""`python -m benchmarks [FILE[:JOB]]...` prints one Markdown table of the chosen jobs."""

import importlib
import sys

from benchmarks.harness import WORK, print_header, print_row

FILES = ["ngram", "wer", "lattices", "grammar", "neural", "families", "ctc", "scale"]

WORK.mkdir(exist_ok=True)
print_header()
for choice in sys.argv[1:] or FILES:
    file, _, only = choice.partition(":")
    for job in importlib.import_module(f"benchmarks.{file}").JOBS:
        if only in ("", job.__name__):
            for row in job():
                print_row(row)
