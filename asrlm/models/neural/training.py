"""Training by AdamW, with a rate that falls to zero, and early stopping on held-out text.

With averaging, the rate stops falling for the last epochs, and the model is the mean of the weights
after each of their updates (Polyak and Juditsky, 1992).
"""

import copy
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from asrlm.core.compute.arrays import slices
from asrlm.core.errors import AsrlmError, quote
from asrlm.core.notes import note
from asrlm.core.progress import progress
from asrlm.metrics.perplexity import perplexity_of
from asrlm.models.neural.batches import Chunk, score_rows
from asrlm.models.neural.checkpoint import (
    Position,
    checkpoint_path,
    read_checkpoint,
    write_checkpoint,
)
from asrlm.models.neural.loss import Loss
from asrlm.models.neural.model import NeuralModel
from asrlm.models.neural.networks import Dropout, Network
from asrlm.models.neural.settings import NeuralSettings
from asrlm.models.neural.storage import write_neural_model
from asrlm.models.neural.training_text import NetworkText
from asrlm.models.neural.units import Rows
from asrlm.models.ngram.training import TrainingData

PATIENCE = 3  # epochs without a better held-out perplexity
WARM_UP = 0.01  # the share of training in which the rate rises
WEIGHT_DECAY = {"word": 0.1, "char": 0.03}
GRADIENT_NORM = 1.0
UPDATES_PER_CHECKPOINT = 500


@dataclass(frozen=True)
class Training:
    model: NeuralModel  # as it was after the best epoch
    held_out: list[float]  # the perplexity after each epoch


def train(data: TrainingData, settings: NeuralSettings, device: str, out: Path | None) -> Training:
    place, checkpoint = _open_device(device), out and checkpoint_path(out)
    text = NetworkText.read(data, settings.shape)
    with torch.random.fork_rng(devices=[]):
        trainer = Trainer(text, settings, place, checkpoint)
        while not trainer.finished:
            trainer.run_epoch()
    trainer.network.load_state_dict(trainer.best)
    model = NeuralModel(trainer.network, text.units)
    if out is not None:
        write_neural_model(out, model)
        checkpoint_path(out).unlink(missing_ok=True)
    return Training(model, trainer.position.held_out)


class Trainer:
    def __init__(
        self,
        text: NetworkText,
        settings: NeuralSettings,
        device: torch.device,
        checkpoint: Path | None,
    ) -> None:
        self.text, self.settings, self.device, self.checkpoint = text, settings, device, checkpoint
        self.position = Position(settings, text.digest())
        self._seed()
        dropout = Dropout(settings.dropout_rate, settings.word_dropout, settings.weight_dropout)
        self.network = Network(settings.shape, len(text.units), dropout).to(device)
        self.mean = copy.deepcopy(self.network) if settings.average else self.network
        shares = (text.counts + 1) / (text.counts + 1).sum()
        self.network.biases.data.copy_(torch.from_numpy(np.log(shares)))  # start as a unigram
        self.loss = Loss(self.network, text.counts, settings.samples)
        matrices, vectors = (
            [p for p in self.network.parameters() if p.ndim == rank] for rank in (2, 1)
        )
        groups: list[dict[str, Any]] = [
            {"params": matrices},
            {"params": vectors, "weight_decay": 0},
        ]
        self.optimiser = torch.optim.AdamW(
            groups,
            betas=(0.9, 0.99),
            weight_decay=WEIGHT_DECAY[settings.unit],
            fused=True,
        )
        self.best: dict[str, torch.Tensor] = {}
        self.memory = self.network.empty_memory(0)
        if checkpoint is not None and checkpoint.exists():
            self._resume(checkpoint)

    @property
    def finished(self) -> bool:
        scores = self.position.held_out
        since_best = len(scores) - 1 - int(np.argmin(scores)) if scores else 0
        return len(scores) >= self.settings.epochs or since_best >= PATIENCE

    def run_epoch(self) -> None:
        epoch, epochs = len(self.position.held_out), self.settings.epochs
        rows, chunks = self.text.epoch(np.random.default_rng([self.settings.seed, epoch]))
        self.network.train()
        with progress(f"Epoch {epoch + 1} of {epochs}", len(chunks)) as advance:
            advance(self.position.chunk)
            for part in slices(self.position.chunk, len(chunks), UPDATES_PER_CHECKPOINT):
                self._seed()
                for index in range(part.start, part.stop):
                    done = (epoch + (index + 0.5) / len(chunks)) / epochs
                    falling = max(1 - done, self.settings.average / epochs)
                    self._update(rows, chunks[index], min(done / WARM_UP, falling))
                    if epoch >= epochs - self.settings.average:
                        self._add_to_mean()
                    advance(1)
                self.position.chunk = part.stop
                self._save()
        self._validate()
        self.position.chunk = 0
        self._save()

    def _update(self, rows: Rows, chunk: Chunk, share_of_rate: float) -> None:
        if chunk.steps.start == 0:
            self.memory = self.network.empty_memory(len(chunk.rows))
        inputs, real, targets = chunk.tensors(rows, self.device)
        loss, memory = self.loss(inputs, real, targets, self.memory)
        self.memory = memory.detach()
        self.optimiser.zero_grad()
        torch.autograd.backward(loss / inputs.numel())
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), GRADIENT_NORM)
        for group in self.optimiser.param_groups:
            group["lr"] = self.settings.peak_rate * share_of_rate
        self.optimiser.step()

    @torch.no_grad()
    def _add_to_mean(self) -> None:
        self.position.averaged += 1
        for mean, latest in zip(self.mean.parameters(), self.network.parameters(), strict=True):
            mean.lerp_(latest, 1 / self.position.averaged)

    def _validate(self) -> None:
        network = self.mean if self.position.averaged else self.network
        rows, scores = self.text.held_out_rows(), self.position.held_out
        memories = self.network.empty_memory(1).expand(len(rows.offsets) - 1, -1)
        total = float(score_rows(network.eval(), rows, memories).sum())
        perplexity = perplexity_of(total, self.text.held_out_words)
        if not math.isfinite(perplexity):
            if self.checkpoint is not None and not scores:
                self.checkpoint.unlink()
            raise AsrlmError("the training diverged", remedy="Lower --learning-rate.")
        if perplexity < min(scores, default=math.inf):
            self.best = {name: w.cpu().clone() for name, w in network.state_dict().items()}
        scores.append(perplexity)
        note(f"epoch {len(scores)}: held-out perplexity {perplexity:,.2f}")

    def _seed(self) -> None:
        """From the position alone, so that a resumed run draws what an unbroken one does."""
        place = [self.settings.seed, len(self.position.held_out), self.position.chunk]
        torch.manual_seed(int(np.random.SeedSequence(place).generate_state(1)[0]))

    def _save(self) -> None:
        if self.checkpoint is not None:
            groups = {
                str(key): state for key, state in self.optimiser.state_dict()["state"].items()
            }
            groups |= {"network": self.network.state_dict(), "best": self.best}
            groups |= {"mean": self.mean.state_dict()} if self.position.averaged else {}
            write_checkpoint(
                self.checkpoint, self.position, groups | {"rows": {"memory": self.memory}}
            )

    def _resume(self, checkpoint: Path) -> None:
        self.position, groups = read_checkpoint(checkpoint, self.position)
        self.network.load_state_dict(groups.pop("network"))
        if self.position.averaged:
            self.mean.load_state_dict(groups.pop("mean"))
        self.best, self.memory = (
            groups.pop("best", {}),
            groups.pop("rows")["memory"].to(self.device),
        )
        moments = {int(key): state for key, state in groups.items()}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        note(f"going on from {checkpoint}, in epoch {len(self.position.held_out) + 1}")


def _open_device(name: str) -> torch.device:
    try:
        torch.zeros(1, device=name).cpu()
    except Exception as error:  # which one depends on how torch was built
        reason = str(error).partition("\n")[0].partition(". ")[0]
        raise AsrlmError(
            f"cannot use the device {quote(name)} ({reason})",
            remedy="Give cpu, or a GPU that torch sees, such as cuda, cuda:1 or mps.",
        ) from None
    return torch.device(name)
