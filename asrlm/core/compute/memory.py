"""How much memory the process has, and may have."""

import re
from contextlib import suppress
from pathlib import Path

from asrlm.core.errors import AsrlmError, quote

_SIZE = re.compile(r"\s*(\d+\.?\d*)\s*([kmgt])(i?)b?\s*", re.IGNORECASE)
_OWN_GROUPS = Path("/proc/self/cgroup")
_ALL_GROUPS = Path("/sys/fs/cgroup")


def parse_size(size: str | int) -> int:
    """Bytes, from `500M` (powers of 1,000) or `2GiB` (of 1,024)."""
    if isinstance(size, int):
        return size
    if not (match := _SIZE.fullmatch(size)):
        raise AsrlmError(f"cannot read the size {quote(size)}", remedy="Write it like 500M or 4G.")
    unit = (1024 if match[3] else 1000) ** (1 + "kmgt".index(match[2].lower()))
    return int(float(match[1]) * unit)


def own_memory() -> int:
    """Resident bytes less mapped files, which the system can drop when it needs the room."""
    import psutil

    memory = psutil.Process().memory_info()
    return int(memory.rss - getattr(memory, "shared", 0))


def machine_memory() -> int:
    """All of it, or the least that a container or a batch system's job allows (cgroup v2)."""
    import psutil

    total, own = psutil.virtual_memory().total, Path()
    with suppress(OSError):
        own = Path(_OWN_GROUPS.read_text().partition("0::/")[2].strip())
    for group in (own, *own.parents):
        with suppress(OSError, ValueError):  # there is no such group, or it has no limit
            total = min(total, int((_ALL_GROUPS / group / "memory.max").read_text()))
    return total
