"""Numba's disk cache, but it loads faster, sees through calls, and never fails a run."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from zlib import crc32

import numba.cpython.hashing  # noqa: F401 (defines symbols that compiled code may link to)
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class KernelCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import its whole compiler, and SciPy, which takes longer than most
        commands do. Code that is already compiled needs only the runtime."""
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file may raise anything
            with suppress(OSError):
                self.flush()  # saving reads the index too
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # as on a full disk; the next run compiles again
            self._save_overload(signature, compiled)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """Numba watches only a kernel's own file, but compiles in the kernels that it calls."""
        stamps = sorted(crc32(Path(file).read_bytes()) for file in _source_files(self._py_func))
        return super()._index_key(signature, codegen), tuple(stamps)


def _source_files(function: Callable[..., Any]) -> set[str]:
    named: list[Any] = [function.__globals__.get(name) for name in function.__code__.co_names]
    called = (kernel.py_func for kernel in named if hasattr(kernel, "py_func"))
    others = (_source_files(other) for other in called if other is not function)
    return {function.__code__.co_filename}.union(*others)
