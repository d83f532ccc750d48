"""The one exception that bad input raises."""

import difflib
import importlib
import shlex
import sys
from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path
from types import ModuleType

StrPath = str | PathLike[str]


class AsrlmError(Exception):
    """Bad input or an impossible request, as `file, line N: cause. Remedy.`"""

    def __init__(
        self, cause: str, *, path: StrPath | None = None, line: int | None = None, remedy: str = ""
    ) -> None:
        super().__init__(cause)
        self.cause, self.path, self.line, self.remedy = cause, path, line, remedy

    def __str__(self) -> str:
        place = [str(self.path)] if self.path else []
        if self.line:
            place.append(f"line {self.line}")
        message = f"{', '.join(place)}: {self.cause}" if place else self.cause
        return f"{message}. {self.remedy}".rstrip()


def quote(text: str, limit: int = 60) -> str:
    """A user's text for a message: short, with control characters made visible."""
    return repr(text if len(text) <= limit else text[:limit] + "...")


def list_some(names: Iterable[str], limit: int = 5, *, length: int = 60) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(quote(name, length) for name in names[:limit]) + more


def suggest(name: str, valid: Iterable[str], *, choices: bool = True) -> str:
    """A remedy for a misspelt name: the nearest valid one, and the choices if they are few."""
    valid = list(valid)
    nearest = difflib.get_close_matches(name, valid, n=1, cutoff=0.5)
    guess = f"Did you mean {quote(nearest[0])}? " if nearest else ""
    listing = f"Choose from: {', '.join(valid)}." if choices and 0 < len(valid) <= 20 else ""
    return (guess + listing).strip()


def choose(name: str, valid: Collection[str], what: str) -> str:
    """The name, if it is a valid one."""
    if name not in valid:
        raise AsrlmError(f"unknown {what} {quote(str(name))}", remedy=suggest(str(name), valid))
    return name


def check_at_least(least: float, value: float | None, what: str) -> None:
    """None is a value that was not given."""
    if value is not None and not value >= least:
        raise AsrlmError(f"{what} is {value}", remedy=f"It must be at least {least}.")


def install_command(extra: str) -> str:
    """A command that adds an extra to this interpreter, wherever asrlm came from.

    It never names asrlm, since pip would look for that on PyPI, where it is not ours.
    """
    from importlib.metadata import distributions

    marker = f"; extra == '{extra}'"
    declared = next((found.requires or [] for found in distributions(name="asrlm")), [])
    packages = [line.removesuffix(marker) for line in declared if line.endswith(marker)]
    clone = f"{Path(__file__).parents[2]}[{extra}]"  # one that runs without being installed
    return shlex.join([sys.executable, "-m", "pip", "install", *(packages or [clone])])


def import_extra(module: str, *, extra: str) -> ModuleType:
    """Import an optional dependency, or say what to install."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        cause = f"this needs the package {module}, which cannot be imported"
        remedy = f"Install the extra `{extra}` with: {install_command(extra)}"
        raise AsrlmError(cause, remedy=remedy) from error
    except OSError as error:  # as when torchaudio is built for CUDA, and torch for the CPU
        cause = f"the package {module} is installed, but does not load ({error})"
        remedy = "Install it again, from the same source as the packages that it builds on."
        raise AsrlmError(cause, remedy=remedy) from error
