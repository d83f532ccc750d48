"""Kaldi's binary archives: a key, one space and an OpenFst vector FST, again and again.

    state:  final weight, 64-bit number of arcs, arcs
    arc:    input label, output label, weight, next state
    weight: graph cost, acoustic cost and, in a CompactLattice, a count and that many transition ids

All of these are 32-bit and little-endian unless stated.
"""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.compute.kernels import kernel
from asrlm.core.errors import AsrlmError, quote
from asrlm.core.hypotheses.lattice_draft import END, Draft
from asrlm.core.hypotheses.nbest import ACOUSTIC, OLD_LM
from asrlm.core.options.hypotheses import ReadOptions
from asrlm.formats.files import open_bytes
from asrlm.formats.lattices.cells import are_scores
from asrlm.formats.lattices.symbols import Symbols

MAGIC = b"\xd6\xfd\xb2\x7e"  # opens every binary FST
OPENING = re.compile(rb"([^\s\0]+) " + re.escape(MAGIC))
HEADER = re.compile(
    OPENING.pattern + rb"\x06\0\0\0vector(\x10\0\0\0compactlattice44|\x08\0\0\0lattice4)(.{40})",
    re.DOTALL,
)
HEADER_NUMBERS = struct.Struct("<iiQqqq")  # version, flags, properties, start, states, arcs
CHUNK = 1 << 14
CUT_SHORT, DAMAGED = -1, -2
REMEDY = "Copy it again, or write it as text with Kaldi's lattice-copy."


class _Buffer:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self.data = stream, b""

    def grow(self) -> bool:
        """Double what is held, unless the file has ended."""
        more = self._stream.read(max(CHUNK, len(self.data)))
        self.data += more
        return bool(more)


def recognises(head: bytes) -> bool:
    return bool(OPENING.match(head))


def read(path: Path, options: ReadOptions, symbols: Symbols) -> Iterator[Draft]:
    with open_bytes(path) as stream:
        buffer, place = _Buffer(stream), "at its start"
        while (len(buffer.data) < CHUNK and buffer.grow()) or buffer.data:
            header = HEADER.match(buffer.data)
            numbers = header[3] if header else bytes(HEADER_NUMBERS.size)
            _, flags, _, start, states, _ = HEADER_NUMBERS.unpack(numbers)
            if not header or flags or states < 0:
                cause = f"the archive has no Kaldi lattice {place}"
                raise AsrlmError(cause, path=path, remedy=REMEDY)
            key, is_compact = header[1].decode(errors="replace"), b"compact" in header[2]
            while True:
                body = buffer.data[header.end() :]
                cells = np.frombuffer(body, "<i4", len(body) // 4)
                used, links = _walk_states(cells, states, is_compact)
                if used != CUT_SHORT or not buffer.grow():
                    break
            draft = None if used < 0 else _draft(key, path, start, cells, links, options, symbols)
            if draft is None:
                cause = f"the lattice {quote(key)} is cut off or damaged"
                raise AsrlmError(cause, path=path, remedy=REMEDY)
            yield draft
            buffer.data, place = body[4 * used :], f"after {quote(key)}"


def _draft(
    key: str,
    path: Path,
    start: int,
    cells: Integers,
    links: Integers,
    options: ReadOptions,
    symbols: Symbols,
) -> Draft | None:
    sources, targets, words, weights, frames = links.T
    with np.errstate(invalid="ignore"):  # damage can spell a signalling NaN
        graph, acoustic = (-cells.view("<f4")[weights + part].astype(float) for part in (0, 1))
    if not (are_scores(graph) & are_scores(acoustic) & (words >= 0)).all():
        return None
    kept = (targets != END) | np.isfinite(graph + acoustic)
    ids, labels = np.unique(words[kept], return_inverse=True)
    return Draft(
        utterance=key,
        path=path,
        nodes=np.arange(END, sources.max(initial=END) + 1),
        start=max(start, 0),
        end=END,
        sources=sources[kept],
        targets=targets[kept],
        labels=labels,
        spellings=symbols.spell(list(map(str, ids.tolist())), key, path),
        columns={ACOUSTIC: acoustic[kept], OLD_LM: graph[kept]},
        durations=frames[kept] * options.frame_shift if options.frame_shift else None,
        has_graph_costs=True,
    )


@kernel
def _walk_states(cells: Integers, states: int, is_compact: bool) -> tuple[int, Integers]:
    """The cells used, or a fault; and for each final weight and arc a row of source, target, word,
    the place of the weight, and frames."""
    links = np.empty((len(cells) // 4 + 1, 5), np.int64)
    at = count = 0
    for state in range(states):
        arc = arcs = 0
        while arc <= arcs:  # the final weight comes first, and goes for arc 0
            weight = at + (2 if arc else 0)
            if weight + 3 > len(cells):
                return CUT_SHORT, links[:0]
            ids = cells[weight + 2] if is_compact else 0
            after = weight + 2 + (1 + ids if is_compact else 0)
            if after + (1 if arc else 2) > len(cells):
                return CUT_SHORT, links[:0]
            if ids < 0 or cells[after] < 0:
                return DAMAGED, links[:0]
            if arc:
                frames = ids if is_compact else cells[at] > 0
                target, word = np.int64(cells[after]), np.int64(cells[at + 1])
                links[count] = state, target, word, weight, frames
            else:
                arcs = cells[after]
                links[count] = state, END, 0, weight, np.int64(ids)
            at, count, arc = after + (1 if arc else 2), count + 1, arc + 1
    return at, links[:count]
