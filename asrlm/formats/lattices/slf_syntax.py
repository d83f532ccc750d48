"""The `name=value` fields of an SLF file, sorted into header, nodes and links."""

import re
from dataclasses import dataclass, replace

import numpy as np

from asrlm.core.compute.arrays import Bytes, Flags, Integers
from asrlm.core.compute.kernels import kernel
from asrlm.core.errors import StrPath
from asrlm.core.sentences.fields import number_fields, split_fields
from asrlm.formats.lattices.cells import Cells

EQUALS, COMMENT = b"=#"
NODE, LINK = "I", "J"
SHORT_NAMES = {
    **{"UTTERANCE": "U", "SUBLAT": "S", "NODES": "N", "LINKS": "L"},
    **{"time": "t", "WORD": "W", "START": "S", "END": "E", "acoustic": "a", "language": "l"},
    "ngram": "n",
}

# A quoted value, or one with an escaped space. A quote that is never closed is a letter.
_QUOTED = re.compile(
    r"""(?<==)(?:(["'])((?:\\.|(?!\1)[^\\\n]){0,1000})\1(?=\s)"""
    r"""|((?:[^\s\\=]|\\.)*\\ (?:\S|(?<=\\) )*))"""
)
# SRILM prints a byte above 127 as a negative 32-bit number.
_ESCAPE = re.compile(rb"\\(037777777[67][0-7][0-7]|[0-3][0-7][0-7]|.)")
_NEEDS_ESCAPE = re.compile(r"""(?<![^=])["']|\\""")


@dataclass(frozen=True, eq=False)
class Records:
    """The lines of one kind. Field i is named `names[name_ids[i]]`, in record `records[i]`."""

    count: int
    names: list[str]
    name_ids: Integers
    records: Integers
    values: Cells

    def get(self, name: str) -> tuple[Integers, Cells]:
        """The records that have this field, and its values."""
        is_name = np.array([other == name for other in self.names], np.bool_)
        fields = np.flatnonzero(is_name[self.name_ids])
        records, values = self.records[fields], self.values.take(fields)
        values.require(
            np.diff(records, prepend=-1) > 0,
            f"is a second value for {name}=",
            "Put each node or link on its own line, and each lattice in its own file.",
        )
        return records, values


def parse_slf(text: str, path: StrPath, *, quoting: bool) -> tuple[Records, Records, Records]:
    """The header, as one record; the nodes; and the links."""
    body, _, last_line = text.rstrip().rpartition("\n")
    if last_line.strip() == ".":  # HTK's mark for the end of a lattice
        text = body + "\n"
    if quoting and any(sign in text for sign in ('="', "='", "\\ ")):
        text = _QUOTED.sub(_without_spaces, text)
    data, starts, ends, offsets = split_fields(text.encode())
    kept, signs, lines = _find_equal_signs(data, starts, ends, offsets)
    fields = Cells(data, starts[kept], ends[kept], lines, path)
    fields.require(signs > fields.starts, "is not of the form name=value")
    name_ids, spellings = number_fields(data, fields.starts, signs)
    names = [SHORT_NAMES.get(name, name) for name in spellings]
    values = replace(fields, starts=signs + 1)

    def lines_with(name: str) -> Flags:
        flags = np.zeros(len(offsets), np.bool_)
        flags[lines[name_ids == (names.index(name) if name in names else -1)]] = True
        return flags

    def records(flags: Flags, numbers: Integers) -> Records:
        own = np.flatnonzero(flags[lines])
        count = int(numbers[-1])
        return Records(count, names, name_ids[own], numbers[lines[own]] - 1, values.take(own))

    is_node, is_link = lines_with(NODE), lines_with(LINK)
    return (
        records(~(is_node | is_link), np.ones(len(offsets), np.int64)),
        records(is_node, np.cumsum(is_node)),
        records(is_link, np.cumsum(is_link)),
    )


def unescape(value: str) -> str:
    """HTK's strings: a backslash goes before a character, or before a byte in octal."""
    if "\\" not in value:
        return value
    data = _ESCAPE.sub(lambda m: bytes([int(m[1], 8) % 256]) if m[1][1:] else m[1], value.encode())
    try:
        return data.decode()
    except UnicodeDecodeError:  # bytes in an encoding that the file does not name: left in octal
        return value


def escape(word: str) -> str:
    return _NEEDS_ESCAPE.sub(r"\\\g<0>", word)


def _without_spaces(match: re.Match[str]) -> str:
    return re.sub(r"\\?[ \t]", r"\\040", match[3] or match[2])


@kernel
def _find_equal_signs(
    data: Bytes, starts: Integers, ends: Integers, offsets: Integers
) -> tuple[Integers, Integers, Integers]:
    """The fields outside comments, the place of each one's first `=` (or -1), and its line."""
    kept, signs, lines = np.empty((3, len(starts)), np.int64)
    count = 0
    for line in range(len(offsets) - 1):
        for field in range(offsets[line], offsets[line + 1]):
            at = starts[field]
            if data[at] == COMMENT:
                break
            while at < ends[field] and data[at] != EQUALS:
                at += 1
            kept[count], lines[count] = field, line + 1
            signs[count] = at if at < ends[field] else -1
            count += 1
    return kept[:count], signs[:count], lines[:count]
