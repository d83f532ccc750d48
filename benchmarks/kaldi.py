"""Finds Kaldi's programs, or installs conda-forge's CPU build of them with micromamba."""

import shutil
import sys
from pathlib import Path

from benchmarks.harness import WORK, run

PACKAGE = "kaldi=5.5.1172=cpu*"


def kaldi(name: str) -> Path:
    if installed := shutil.which(name):
        return Path(installed)
    folder = WORK / "kaldi"
    if not (folder / "bin" / name).exists():
        if not shutil.which("micromamba"):
            sys.exit(f"This benchmark needs Kaldi's {name} on PATH, or micromamba to install it.")
        channel = ["--override-channels", "--channel", "conda-forge"]
        run(["micromamba", "create", "--yes", "--prefix", folder, *channel, PACKAGE])
    return folder / "bin" / name
