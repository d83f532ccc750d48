import platform
import resource
from pathlib import Path

import pytest

from asrlm.recognisers.recognition import release_freed_memory


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs the heap of glibc")
def test_holes_in_the_heap_go_back_to_the_system():
    blocks = [b"x" * (50_000 + extra) for extra in range(2000)]
    blocks = blocks[::20]  # which pin the heap around the 95 MB that are freed
    before = resident_bytes()
    release_freed_memory()
    assert before - resident_bytes() > 50e6
