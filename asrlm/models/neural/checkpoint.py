"""All that training needs to go on after a kill, as if nothing had happened."""

from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor

from asrlm.core.errors import AsrlmError
from asrlm.formats.models.tensors import read_tensors, write_tensors
from asrlm.models.neural.settings import NeuralSettings

Groups = dict[str, dict[str, Tensor]]


@dataclass
class Position:
    settings: NeuralSettings
    text_digest: str
    held_out: list[float] = field(default_factory=list)  # the perplexity after each epoch
    chunk: int = 0  # the next one of the running epoch
    averaged: int = 0  # updates


def checkpoint_path(model: Path) -> Path:
    return model.with_name(f"{model.name}.checkpoint")


def write_checkpoint(path: Path, position: Position, groups: Groups) -> None:
    arrays = {
        f"{group}/{name}": tensor.detach().cpu().contiguous().numpy()
        for group, tensors in groups.items()
        for name, tensor in tensors.items()
    }
    write_tensors(path, position, arrays)


def read_checkpoint(path: Path, start: Position) -> tuple[Position, Groups]:
    position, arrays = read_tensors(path, Position)
    before, now = vars(position.settings), vars(start.settings)
    changes = [f"{name} {value}" for name, value in before.items() if value != now[name]]
    if changes or position.text_digest != start.text_digest:
        raise AsrlmError(
            f"this unfinished training had {', '.join(changes) or 'another text or vocabulary'}",
            path=path,
            remedy="Repeat its command to finish it, or delete this file to start afresh.",
        )
    groups: Groups = {}
    for key, array in arrays.items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = torch.tensor(array)
    return position, groups
