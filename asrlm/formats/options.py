"""What a user may need to say about a source of hypotheses."""

from dataclasses import dataclass
from pathlib import Path

from asrlm.formats.files import UTF8


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    format: str | None = None  # None: recognise it from the file
    encoding: str = UTF8
    manifest: Path | None = None  # gives the ids of NeMo's lists
