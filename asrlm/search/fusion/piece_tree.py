"""The tree by which a beam search cuts what it spells into a model's pieces: longest match first.

Pieces alone would cut many words otherwise than their tokeniser does. So the tree also has every
run of pieces with which the model has seen a word begin, and such a word is cut exactly.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, ranges
from asrlm.core.models.ngram_tables import NgramTables
from asrlm.core.sentences.vocabulary import UNKNOWN_ID
from asrlm.search.fusion.pieces import FIRST, FIRST_BYTE, GOES_ON, REST
from asrlm.search.fusion.spelling_tree import (
    CHILD,
    KEY,
    OUTSIDE,
    PARENT,
    ROOT,
    SIBLING,
    WORD,
    best_below,
)

Run = tuple[int, ...]  # of pieces
LATER_BYTES = bytes(range(GOES_ON, FIRST_BYTE))


def piece_tree(
    tables: NgramTables, texts: Sequence[str], comparable: Callable[[str], str], *, has_runs: bool
) -> tuple[Integers, Floats]:
    """And each node's look-ahead. `texts` are by id. Of runs that spell alike, the first counts."""
    spelt = [comparable(text).encode() for text in texts]
    runs, logs = {}, [float(tables.log_probabilities[UNKNOWN_ID])]
    for run, log in _runs(tables, texts, tables.trie.order if has_runs else 1):
        if (text := b"".join(map(spelt.__getitem__, run))) not in runs:
            runs[text] = run
            logs.append(log)
    tree = _grown(runs)
    return tree, best_below(tree, np.array(logs))


def _runs(tables: NgramTables, texts: Sequence[str], longest: int) -> Iterator[tuple[Run, float]]:
    """Each piece, then each n-gram that starts a word and stays in it, with its ln P."""
    _, words, children = tables.trie
    spells, starts = np.array([[bool(text), text.startswith(" ")] for text in texts]).T
    for piece in np.flatnonzero(spells).tolist():
        yield (piece,), float(tables.log_probabilities[piece])
    entries = np.flatnonzero(starts)
    runs, logs = entries[:, None], tables.log_probabilities[entries]
    for _ in range(1, longest):
        sizes = children[entries + 1] - children[entries]
        longer, parents = ranges(children[entries], sizes), np.repeat(np.arange(len(sizes)), sizes)
        goes_on = (spells & ~starts)[words[longer]]
        entries, parents = longer[goes_on], parents[goes_on]
        runs = np.column_stack([runs[parents], words[entries]])
        logs = logs[parents] + tables.log_probabilities[entries]
        yield from zip(map(tuple, runs.tolist()), logs.tolist(), strict=True)


def _grown(runs: dict[bytes, Run]) -> Integers:
    """A node is some pieces still to be taken, and some text still to be cut. No letter leads to
    one that has such pieces, or whose text starts no run. WORD numbers the runs from 1."""
    prefixes = sorted({text[:size] for text in runs for size in range(1, len(text) + 1)})
    waiting: list[tuple[Run, bytes]] = [((), text) for text in prefixes]
    nodes = {key: node for node, key in enumerate(waiting, OUTSIDE + 1)} | {((), b""): ROOT}
    numbers = {text: number for number, text in enumerate(runs, 1)}
    rows = [[0] * (REST + 1) for _ in (ROOT, OUTSIDE)]
    for place, (run, text) in enumerate(waiting):  # which grows
        row = [0] * (REST + 1)
        if place < len(prefixes):
            row[KEY], row[WORD], row[PARENT] = text[-1], numbers.get(text, 0), nodes[(), text[:-1]]
            row[SIBLING], rows[row[PARENT]][CHILD] = rows[row[PARENT]][CHILD], len(rows)
        if not run:
            size = next((size for size in range(len(text), 0, -1) if text[:size] in runs), 0)
            run = runs.get(text[:size], (UNKNOWN_ID,))
            text = text[size:] if size else text[1:].lstrip(LATER_BYTES)
        if (rest := (run[1:], text)) not in nodes:
            nodes[rest] = OUTSIDE + 1 + len(waiting)
            waiting.append(rest)
        row[FIRST], row[REST] = run[0], nodes[rest]
        rows.append(row)
    return np.array(rows, np.int32)
