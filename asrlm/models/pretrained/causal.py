"""Causal models, such as GPT-2: ln P(W) = sum_t ln P(token_t | the tokens before it).

The start token is given, and the first token and the end token both count.

Hypotheses share long prefixes, so the model reads them as a tree: one row of tokens, in which a
token's position is its depth and it attends to its ancestors alone.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, takewhile
from typing import Any

import numpy as np
import torch

from asrlm.core.compute.arrays import Flags, offsets_of, row_sums, slices
from asrlm.models.pretrained.model import PretrainedModel, stated_limits
from asrlm.models.pretrained.pieces import Piece, causal_pieces
from asrlm.models.pretrained.settings import Settings

TREE_NODES, TREE_LIMIT = 128, 512
VOCABULARY_BLOCK = 512  # the logits of so many tokens stay in the processor's cache
# What configs call the width of local attention, which a tree's own mask would override.
LOCAL_WIDTHS = (
    "attention_chunk_size",
    "attention_window_size",
    "keep_window_size",
    "sliding_window",
    "sliding_window_size",
    "window_size",
)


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


class CausalModel(PretrainedModel):
    looks_ahead = False

    def __init__(self, network: Any, tokenizer: Any, settings: Settings) -> None:
        super().__init__(network, tokenizer, settings)
        ends = (tokenizer.eos_token_id, tokenizer.sep_token_id)
        if (end := next((token for token in ends if token is not None), None)) is None:
            remedy = "Name one as eos_token in tokenizer_config.json."
            raise self.refusal("the model has no end token", remedy)
        begin = end if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        self._start, self._end = _put_before_text(tokenizer) or [begin], end
        widths = stated_limits(network.config.get_text_config(), *LOCAL_WIDTHS)
        self._tree_width = min([self.window, *widths])

    def pieces(self, context: list[int], sentence: list[int]) -> list[Piece]:
        given = [*self._start, *context]
        return list(causal_pieces([*given, *sentence, self._end], len(given), self.window))

    def score_pieces(self, pieces: Iterable[Piece]) -> Iterator[dict[Piece, float]]:
        width = self._tree_width if self.reads_trees else 0
        in_trees: list[Piece] = []
        in_rows: list[Piece] = []
        for piece in pieces:
            (in_trees if len(piece.tokens) <= width else in_rows).append(piece)
        trees = grow_trees(in_trees, TREE_NODES, min(TREE_LIMIT, width))
        with self.precision():
            yield from chain(
                map(self.score_trees, self.batches(trees, len)),
                map(self.score_rows, self.even_batches(in_rows, lambda piece: len(piece.tokens))),
            )

    @cached_property
    def reads_trees(self) -> bool:
        """Not every architecture takes a mask and positions, or ends in a plain linear layer.
        So a small tree must first give the scores that the model's own forward pass gives."""
        probe = [Piece(tokens, 1, len(tokens)) for tokens in self.probes()]
        try:
            found = self.score_trees(list(grow_trees(probe, TREE_NODES, TREE_LIMIT)))
        except Exception:  # each such architecture fails in a way of its own
            return False
        plain = map(self.score_rows, self.even_batches(probe, lambda piece: len(piece.tokens)))
        return all(abs(found[piece] - batch[piece]) < 1e-3 for batch in plain for piece in batch)

    @torch.inference_mode()
    def score_rows(self, pieces: Sequence[Piece]) -> dict[Piece, float]:
        """The pieces are of one length."""
        tokens = self.padded([piece.tokens for piece in pieces])
        logits, scores = self.logits(tokens), {}
        for row, piece in enumerate(pieces):
            distributions = logits[row, piece.first - 1 : piece.stop - 1].float().log_softmax(-1)
            targets = tokens[row, piece.first : piece.stop, None]
            scores[piece] = float(distributions.gather(1, targets).double().sum())
        return scores

    @torch.inference_mode()
    def score_trees(self, trees: Sequence[PrefixTree]) -> dict[Piece, float]:
        width = max(map(len, trees))
        visible = torch.tensor(np.stack([tree.ancestry(width) for tree in trees]))
        hidden = self.network.base_model(
            input_ids=self.padded([tree.tokens for tree in trees]),
            position_ids=self.padded([tree.depths for tree in trees]),
            attention_mask=torch.where(visible, 0.0, -torch.inf)[:, None].to(self.device),
            use_cache=False,
        )[0].flatten(0, 1)
        pieces = [piece for tree in trees for piece in tree.pieces]
        nodes = [
            row * width + node
            for row, tree in enumerate(trees)
            for piece, path in zip(tree.pieces, tree.paths, strict=True)
            for node in path[piece.first - 1 :]
        ]
        targets = [token for piece in pieces for token in piece.tokens[piece.first :]]
        scores = self._log_probabilities(hidden, *self.padded([nodes, targets])).cpu().numpy()
        offsets = offsets_of([piece.stop - piece.first for piece in pieces])
        return dict(zip(pieces, row_sums(scores, offsets).tolist(), strict=True))

    def _log_probabilities(
        self, hidden: torch.Tensor, nodes: torch.Tensor, targets: torch.Tensor
    ) -> torch.Tensor:
        """ln P(target | node), with one normaliser for each distinct node."""
        weights, biases = self._output_layer
        distinct, places = torch.unique(nodes, return_inverse=True)
        states = hidden[distinct].float()
        normalisers = [
            torch.addmm(biases[block], states, weights[block].T).float().logsumexp(1)
            for block in slices(0, len(weights), VOCABULARY_BLOCK)
        ]
        logits = (states[places] * weights[targets]).sum(1) + biases[targets]
        return logits - torch.stack(normalisers).logsumexp(0)[places]

    @cached_property
    def _output_layer(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Centred, which leaves a softmax as it is: GPT-2's logits lie near -100, where
        bfloat16 counts in steps of 0.5."""
        layer = self.network.get_output_embeddings()
        weights = layer.weight - layer.weight.mean(0)
        return weights, weights.new_zeros(len(weights)) if layer.bias is None else layer.bias


def _put_before_text(tokenizer: Any) -> list[int]:
    """The tokens that the tokeniser itself starts a text with: XGLM's is `</s>`, not its `<s>`."""
    encoded = tokenizer("a", return_special_tokens_mask=True)
    added = len(list(takewhile(bool, encoded["special_tokens_mask"])))
    return list(encoded["input_ids"][:added]) if added < len(encoded["input_ids"]) else []
