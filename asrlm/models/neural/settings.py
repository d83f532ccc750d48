"""What a network is, and how it is trained."""

import math
from dataclasses import dataclass

from asrlm.core.errors import AsrlmError, choose

LEARNING_RATES = {"feedforward": 0.003, "rnn": 0.003, "lstm": 0.006}
DROPOUT = {"word": 0.2, "char": 0.0}


@dataclass(frozen=True, kw_only=True)
class Shape:
    architecture: str = "lstm"
    unit: str = "word"
    size: int = 256  # of each hidden layer, and of word embeddings
    layers: int = 1
    window: int = 4  # how many tokens a feed-forward network sees
    carry_state: bool = False  # from one sentence to the next

    def __post_init__(self) -> None:
        choose(self.architecture, LEARNING_RATES, "architecture")
        choose(self.unit, DROPOUT, "unit")
        _check_range("size", self.size, 1, 8192)
        _check_range("number of layers", self.layers, 1, 16)
        _check_range("window", self.window, 1, 64)


@dataclass(frozen=True, kw_only=True)
class NeuralSettings(Shape):
    epochs: int = 8
    dropout: float | None = None  # by default, that of the unit
    learning_rate: float | None = None  # by default, that of the architecture
    samples: int = 1000  # words that stand in for the vocabulary in training; 0 for all
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_range("number of epochs", self.epochs, 1)
        _check_range("dropout", self.dropout_rate, 0, 0.95)
        _check_range("learning rate", self.peak_rate, 1e-9, 1)
        _check_range("number of samples", self.samples, 0)
        _check_range("seed", self.seed, 0)

    @property
    def shape(self) -> Shape:
        return Shape(**{name: getattr(self, name) for name in vars(Shape())})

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
