"""Which files are read for a path that a user names, for cache keys and the guard on outputs."""

import os
from pathlib import Path

from asrlm.core.transcripts import Transcripts
from asrlm.formats.sources import is_path
from asrlm.formats.transcripts.lines import librispeech_files

Listing = dict[Path, list[Path]]


def list_text(*sources: object) -> Listing:
    """For text and transcripts. Sentences in memory have no files."""
    listing: Listing = {}
    for source in sources:
        named = source.path if isinstance(source, Transcripts) else source
        items = named if isinstance(named, list | tuple) else [named]
        for path in map(Path, items if items and is_path(items[0]) else ()):
            listing[path] = librispeech_files(path) if os.path.isdir(path) else [path]  # noqa: PTH112
    return listing
