"""Builds KenLM's lmplz from its source package. It needs cmake and Boost's development packages
(on Debian: libboost-program-options-dev, libboost-system-dev, libboost-thread-dev and
libboost-test-dev)."""

import shutil
import sys
import tarfile
from pathlib import Path

from benchmarks.harness import WORK, run


def lmplz() -> Path:
    if installed := shutil.which("lmplz"):
        return Path(installed)
    folder = WORK / "kenlm"
    program = folder / "build/bin/lmplz"
    if not program.exists():
        pip = [sys.executable, "-m", "pip"]
        run([*pip, "download", "--no-deps", "--no-binary", "kenlm", "-d", folder, "kenlm==0.3.0"])
        with tarfile.open(folder / "kenlm-0.3.0.tar.gz") as archive:
            archive.extractall(folder, filter="data")
        source, build = folder / "kenlm-0.3.0", folder / "build"
        run(["cmake", "-S", source, "-B", build, "-DCMAKE_BUILD_TYPE=Release"])
        run(["cmake", "--build", build, "--target", "lmplz", "--parallel", 2])
    return program
