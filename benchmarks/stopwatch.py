"""Runs a command, then prints on standard error its wall and CPU seconds, its peak resident
megabytes, and the peak of those that are its own and not mapped files (on Linux; else 0).

It is a small process of its own because a child's peak memory starts at its parent's.
"""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

SECONDS_BETWEEN_SAMPLES = 0.01
own_kilobytes = 0


def sample(status: Path) -> None:
    global own_kilobytes
    with suppress(OSError, IndexError):  # the process has ended
        while True:
            own_kilobytes = max(
                own_kilobytes, int(status.read_text().split("RssAnon:")[1].split()[0])
            )
            time.sleep(SECONDS_BETWEEN_SAMPLES)


start = time.perf_counter()
process = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ)
threading.Thread(target=sample, args=[Path(f"/proc/{process}/status")], daemon=True).start()
_, status, usage = os.wait4(process, 0)
wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
resident = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print("", wall, cpu, resident / 1e6, own_kilobytes * 1024 / 1e6, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
