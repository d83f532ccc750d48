"""Training a neural model."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from asrlm.core.errors import StrPath
from asrlm.core.models.interfaces import LanguageModel
from asrlm.core.options import with_keywords
from asrlm.core.options.text import TrainingOptions
from asrlm.formats.files import check_output
from asrlm.formats.listing import text_files
from asrlm.formats.sources import TextSource, as_training_source
from asrlm.models.neural import loading
from asrlm.models.neural.settings import NeuralSettings
from asrlm.models.ngram.training import TrainingData

if TYPE_CHECKING:
    from asrlm.models.neural.training import Training


@with_keywords
def train_neural(
    text: TextSource,
    *,
    out: StrPath | None = None,
    training: TrainingOptions,
    settings: NeuralSettings,
    device: str = "cpu",
) -> LanguageModel[Any]:
    """With `out`, the model is saved there, and a run that was killed goes on where it was."""
    return train_network(text, out, training, settings, device).model


def train_network(
    text: TextSource,
    out: StrPath | None,
    options: TrainingOptions,
    settings: NeuralSettings,
    device: str,
) -> "Training":
    data = TrainingData(train=as_training_source(text), **vars(options))
    inputs = text_files(data.train, data.held_out, data.vocabulary)
    check_output(out, inputs=inputs, suffixes=[".safetensors"])
    return loading.train_neural(
        data, settings, device=device, out=None if out is None else Path(out)
    )
