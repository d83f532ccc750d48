"""Training models, and measuring them on text."""

from collections.abc import Iterable

from asrlm.core.errors import StrPath
from asrlm.formats.files import UTF8
from asrlm.formats.sources import TextSource, open_text
from asrlm.metrics.perplexity import Perplexity, measure_perplexity
from asrlm.models.loading import ModelSource, open_model
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.training import Trainer, TrainingData


def train_ngram(
    text: TextSource,
    *,
    smoothing: str = "modified-kneser-ney",
    order: int = 3,
    vocabulary: StrPath | Iterable[str] | None = None,
    vocabulary_size: int | None = None,
    min_count: int | None = None,
    held_out: TextSource | None = None,
    keyed: bool = False,
    encoding: str = UTF8,
) -> NgramModel:
    """Train on files or sentences. Parameters follow a method's name: `additive:k=0.01`."""
    data = TrainingData(
        train=text,
        held_out=held_out,
        vocabulary=vocabulary,
        vocabulary_size=vocabulary_size,
        min_count=min_count,
        keyed=keyed,
        encoding=encoding,
    )
    return Trainer(data, order).train(smoothing, order)


def perplexity(
    text: TextSource, lm: ModelSource, *, keyed: bool = False, encoding: str = UTF8
) -> Perplexity:
    """How well a model predicts files or sentences."""
    sentences = open_text(text, keyed=keyed, encoding=encoding)
    return measure_perplexity(open_model(lm, encoding=encoding), sentences)
