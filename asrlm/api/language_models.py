"""Training models, and measuring them on text."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

from asrlm.core.compute.workspace import bounded_workspace
from asrlm.core.errors import StrPath
from asrlm.experiment.dask_cluster import Scheduler, connect
from asrlm.formats.files import UTF8
from asrlm.formats.sources import TextSource, as_training_source, text_blocks
from asrlm.metrics.perplexity import Perplexity, perplexity_of_blocks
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
    keyed: bool | None = None,
    encoding: str = UTF8,
    prune: Sequence[int] = (),
    memory: str | int | None = None,
    temp: StrPath | None = None,
    scheduler: Scheduler | None = None,
) -> NgramModel:
    """Train on files or sentences. Parameters follow a method's name: `additive:k=0.01`.

    What does not fit in `memory` (such as "4G") goes to files in `temp`. `scheduler` is "local",
    the address of a Dask scheduler, or a Dask `Client`.
    """
    data = TrainingData(
        train=as_training_source(text),
        held_out=held_out,
        vocabulary=vocabulary,
        vocabulary_size=vocabulary_size,
        min_count=min_count,
        keyed=keyed,
        encoding=encoding,
    )
    with connect(scheduler, temp) as cluster:
        trainer = Trainer(data, order, workspace=bounded_workspace(memory, temp, cluster))
        return trainer.train(smoothing, order, prune)


def perplexity(
    text: TextSource, lm: ModelSource, *, keyed: bool | None = None, encoding: str = UTF8
) -> Perplexity:
    """How well a model predicts files or sentences."""
    blocks = text_blocks(text, keyed=keyed, encoding=encoding)
    first = list(islice(blocks, 1))  # a fault in the text shows before a large model is loaded
    return perplexity_of_blocks(open_model(lm, encoding=encoding), chain(first, blocks))
