"""What a network is, and how it is trained."""

import math
from dataclasses import dataclass

from asrlm.core.errors import AsrlmError, choose
from asrlm.core.options import Group, option

LEARNING_RATES = {"feedforward": 0.003, "rnn": 0.003, "lstm": 0.006}
DROPOUT = {"word": 0.2, "char": 0.0}


@dataclass(frozen=True, kw_only=True)
class Shape(Group):
    architecture: str = option("lstm", "feedforward|rnn|lstm", "Fixed window, Elman or LSTM.")
    unit: str = option("word", "word|char", "What it predicts.")
    size: int = option(256, "N", "Units in each layer, and in a word's embedding.")
    layers: int = option(1, "N", "Hidden layers.")
    window: int = option(4, "N", "Tokens that a feed-forward network sees.")
    carry_state: bool = option(False, None, "The text is in order: remember earlier sentences.")

    def __post_init__(self) -> None:
        choose(self.architecture, LEARNING_RATES, "architecture")
        choose(self.unit, DROPOUT, "unit")
        _check_range("size", self.size, 1, 8192)
        _check_range("number of layers", self.layers, 1, 16)
        _check_range("window", self.window, 1, 64)


@dataclass(frozen=True, kw_only=True)
class NeuralSettings(Shape):
    epochs: int = option(8, "N", "The most passes to make.")
    dropout: float | None = option(None, "P", "Default: 0.2 for words, 0 for characters.")
    word_dropout: float = option(
        0.0, "P", "The share of the vocabulary that an update cannot read."
    )
    weight_dropout: float = option(0.0, "P", "The share of the recurrent weights that it lacks.")
    average: int = option(0, "N", "Average the weights over the last N epochs.")
    learning_rate: float | None = option(None, "R", "The peak (default: lstm 0.006, else 0.003).")
    samples: int = option(1000, "N", "Train against a sample of N words; 0 for all of them.")
    seed: int = option(0, "N", "The random seed.")

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_range("number of epochs", self.epochs, 1)
        _check_range("dropout", self.dropout_rate, 0, 0.95)
        _check_range("word dropout", self.word_dropout, 0, 0.95)
        _check_range("weight dropout", self.weight_dropout, 0, 0.95)
        if self.weight_dropout and self.architecture == "feedforward":
            cause = "a feed-forward network has no recurrent weights"
            raise AsrlmError(cause, remedy="Leave out --weight-dropout.")
        _check_range("number of epochs to average", self.average, 0, self.epochs)
        _check_range("learning rate", self.peak_rate, 1e-9, 1)
        _check_range("number of samples", self.samples, 0)
        _check_range("seed", self.seed, 0)

    @property
    def shape(self) -> Shape:
        return Shape.within(self)

    @property
    def dropout_rate(self) -> float:
        return DROPOUT[self.unit] if self.dropout is None else self.dropout

    @property
    def peak_rate(self) -> float:
        given = self.learning_rate
        return LEARNING_RATES[self.architecture] if given is None else given


def _check_range(name: str, value: float, low: float, high: float = math.inf) -> None:
    if not low <= value <= high:
        allowed = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise AsrlmError(f"the {name} is {value}", remedy=f"It must be {allowed}.")
