"""Training models, and measuring them on text."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice

from asrlm.core.compute.workspace import bounded_workspace
from asrlm.core.options import with_keywords
from asrlm.core.options.ngrams import NgramOptions, UnitOptions
from asrlm.core.options.text import TextOptions, TrainingOptions
from asrlm.experiment.dask_cluster import connect
from asrlm.formats.plugins import with_plugins
from asrlm.formats.sources import TextSource, as_training_source, text_blocks
from asrlm.metrics.perplexity import Perplexity, perplexity_of_blocks
from asrlm.models.loading import ModelSource, open_model
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.pieces import PieceData, PieceModel
from asrlm.models.ngram.training import Trainer, TrainingData


@with_plugins
@with_keywords
def train_ngram(
    text: TextSource, *, options: NgramOptions, units: UnitOptions
) -> NgramModel | PieceModel:
    """Train on files or sentences. Parameters follow a method's name: `additive:k=0.01`. A method
    of your own is an object, or `py:NAME` from the file `plugin`; see `asrlm.smoothing`.

    What does not fit in `memory` (such as "4G") goes to files in `temp`. `scheduler` is "local",
    the address of a Dask scheduler, or a Dask `Client`.
    """
    data = training_data(text, options)
    cut = PieceData.of(data, units) if units.cuts_words else None
    with trainer_of(cut or data, options) as trainer:
        model = trainer.train(options.smoothing, options.order, options.cutoffs)
    return PieceModel(model, cut.cutter) if cut else model


def training_data(text: TextSource, options: NgramOptions) -> TrainingData:
    return TrainingData(train=as_training_source(text), **vars(TrainingOptions.within(options)))


@contextmanager
def trainer_of(data: TrainingData, options: NgramOptions) -> Iterator[Trainer]:
    with connect(options.scheduler, options.temp) as cluster:
        workspace = bounded_workspace(options.memory, options.temp, cluster)
        yield Trainer(data, options.order, workspace=workspace, sentence_end=options.sentence_end)


@with_plugins
@with_keywords
def perplexity(
    text: TextSource,
    lm: ModelSource,
    *,
    sentence_end: bool = True,
    check: bool = False,
    options: TextOptions,
) -> Perplexity:
    """How well a model predicts files or sentences.

    With `check`, any model must first show that it sums to 1 within 1% on this text.
    """
    blocks = text_blocks(text, **vars(options))
    first = list(islice(blocks, 1))  # a fault in the text shows before a large model is loaded
    model = open_model(lm, encoding=options.encoding)
    return perplexity_of_blocks(model, chain(first, blocks), sentence_end=sentence_end, check=check)
