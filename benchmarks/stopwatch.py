"""Runs a command, then prints its wall seconds, CPU seconds and peak megabytes on standard error.

It is a small process of its own because a child's peak memory starts at its parent's.
"""

import os
import sys
import time

start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
print("", time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
