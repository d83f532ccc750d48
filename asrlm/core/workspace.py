"""Where large arrays live: in memory, or in files that the system pages in and out."""

import tempfile
from dataclasses import dataclass
from io import BytesIO
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from asrlm.core.errors import StrPath


@dataclass(frozen=True)
class Workspace:
    """Code that takes its large arrays from here, and walks them in blocks, runs at any size."""

    folder: StrPath | None = None  # None keeps everything in memory
    block: int = 1 << 17  # values that one thread handles at a time

    def zeros(self, length: int, dtype: DTypeLike) -> NDArray[Any]:
        if self.folder is None:
            return np.zeros(length, dtype)
        array = self.growing(dtype)
        # Written, not sparse, so that a full disk is an error here and not a crash later.
        for start in range(0, length, self.block):
            array.append(np.zeros(min(self.block, length - start), dtype))
        return array.finish()

    def growing(self, dtype: DTypeLike) -> "GrowingArray":
        if self.folder is None:
            return GrowingArray(BytesIO(), dtype)
        # The file has no name, so it is gone however the process ends.
        return GrowingArray(tempfile.TemporaryFile(dir=self.folder), dtype)


IN_MEMORY = Workspace()


class GrowingArray:
    """An array whose length is known only when its last piece has been appended."""

    def __init__(self, file: IO[bytes], dtype: DTypeLike) -> None:
        self._file, self._dtype, self._length = file, np.dtype(dtype), 0

    def __len__(self) -> int:
        return self._length

    def append(self, values: NDArray[Any]) -> None:
        self._file.write(np.ascontiguousarray(values, self._dtype).data)
        self._length += len(values)

    def finish(self) -> NDArray[Any]:
        with self._file as file:
            if not self._length:
                return np.empty(0, self._dtype)
            if isinstance(file, BytesIO):  # NumPy's own memory has huge pages: faster look-ups
                return np.frombuffer(file.getbuffer(), self._dtype).copy()
            file.flush()
            return np.asarray(np.memmap(file, self._dtype, "r+", shape=self._length))
