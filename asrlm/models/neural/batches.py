"""Rows of tokens as (time, row) matrices, a limited number of steps at a time."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from asrlm.core.compute.arrays import Floats, Integers, slices
from asrlm.core.sentences.vocabulary import END_ID
from asrlm.models.neural.networks import Network
from asrlm.models.neural.units import Rows

SCORED_TOKENS = 1 << 12  # in one batch
SCORED_STEPS = 256


class Chunk(NamedTuple):
    """Some steps of some rows. The memory of a chunk's rows goes on to the next chunk."""

    rows: Integers
    steps: slice

    def places(self, text: Rows) -> tuple[Integers, Integers]:
        """Where each step of each row lies among the tokens, and where each row ends."""
        steps = np.arange(self.steps.start, self.steps.stop)[:, None]
        return text.offsets[self.rows] + steps, text.offsets[self.rows + 1]

    def tensors(
        self, text: Rows, device: torch.device, opening: int = END_ID
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The inputs, which steps are no padding, and the targets of those."""
        places, ends = self.places(text)
        inputs = text.tokens[np.minimum(places, ends) - 1].astype(np.int64)
        if self.steps.start == 0:
            inputs[0] = opening
        real = places < ends
        targets = text.tokens[places[real]].astype(np.int64)
        return (
            torch.from_numpy(inputs).to(device),
            torch.from_numpy(real).to(device),
            torch.from_numpy(targets).to(device),
        )


def batches_by_length(text: Rows, order: Integers, tokens: int, steps: int) -> list[list[Chunk]]:
    """Rows of like length go together, in chunks of about `tokens` and at most `steps` steps."""
    lengths = np.diff(text.offsets)
    order = order[np.argsort(-lengths[order], kind="stable")]
    batches, first = [], 0
    while first < len(order):
        longest = int(lengths[order[first]])
        rows = order[first : first + max(tokens // min(longest, steps), 1)]
        batches.append([Chunk(rows, part) for part in slices(0, longest, steps)])
        first += len(rows)
    return batches


@torch.inference_mode()
def score_rows(network: Network, text: Rows, memories: Tensor, opening: int = END_ID) -> Floats:
    """ln P of each token. Each row starts from its own memory, and first reads `opening`."""
    scores = np.empty(len(text.tokens))
    for batch in batches_by_length(text, np.arange(len(memories)), SCORED_TOKENS, SCORED_STEPS):
        memory = memories[torch.from_numpy(batch[0].rows)]
        for chunk in batch:
            inputs, real, targets = chunk.tensors(text, memories.device, opening)
            features, memory = network(inputs, memory)
            places, ends = chunk.places(text)
            found = network.log_probabilities(features[real], targets)
            scores[places[places < ends]] = found.cpu().numpy()
    return scores
