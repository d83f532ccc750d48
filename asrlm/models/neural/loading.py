"""The ways into this package, which say what to install if torch is missing."""

from pathlib import Path
from typing import TYPE_CHECKING

from asrlm.core.errors import StrPath, import_extra
from asrlm.core.models.interfaces import Scorer
from asrlm.models.neural.settings import NeuralSettings
from asrlm.models.ngram.training import TrainingData

if TYPE_CHECKING:
    from asrlm.models.neural.training import Training


def load_neural(path: StrPath) -> Scorer:
    import_extra("torch", extra="neural")
    from asrlm.models.neural.storage import read_neural_model

    return read_neural_model(path)


def train_neural(
    data: TrainingData, settings: NeuralSettings, *, device: str = "cpu", out: Path | None = None
) -> "Training":
    """With `out`, the model is saved there, and a run that was killed goes on where it was."""
    for package in ("torch", "safetensors"):
        import_extra(package, extra="neural")
    from asrlm.models.neural.training import train

    return train(data, settings, device, out)
