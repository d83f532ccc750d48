"""How arrays reach the workers of a cluster: as files, by name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from asrlm.core.compute.workspace import new_file, temporary_files


class SharedArray(NamedTuple):
    path: Path
    dtype: str
    length: int

    @staticmethod
    def of(array: NDArray[Any], folder: Path) -> "SharedArray":
        """An array that is the whole of a mapped file in the folder is not written again."""
        mapped = array.base
        if (
            isinstance(mapped, np.memmap)
            and mapped.shape == array.shape
            and Path(str(mapped.filename)).parent == folder
        ):
            mapped.flush()
            return SharedArray(Path(str(mapped.filename)), array.dtype.str, len(array))
        path = new_file(folder)
        with temporary_files(folder):
            path.write_bytes(np.ascontiguousarray(array).data)
        return SharedArray(path, array.dtype.str, len(array))

    @staticmethod
    def of_words(words: Sequence[str], folder: Path) -> "SharedArray":
        text = "".join(f"{word}\n" for word in words)
        return SharedArray.of(np.frombuffer(text.encode(), np.uint8), folder)

    def open(self) -> NDArray[Any]:
        if not self.length:
            return np.empty(0, self.dtype)
        # Copy-on-write, since Numba would compile each kernel again for a read-only array.
        return np.asarray(np.memmap(self.path, self.dtype, "c", shape=self.length))

    def open_words(self) -> list[str]:
        return self.open().tobytes().decode().split("\n")[:-1]
