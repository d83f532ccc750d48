"""What a CTC network gives: for each frame of an utterance, ln P of each label."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.text.pieces import WORD_START

SEPARATORS = ("|", "<space>", "[space]", "</w>")
PIECE_CONTINUATION = "##"  # WordPiece marks all pieces of a word but the first
PIECE_JOIN, PIECE_END = "@@", "</w>"  # subword-nmt's marks, after a piece that goes on or not
BYTE_SPACE = "\u0120"
UNKNOWN_LETTER = "\u2047"
KEPT_BYTES = 1 << 28

# GPT-2 writes a printable byte as itself, and the others, in order, as the letters from U+0100.
_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
BYTE_ALPHABET = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(0x100 + n): byte for n, byte in enumerate(sorted({*range(0x100)} - {*_PRINTABLE}))
}

_BYTE = re.compile(r"<0x([0-9A-F]{2})>")
_TAG = re.compile(r"<[^<>]+>|\[[^\[\]]+\]")


@dataclass(frozen=True, kw_only=True)
class Labels:
    names: tuple[str, ...]  # by column
    blank: int
    frame_shift: float | None = None

    def seconds_per_frame(self) -> float:
        if self.frame_shift is None:
            cause = "word times need the length of a frame, which these emissions do not state"
            remedy = "Give it with --frame-shift: 0.02 for wav2vec 2.0, 0.08 for FastConformer."
            raise AsrlmError(cause, remedy=remedy)
        return self.frame_shift

    @cached_property
    def spellings(self) -> list[bytes]:
        """What each label adds to a text, in UTF-8. A space ends a word; tags add nothing."""
        pieces = [name for name in self.names if not _TAG.fullmatch(name)]
        is_byte_level = _is_byte_level(pieces)
        is_wordpiece = any(name[:2] == PIECE_CONTINUATION and name.strip("#") for name in pieces)
        marks_joins = any(name.endswith(PIECE_JOIN) and name.strip("@") for name in pieces)
        has_pieces = is_byte_level or any(WORD_START in name for name in pieces)

        def spell(name: str) -> bytes:
            if byte := _BYTE.fullmatch(name):
                return bytes.fromhex(byte[1])
            if name.lower() in SEPARATORS and not (has_pieces and name == "|"):
                name = " "
            elif _TAG.fullmatch(name):
                name = UNKNOWN_LETTER + " " * marks_joins if name[1:-1].lower() == "unk" else ""
            elif is_byte_level:
                return bytes(BYTE_ALPHABET[letter] for letter in name)
            elif is_wordpiece and not has_pieces:
                name = name[2:] if name.startswith(PIECE_CONTINUATION) else f" {name}"
            elif marks_joins and not has_pieces:
                name = name[:-2] if name.endswith(PIECE_JOIN) else f"{name} "
            elif name.endswith(PIECE_END):
                name = f"{name.removesuffix(PIECE_END)} "
            return re.sub(rf"[\s{WORD_START}]", " ", name).encode(errors="replace")

        return [
            b"" if column == self.blank else re.sub(rb"\s", b" ", spell(name))
            for column, name in enumerate(self.names)
        ]


def _is_byte_level(pieces: list[str]) -> bool:
    """GPT-2's mark for a space is also a Maltese letter, but letters come with a separator."""
    spaced = [name for name in pieces if name.startswith(BYTE_SPACE)]
    letters = set("".join(pieces))
    are_letters = spaced == [BYTE_SPACE] and "|" in pieces and letters != BYTE_ALPHABET.keys()
    return bool(spaced) and letters <= BYTE_ALPHABET.keys() and not are_letters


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
