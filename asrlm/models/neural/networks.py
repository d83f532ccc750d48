"""Three ways to turn the tokens so far into features h_t, and one way to predict from those:

    P(token | history) = softmax(W h_t + b)

In a word model, W is the embedding matrix itself (Press and Wolf, 2017).

Tensors are (time, row, feature). A layer's memory is one vector a row, and starts as zeros.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.func import functional_call

from asrlm.core.compute.arrays import slices
from asrlm.core.sentences.vocabulary import START_ID
from asrlm.models.neural.settings import Shape

CHARACTER_EMBEDDING = 32
LOGITS_PER_BLOCK = 1 << 21
RECURRENT_WEIGHTS = "cell.weight_hh_l0"  # U, in a layer that has it


class Dropout(NamedTuple):
    """The shares that a training step drops. One mask holds for all the step's tokens."""

    features: float = 0.0  # variational dropout (Gal and Ghahramani, 2016)
    words: float = 0.0  # whole rows of the input embeddings (the same)
    weights: float = 0.0  # of the recurrent matrix (Merity et al., 2017)


NO_DROPOUT = Dropout()


class FixedWindow(nn.Module):
    """h_t = tanh(A [x_(t-n+1), ..., x_t] + a) (Bengio et al., 2003)."""

    def __init__(self, inputs: int, size: int, window: int) -> None:
        super().__init__()
        self.linear = nn.Linear(window * inputs, size)
        self.window, self.memory_size = window, (window - 1) * inputs

    def forward(self, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        steps, rows, width = inputs.shape
        past = torch.cat([memory.reshape(rows, self.window - 1, width).transpose(0, 1), inputs])
        windows = torch.cat([past[lag : lag + steps] for lag in range(self.window)], dim=2)
        return self.linear(windows).tanh(), windows[-1, :, width:]


class Elman(nn.Module):
    """h_t = tanh(A x_t + U h_(t-1) + a) (Elman, 1990; Mikolov et al., 2010)."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.cell, self.memory_size = nn.RNN(inputs, size), size

    def forward(self, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        features, last = self.cell(inputs, memory[None].contiguous())
        return features, last[0]


class Lstm(nn.Module):
    """Gates decide what a cell keeps, takes in and shows (Hochreiter and Schmidhuber, 1997)."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.cell, self.memory_size = nn.LSTM(inputs, size), 2 * size

    def forward(self, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        halves = tuple(half.contiguous() for half in memory[None].chunk(2, dim=2))
        features, last = self.cell(inputs, halves)
        return features, torch.cat(last, dim=2)[0]


def _layer(shape: Shape, inputs: int, *, lowest: bool) -> FixedWindow | Elman | Lstm:
    if shape.architecture == "feedforward":
        return FixedWindow(inputs, shape.size, shape.window if lowest else 1)
    return (Elman if shape.architecture == "rnn" else Lstm)(inputs, shape.size)


def _random_weights(rows: int, columns: int, deviation: float) -> nn.Parameter:
    weights = torch.empty(rows, columns)
    # Drawing for the outline that loading makes would import torch's compiler, which takes seconds.
    return nn.Parameter(weights if weights.is_meta else weights.normal_() * deviation)


class Network(nn.Module):
    def __init__(self, shape: Shape, symbols: int, dropout: Dropout = NO_DROPOUT) -> None:
        super().__init__()
        self.shape, self.dropout, self.tied = shape, dropout, shape.unit == "word"
        width = shape.size if self.tied else CHARACTER_EMBEDDING
        self.embeddings = _random_weights(symbols, width, 0.05 if self.tied else 1)
        layers = [_layer(shape, width, lowest=True)]
        layers += [_layer(shape, shape.size, lowest=False) for _ in range(1, shape.layers)]
        self.layers = nn.ModuleList(layers)
        self.memory_sizes = [layer.memory_size for layer in layers]
        if not self.tied:
            self.untied = _random_weights(symbols, shape.size, 0.05)
        self.biases = nn.Parameter(torch.zeros(symbols))

    @property
    def output_weights(self) -> Tensor:
        return self.embeddings if self.tied else self.untied

    def empty_memory(self, rows: int) -> Tensor:
        return self.biases.new_zeros(rows, sum(self.memory_sizes))

    def forward(self, tokens: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """The features after each token, and the memory after the last."""
        return self.read(tokens, nn.functional.embedding(tokens, self.embeddings), memory)

    def read(self, tokens: Tensor, embedded: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        dropout = self.dropout if self.training else NO_DROPOUT
        if dropout.words:
            embedded = embedded * _mask(self.biases, dropout.words)[tokens, None]
        features, memories = _drop_features(embedded, dropout.features), []
        parts = torch.split(memory, self.memory_sizes, dim=1)
        for layer, part in zip(self.layers, parts, strict=True):
            features, part = _drop_weights(layer, dropout.weights)(features, part)
            features = _drop_features(features, dropout.features)
            memories.append(part)
        return features, torch.cat(memories, dim=1)

    def logits(self, features: Tensor) -> Tensor:
        logits = nn.functional.linear(features, self.output_weights, self.biases)
        logits[..., START_ID] = -torch.inf
        return logits

    def log_probabilities(self, features: Tensor, targets: Tensor) -> Tensor:
        """ln P of one target for each row of features."""
        scores = [
            -nn.functional.cross_entropy(
                self.logits(features[block]), targets[block], reduction="none"
            )
            for block in slices(0, len(targets), max(LOGITS_PER_BLOCK // len(self.biases), 64))
        ]
        return torch.cat(scores)


def _mask(like: Tensor, share: float) -> Tensor:
    """0 for a random share, and 1 / (1 - share) for the rest, so that its mean is 1."""
    return nn.functional.dropout(torch.ones_like(like), share)


def _drop_features(features: Tensor, share: float) -> Tensor:
    return features * _mask(features[:1], share) if share else features


def _drop_weights(layer: nn.Module, share: float) -> Callable[..., Any]:
    if not share:
        return layer
    weights = layer.get_parameter(RECURRENT_WEIGHTS)
    dropped = {RECURRENT_WEIGHTS: weights * _mask(weights, share)}
    return lambda *inputs: functional_call(layer, dropped, inputs)
