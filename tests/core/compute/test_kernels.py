import os
import subprocess
import sys
from pathlib import Path

import pytest

from asrlm.core.compute.kernels import parallel_map

KERNEL = "from asrlm.core.compute.kernels import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"


def test_a_cached_kernel_loads_without_the_compiler_and_follows_what_it_calls(write, tmp_path):
    def run():
        code = "import sys, outer; print(outer.outer(), 'numba.np.arraymath' in sys.modules)"
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[3])}
        return subprocess.check_output(
            [sys.executable, "-B", "-c", code], cwd=tmp_path, env=environment
        ).split()

    write("inner.py", KERNEL.format("", "inner", 1))
    write("outer.py", KERNEL.format("from inner import inner", "outer", "inner()"))
    assert [run(), run()] == [[b"1", b"True"], [b"1", b"False"]]
    write("inner.py", KERNEL.format("", "inner", 2))
    assert run()[0] == b"2"


def test_a_cache_that_is_damaged_or_cannot_be_written_only_costs_time(write, tmp_path):
    def run(first="pass"):
        code = f"{first}; import one; print(one.one(), len(one.one.stats.cache_hits))"
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[3])}
        environment["NUMBA_CACHE_DIR"] = str(tmp_path / "cache")
        command = [sys.executable, "-B", "-c", code]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    write("one.py", KERNEL.format("", "one", 7))
    assert run("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))") == "7 0"
    assert run() == "7 0"
    for pattern in ("*.nbc", "*.nbi"):
        [file] = tmp_path.rglob(pattern)
        file.write_bytes(b"")
        assert run() == "7 0"
    assert run() == "7 1"
    file.unlink(), file.mkdir()  # which not even root can read or replace
    assert run() == "7 0"


@pytest.mark.parametrize("jobs", ["1", "3"])
def test_parallel_map_keeps_the_order_and_reads_little_ahead(jobs, monkeypatch):
    monkeypatch.setenv("ASRLM_JOBS", jobs)
    blocks = iter(range(100))
    results = parallel_map(str, blocks)
    assert [next(results) for _ in range(20)] == list(map(str, range(20)))
    assert next(blocks) <= 20 + int(jobs)
