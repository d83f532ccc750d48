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
from asrlm.models.pretrained.chunks import Chunk, causal_chunks
from asrlm.models.pretrained.model import PretrainedModel, stated_limits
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
    """Nodes are numbered depth first. A chunk's path has a node for each token but its last,
    since nothing is predicted from that."""

    tokens: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    chunks: list[Chunk] = field(default_factory=list)
    paths: list[list[int]] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.tokens)

    def shared_path(self, chunk: Chunk) -> list[int]:
        """The nodes that a chunk has in common with the last one that was added."""
        pairs = zip(self.paths[-1] if self.paths else [], chunk.tokens[:-1], strict=False)
        return [node for node, _ in takewhile(lambda p: self.tokens[p[0]] == p[1], pairs)]

    def add(self, chunk: Chunk) -> None:
        path = self.shared_path(chunk)
        for depth in range(len(path), len(chunk.tokens) - 1):
            path.append(len(self.tokens))
            self.tokens.append(chunk.tokens[depth])
            self.depths.append(depth)
        self.chunks.append(chunk)
        self.paths.append(path)

    def ancestry(self, size: int) -> Flags:
        """Whether node j is node i or above it. Padding, up to `size`, sees only itself."""
        on_one_path = np.eye(size, dtype=np.bool_)
        for path in self.paths:
            on_one_path[np.ix_(path, path)] = True
        return np.tril(on_one_path)


def grow_trees(chunks: Iterable[Chunk], size: int, limit: int) -> Iterator[PrefixTree]:
    """Attention is quadratic in a row, so a tree that has `size` nodes ends where that repeats
    little of it, and none grows past `limit`."""
    tree = PrefixTree()
    for chunk in sorted(chunks):
        shared = len(tree.shared_path(chunk))
        grown = len(tree) + len(chunk.tokens) - 1 - shared
        if tree and (grown > limit or (len(tree) >= size and shared <= len(tree) // 64)):
            yield tree
            tree = PrefixTree()
        tree.add(chunk)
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

    def chunks(self, context: list[int], sentence: list[int]) -> list[Chunk]:
        given = [*self._start, *context]
        return list(causal_chunks([*given, *sentence, self._end], len(given), self.window))

    def score_chunks(self, chunks: Iterable[Chunk]) -> Iterator[dict[Chunk, float]]:
        width = self._tree_width if self.reads_trees else 0
        in_trees: list[Chunk] = []
        in_rows: list[Chunk] = []
        for chunk in chunks:
            (in_trees if len(chunk.tokens) <= width else in_rows).append(chunk)
        trees = grow_trees(in_trees, TREE_NODES, min(TREE_LIMIT, width))
        with self.precision():
            yield from chain(
                map(self.score_trees, self.batches(trees, len)),
                map(self.score_rows, self.even_batches(in_rows, lambda chunk: len(chunk.tokens))),
            )

    @cached_property
    def reads_trees(self) -> bool:
        """Not every architecture takes a mask and positions, or ends in a plain linear layer.
        So a small tree must first give the scores that the model's own forward pass gives."""
        probe = [Chunk(tokens, 1, len(tokens)) for tokens in self.probes()]
        try:
            found = self.score_trees(list(grow_trees(probe, TREE_NODES, TREE_LIMIT)))
        except Exception:  # each such architecture fails in a way of its own
            return False
        plain = map(self.score_rows, self.even_batches(probe, lambda chunk: len(chunk.tokens)))
        return all(abs(found[chunk] - batch[chunk]) < 1e-3 for batch in plain for chunk in batch)

    @torch.inference_mode()
    def score_rows(self, chunks: Sequence[Chunk]) -> dict[Chunk, float]:
        """The chunks are of one length."""
        tokens = self.padded([chunk.tokens for chunk in chunks])
        logits, scores = self.logits(tokens), {}
        for row, chunk in enumerate(chunks):
            distributions = logits[row, chunk.first - 1 : chunk.stop - 1].float().log_softmax(-1)
            targets = tokens[row, chunk.first : chunk.stop, None]
            scores[chunk] = float(distributions.gather(1, targets).double().sum())
        return scores

    @torch.inference_mode()
    def score_trees(self, trees: Sequence[PrefixTree]) -> dict[Chunk, float]:
        width = max(map(len, trees))
        visible = torch.tensor(np.stack([tree.ancestry(width) for tree in trees]))
        hidden = self.network.base_model(
            input_ids=self.padded([tree.tokens for tree in trees]),
            position_ids=self.padded([tree.depths for tree in trees]),
            attention_mask=torch.where(visible, 0.0, -torch.inf)[:, None].to(self.device),
            use_cache=False,
        )[0].flatten(0, 1)
        chunks = [chunk for tree in trees for chunk in tree.chunks]
        nodes = [
            row * width + node
            for row, tree in enumerate(trees)
            for chunk, path in zip(tree.chunks, tree.paths, strict=True)
            for node in path[chunk.first - 1 :]
        ]
        targets = [token for chunk in chunks for token in chunk.tokens[chunk.first :]]
        scores = self._log_probabilities(hidden, *self.padded([nodes, targets])).cpu().numpy()
        offsets = offsets_of([chunk.stop - chunk.first for chunk in chunks])
        return dict(zip(chunks, row_sums(scores, offsets).tolist(), strict=True))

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
