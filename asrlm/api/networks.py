"""Training a neural model."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from asrlm.core.errors import StrPath, choose
from asrlm.core.models.interfaces import LanguageModel
from asrlm.core.options import with_keywords
from asrlm.core.options.text import TrainingOptions
from asrlm.formats.files import check_output
from asrlm.formats.listing import text_files
from asrlm.formats.sources import TextSource, as_training_source
from asrlm.models.neural import loading
from asrlm.models.neural.settings import NeuralSettings
from asrlm.models.ngram.training import TrainingData


@with_keywords
def train_neural(
    text: TextSource,
    *,
    out: StrPath | None = None,
    training: TrainingOptions,
    device: str = "cpu",
    **settings: Any,
) -> LanguageModel[Any]:
    """`settings` are the other options of `asrlm train-neural`, such as `size` and `epochs`.

    With `out`, the model is saved there, and a run that was killed goes on where it was.
    """
    for name in settings:
        choose(name, [field.name for field in fields(NeuralSettings)], "setting")
    data = TrainingData(train=as_training_source(text), **vars(training))
    inputs = text_files(data.train, data.held_out, data.vocabulary)
    check_output(out, inputs=inputs, suffixes=[".safetensors"])
    file = None if out is None else Path(out)
    return loading.train_neural(data, NeuralSettings(**settings), device=device, out=file).model
