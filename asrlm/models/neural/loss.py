"""The training loss, with a sample of words standing in for a large vocabulary.

Each word joins the sample S on its own, with probability q(w). Given the candidates S + {target},
Bayes' rule says which of them is the target:

    P(w | history, candidates) = softmax over the candidates of (logit(w) - ln q(w))

So maximising that trains the logits of the full softmax (Jean et al., 2015), which scoring uses.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from asrlm.core.compute.arrays import Floats, Integers
from asrlm.core.sentences.vocabulary import START_ID
from asrlm.models.neural.networks import Network


def inclusion_probabilities(counts: Integers, samples: int) -> Floats:
    """q(w) = min(1, c count(w)^0.75), with c such that S has `samples` words on average."""
    weights = (counts + 1.0) ** 0.75
    weights[START_ID] = 0
    descending = np.sort(weights)[::-1]
    # If the k commonest words are always in, the rest share samples - k.
    scales = (samples - np.arange(samples)) / np.cumsum(descending[::-1])[::-1][:samples]
    probabilities: Floats = np.minimum(weights * scales.max(), 1)
    return probabilities


class Loss:
    def __init__(self, network: Network, counts: Integers, samples: int) -> None:
        self._network, self._chances = network, None
        if network.tied and 0 < 2 * samples < len(counts):
            self._chances = network.biases.new_tensor(inclusion_probabilities(counts, samples))

    def __call__(
        self, inputs: Tensor, real: Tensor, targets: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The sum of the targets' losses, and the memory after the inputs."""
        network, chances = self._network, self._chances
        if chances is None:
            features, memory = network(inputs, memory)
            return -network.log_probabilities(features[real], targets).sum(), memory

        in_sample = torch.rand_like(chances) < chances
        sample = in_sample.nonzero()[:, 0]
        # One look-up for all three, so that the embeddings' gradient is filled only once.
        wanted = [inputs.flatten(), targets, sample]
        looked_up = functional.embedding(torch.cat(wanted), network.embeddings)
        embedded, of_targets, of_sample = torch.split(looked_up, list(map(len, wanted)))
        features, memory = network.read(inputs, embedded.view(*inputs.shape, -1), memory)
        features, biases = features[real], network.biases - chances.log()

        # Column 0 is the target's, unless the sample has it already.
        own = (features * of_targets).sum(1) + biases[targets]
        own = own.masked_fill(in_sample[targets], -torch.inf)
        logits = torch.cat([own[:, None], torch.addmm(biases[sample], features, of_sample.T)], 1)
        columns = (in_sample.cumsum(0) * in_sample)[targets]
        return functional.cross_entropy(logits, columns, reduction="sum"), memory
