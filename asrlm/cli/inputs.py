"""Names hypotheses with their references, in the same way for every command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from asrlm.search.sources import Source


def source_of(hyps: list[Path], ref: Path | None, *, missing: str, **options: Any) -> "Source":
    from asrlm.formats.options import ReadOptions
    from asrlm.search.sources import Source

    return Source(hyps, ref, ReadOptions(**options), missing)
