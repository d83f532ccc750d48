"""Training models, and measuring them on text."""

from collections.abc import Sequence
from itertools import chain, islice

from asrlm.core.compute.workspace import bounded_workspace
from asrlm.core.errors import StrPath
from asrlm.core.options import with_keywords
from asrlm.core.options.text import TextOptions, TrainingOptions
from asrlm.experiment.dask_cluster import Scheduler, connect
from asrlm.formats.sources import TextSource, as_training_source, text_blocks
from asrlm.metrics.perplexity import Perplexity, perplexity_of_blocks
from asrlm.models.loading import ModelSource, open_model
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.training import Trainer, TrainingData


@with_keywords
def train_ngram(
    text: TextSource,
    *,
    smoothing: str = "modified-kneser-ney",
    order: int = 3,
    prune: Sequence[int] = (),
    memory: str | int | None = None,
    temp: StrPath | None = None,
    scheduler: Scheduler | None = None,
    training: TrainingOptions,
) -> NgramModel:
    """Train on files or sentences. Parameters follow a method's name: `additive:k=0.01`.

    What does not fit in `memory` (such as "4G") goes to files in `temp`. `scheduler` is "local",
    the address of a Dask scheduler, or a Dask `Client`.
    """
    data = TrainingData(train=as_training_source(text), **vars(training))
    with connect(scheduler, temp) as cluster:
        trainer = Trainer(data, order, workspace=bounded_workspace(memory, temp, cluster))
        return trainer.train(smoothing, order, prune)


@with_keywords
def perplexity(text: TextSource, lm: ModelSource, *, options: TextOptions) -> Perplexity:
    """How well a model predicts files or sentences."""
    blocks = text_blocks(text, **vars(options))
    first = list(islice(blocks, 1))  # a fault in the text shows before a large model is loaded
    return perplexity_of_blocks(open_model(lm, encoding=options.encoding), chain(first, blocks))
