"""A neural model as one safetensors file."""

from dataclasses import dataclass

import torch

from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.sentences.vocabulary import Vocabulary
from asrlm.formats.models.tensors import read_tensors, write_tensors
from asrlm.models.neural.model import NeuralModel
from asrlm.models.neural.networks import Network
from asrlm.models.neural.settings import Shape
from asrlm.models.neural.units import Units


@dataclass(frozen=True)
class Description:
    shape: Shape
    vocabulary: list[str]
    alphabet: list[str] | None


def write_neural_model(path: StrPath, model: NeuralModel) -> None:
    network, alphabet = model.network, model.units.alphabet
    description = Description(network.shape, [*model.vocabulary], [*alphabet] if alphabet else None)
    arrays = {name: weights.numpy() for name, weights in network.state_dict().items()}
    write_tensors(path, description, arrays)


def read_neural_model(path: StrPath) -> NeuralModel:
    description, arrays = read_tensors(path, Description)
    alphabet = Vocabulary(description.alphabet) if description.alphabet else None
    units = Units(Vocabulary(description.vocabulary), alphabet)
    with torch.device("meta"):  # no memory is taken until the shapes are known to agree
        network = Network(description.shape, len(units))
    weights = {name: torch.tensor(array, dtype=torch.float32) for name, array in arrays.items()}
    expected = {name: tensor.shape for name, tensor in network.state_dict().items()}
    if {name: w.shape for name, w in weights.items() if w.isfinite().all()} != expected:
        cause = "the weights are damaged, or not those of the network that the file describes"
        raise AsrlmError(cause, path=path, remedy="Copy or train it again.")
    network.load_state_dict(weights, assign=True)
    return NeuralModel(network, units)
