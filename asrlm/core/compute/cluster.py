"""What the library asks of a cluster."""

import secrets
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Cluster(Protocol):
    @property
    def folder(self) -> Path:
        """Temporary, and seen by every worker under this name."""

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order. Items and results must be small."""


def new_file(folder: Path, suffix: str = "") -> Path:
    """A name that no other worker, and no other try at the same task, will use."""
    return folder / f"{secrets.token_hex(8)}{suffix}"
