"""Where files that were joined end to end meet. FFmpeg does not find these places by itself."""

import re
import struct
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from asrlm.formats.audio.stream import damaged

OGG_PAGE = struct.Struct("<4sxB20xB")  # RFC 3533: the mark, the flags, the number of segments
OGG_FIRST_PAGE = 2
ID3_TAG = re.compile(rb"ID3[\x02-\x04]\x00.([\x00-\x7f]{4})[A-Z0-9\x00]{3}", re.DOTALL)
ID3_HEADER = 10  # bytes


def ogg_links(path: Path) -> list[tuple[int, int]]:
    """The byte ranges of a chain's links, each of which may have its own codec and rate."""
    starts, size, in_first_pages = [0], path.stat().st_size, True
    with path.open("rb") as file:
        while (header := file.read(OGG_PAGE.size)).startswith(b"OggS"):
            _, flags, segments = OGG_PAGE.unpack(header.ljust(OGG_PAGE.size, b"\0"))
            start = file.tell() - len(header)
            if flags & OGG_FIRST_PAGE and not in_first_pages:
                starts.append(start)
            in_first_pages = bool(flags & OGG_FIRST_PAGE)
            if file.seek(start + OGG_PAGE.size + segments + sum(file.read(segments))) > size:
                raise damaged(path, "it ends early")
    return list(pairwise([*starts, size]))


def without_tags(packets: Iterable[Any]) -> Iterator[Any]:
    """The tags between joined MP3 files come as packets, and a picture as many."""
    left = 0
    for packet in packets:
        data = bytes(packet)
        if left <= 0 and (tag := ID3_TAG.search(data)):
            size = sum(byte << 7 * place for place, byte in enumerate(reversed(tag[1])))
            left = tag.start() + ID3_HEADER + size
        if left <= 0 and b"APETAGEX" not in data:
            yield packet
        left -= len(data)
