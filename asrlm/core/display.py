"""How every result shows itself: in full by `print`, in a line by `repr`, and in a notebook."""

import html
import re
import textwrap
from collections.abc import Sequence
from typing import Protocol

LINE_WIDTH = 100
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Users' text with nothing left that a terminal would obey."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text)


def wrap(text: str, indent: str = "") -> str:
    """A paragraph for a terminal. `indent` is for the lines after the first."""
    shown = printable(re.sub(r"\s*\n\s*", " ", text).rstrip())
    return textwrap.fill(shown, LINE_WIDTH, subsequent_indent=indent, break_on_hyphens=False)


IF_ANY = {"if_any": True}  # marks a field that JSON leaves out while it is None


class Figure(Protocol):
    """Such as a table."""

    def as_text(self) -> str: ...

    def as_html(self) -> str: ...


class Result:
    """A subclass defines `_parts`, or only `__str__` if it has no table."""

    def __init_subclass__(cls) -> None:
        # `dataclass` writes a `__repr__` of every field, unless the class has one of its own.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def record(self) -> object:
        """What `--json` prints."""
        return self

    def _parts(self) -> Sequence[str | Figure]:
        """Paragraphs and tables, in order."""
        return [str(self)]

    def _summary(self) -> str:
        return str(self).partition("\n")[0]

    def __str__(self) -> str:
        return "\n\n".join(p if isinstance(p, str) else p.as_text() for p in self._parts())

    def __repr__(self) -> str:
        name, summary = type(self).__name__, printable(self._summary())
        room = LINE_WIDTH - len(name) - 2
        return f"{name}({summary if len(summary) <= room else summary[: room - 3] + '...'})"

    def _repr_html_(self) -> str:
        shown = (
            f"<pre>{html.escape(part)}</pre>" if isinstance(part, str) else part.as_html()
            for part in self._parts()
        )
        # The classes keep a notebook from reading the `$` of users' text as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(shown)}</div>'
