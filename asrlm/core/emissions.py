"""What a CTC network gives: for each frame of an utterance, ln P of each label."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from asrlm.core.arrays import Floats
from asrlm.core.errors import StrPath

SEPARATORS = ("|", "<space>", "[space]")
PIECE_START = "\u2581"  # SentencePiece's mark for the space before a word
PIECE_CONTINUATION = "##"  # WordPiece marks the other pieces instead
UNKNOWN_LETTER = "\u2047"
KEPT_BYTES = 1 << 28

_BYTE = re.compile(r"<0x([0-9A-F]{2})>")
_TAG = re.compile(r"<[^<>]+>|\[[^\[\]]+\]")


@dataclass(frozen=True, kw_only=True)
class Labels:
    names: tuple[str, ...]  # by column
    blank: int
    frame_shift: float = 0.02

    @cached_property
    def spellings(self) -> list[bytes]:
        """What each label adds to a text, in UTF-8. A space ends a word; tags add nothing."""
        is_wordpiece = any(
            name[:2] == PIECE_CONTINUATION and name.strip("#") for name in self.names
        )
        has_pieces = any(PIECE_START in name for name in self.names)

        def spell(name: str) -> bytes:
            if byte := _BYTE.fullmatch(name):
                return re.sub(rb"\s", b" ", bytes.fromhex(byte[1]))
            if name.lower() in SEPARATORS and not (has_pieces and name == "|"):
                name = " "
            elif _TAG.fullmatch(name):
                name = UNKNOWN_LETTER if name[1:-1].lower() == "unk" else ""
            elif is_wordpiece:
                name = name[2:] if name.startswith(PIECE_CONTINUATION) else f" {name}"
            return re.sub(rf"[\s{PIECE_START}]", " ", name).encode(errors="replace")

        return [b"" if i == self.blank else spell(name) for i, name in enumerate(self.names)]


class Emissions(Mapping[str, Floats]):
    """Utterance id -> float32 (frames, labels). Each is read when it is first needed, and the
    first `KEPT_BYTES` stay in memory for the next search."""

    def __init__(
        self,
        readers: Mapping[str, Callable[[], Floats]],
        labels: Labels,
        path: StrPath | None = None,
    ) -> None:
        self.labels, self.path, self._readers = labels, path, readers
        self._kept: dict[str, Floats] = {}
        self._room = KEPT_BYTES

    def __len__(self) -> int:
        return len(self._readers)

    def __iter__(self) -> Iterator[str]:
        return iter(self._readers)

    def __contains__(self, utterance: object) -> bool:
        return utterance in self._readers

    def __getitem__(self, utterance: str) -> Floats:
        if utterance in self._kept:
            return self._kept[utterance]
        frames = self._readers[utterance]()
        if frames.nbytes <= self._room:
            self._room -= frames.nbytes
            self._kept[utterance] = frames
        return frames

    def __repr__(self) -> str:
        return f"Emissions({len(self):,} utterances, {len(self.labels.names):,} labels)"
