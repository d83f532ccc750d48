"""Hypotheses share long prefixes. In a tree, a causal model reads each prefix only once.

A tree is given to the model as one row of tokens, in which a token's position is its depth and
it attends to its ancestors alone.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from asrlm.core.compute.arrays import Flags
from asrlm.models.pretrained.pieces import Piece


@dataclass
class PrefixTree:
    """Nodes are numbered depth first. A piece's path has a node for each token but its last,
    since nothing is predicted from that."""

    tokens: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    paths: list[list[int]] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.tokens)

    def shared_path(self, piece: Piece) -> list[int]:
        """The nodes that a piece has in common with the last one that was added."""
        pairs = zip(self.paths[-1] if self.paths else [], piece.tokens[:-1], strict=False)
        return [node for node, _ in takewhile(lambda p: self.tokens[p[0]] == p[1], pairs)]

    def add(self, piece: Piece) -> None:
        path = self.shared_path(piece)
        for depth in range(len(path), len(piece.tokens) - 1):
            path.append(len(self.tokens))
            self.tokens.append(piece.tokens[depth])
            self.depths.append(depth)
        self.pieces.append(piece)
        self.paths.append(path)

    def ancestry(self, size: int) -> Flags:
        """Whether node j is node i or above it. Padding, up to `size`, sees only itself."""
        on_one_path = np.eye(size, dtype=np.bool_)
        for path in self.paths:
            on_one_path[np.ix_(path, path)] = True
        return np.tril(on_one_path)


def grow_trees(pieces: Iterable[Piece], size: int, limit: int) -> Iterator[PrefixTree]:
    """Attention is quadratic in a row, so a tree that has `size` nodes ends where that repeats
    little of it, and none grows past `limit`."""
    tree = PrefixTree()
    for piece in sorted(pieces):
        shared = len(tree.shared_path(piece))
        grown = len(tree) + len(piece.tokens) - 1 - shared
        if tree and (grown > limit or (len(tree) >= size and shared <= len(tree) // 64)):
            yield tree
            tree = PrefixTree()
        tree.add(piece)
    if tree:
        yield tree
