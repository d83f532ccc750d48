"""Where large arrays live: in memory while it lasts, then in files that the system pages."""

import re
import secrets
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import IO, Any, Protocol, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from asrlm.core.compute.kernels import jobs
from asrlm.core.errors import AsrlmError, StrPath, quote

SMALL = 1 << 21  # bytes; such an array is not worth a file, unless all go to files
LEAST_MEMORY = 300 * 10**6
BYTES_PER_THREAD = 50 * 10**6
_allocating = threading.Lock()
Item = TypeVar("Item")
Result = TypeVar("Result")
_SIZE = re.compile(r"\s*(\d+\.?\d*)\s*([kmgt])(i?)b?\s*", re.IGNORECASE)
_OWN_GROUPS = Path("/proc/self/cgroup")
_ALL_GROUPS = Path("/sys/fs/cgroup")


class Cluster(Protocol):
    @property
    def folder(self) -> Path:
        """Temporary, and seen by every worker under this name."""

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order. Items and results must be small."""


def new_file(folder: Path, suffix: str = "") -> Path:
    """A name that no other worker, and no other try at the same task, will use."""
    return folder / f"{secrets.token_hex(8)}{suffix}"


@dataclass(frozen=True)
class Workspace:
    """Code that takes its large arrays from here, and walks them in blocks, runs at any size."""

    room: int | None = None  # arrays stay in memory while the whole process is below this
    folder: StrPath | None = None  # for the others; None is the system's temporary folder
    block: int = 1 << 17  # values that one thread handles at a time
    threads: int | None = None  # at most
    cluster: Cluster | None = None  # whose workers map the files, and share the counting

    def fits(self, size: int) -> bool:
        """Whether this many more bytes may go into memory."""
        return self.room is None or (
            self.room > 0 and (size < SMALL or own_memory() + size <= self.room)
        )

    def zeros(self, length: int, dtype: DTypeLike) -> NDArray[Any]:
        with _allocating:
            if self.fits(length * np.dtype(dtype).itemsize):
                return np.full(length, 0, dtype)  # np.zeros would not yet count as used
        array = GrowingArray(self, dtype, in_memory=False)
        # Written, not sparse, so that a full disk is an error here and not a crash later.
        for start in range(0, length, SMALL):
            array.append(np.zeros(min(SMALL, length - start), dtype))
        return array.finish()

    def open_file(self) -> IO[bytes]:
        """Unless workers need one, it has no name, so it is gone however the process ends."""
        with temporary_files(self.folder):
            if self.cluster:
                return new_file(self.cluster.folder).open("w+b")
            return tempfile.TemporaryFile(dir=self.folder)

    def growing(self, dtype: DTypeLike) -> "GrowingArray":
        return GrowingArray(self, dtype, in_memory=True)


IN_MEMORY = Workspace()


def default_limit(processes: int = 1) -> int:
    """Half the machine's memory, shared by this many processes."""
    return max(machine_memory() // (2 * processes), LEAST_MEMORY)


def bounded_workspace(
    memory: str | int | None = None, temp: StrPath | None = None, cluster: Cluster | None = None
) -> Workspace:
    """One that keeps the process's own memory under a limit."""
    limit = default_limit() if memory is None else parse_size(memory)
    if limit < LEAST_MEMORY:
        raise AsrlmError(f"the memory limit {memory} is too low", remedy="Give at least 300M.")
    if temp is not None:
        Workspace(folder=temp).open_file().close()  # before any long work
    threads = min(jobs(), limit // (5 * BYTES_PER_THREAD))
    if cluster is not None:
        return Workspace(0, cluster.folder, threads=threads, cluster=cluster)
    # What is not room for arrays is for the blocks in work, and for fitting the smoother.
    return Workspace(limit - (threads + 2) * BYTES_PER_THREAD, temp, threads=threads)


@contextmanager
def temporary_files(folder: StrPath | None) -> Iterator[None]:
    """Name the cause when the temporary folder is full or cannot be used."""
    try:
        yield
    except OSError as error:
        cause = f"cannot write temporary files: {error.strerror}"
        remedy = "Name a folder that exists and has room, with --temp."
        raise AsrlmError(cause, path=folder or tempfile.gettempdir(), remedy=remedy) from error


class GrowingArray:
    """An array whose length is known only when its last piece has been appended."""

    def __init__(self, workspace: Workspace, dtype: DTypeLike, *, in_memory: bool) -> None:
        self._workspace, self._dtype, self._length = workspace, np.dtype(dtype), 0
        self._file: IO[bytes] = BytesIO() if in_memory else workspace.open_file()

    def __len__(self) -> int:
        return self._length

    def append(self, values: NDArray[Any]) -> None:
        data = np.ascontiguousarray(values, self._dtype).data
        self._make_room(2 * data.nbytes)
        self._write(data)
        self._length += len(values)

    def finish(self) -> NDArray[Any]:
        self._make_room(0)
        with self._file as file:
            if not self._length:
                return np.empty(0, self._dtype)
            if isinstance(file, BytesIO):  # NumPy's own memory has huge pages: faster look-ups
                return np.frombuffer(file.getbuffer(), self._dtype).copy()
            mapped = np.memmap(file, self._dtype, "r+", shape=self._length)
        if self._workspace.cluster:
            weakref.finalize(mapped, Path(file.name).unlink, missing_ok=True)
        return np.asarray(mapped)

    def _make_room(self, more: int) -> None:
        """Growing and finishing both copy the values. Move to a file if that would not fit."""
        if isinstance(self._file, BytesIO) and not self._workspace.fits(self._file.tell() + more):
            data, self._file = self._file.getbuffer(), self._workspace.open_file()
            self._write(data)

    def _write(self, data: memoryview) -> None:
        with temporary_files(self._workspace.folder), ExitStack() as on_failure:
            on_failure.callback(self._file.close)  # or it would fail again when it is collected
            self._file.write(data)
            self._file.flush()
            on_failure.pop_all()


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
