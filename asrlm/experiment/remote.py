"""An experiment's stages on a cluster: a row to a worker or, with few rows, batches of text."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Floats, slices
from asrlm.core.compute.shared_arrays import SharedArray
from asrlm.core.compute.workspace import bounded_workspace, default_limit, new_file
from asrlm.core.errors import AsrlmError, StrPath
from asrlm.core.models.interfaces import Scorer, for_decoding, score_sentences
from asrlm.core.progress import progress
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.experiment.dask_cluster import DaskCluster, Result
from asrlm.experiment.data_sets import Sets, open_data_sets, shared_request
from asrlm.experiment.factory import ModelFactory, TextPart
from asrlm.experiment.plan import Experiment, GivenModel, ModelPlan, NgramPlan, RowPlan
from asrlm.experiment.stage import Finished, Pending, run_rows
from asrlm.experiment.tuned import shortlisted
from asrlm.formats.plugins import active_plugins, plugin_checksums, using_plugins
from asrlm.models.loading import load_model
from asrlm.models.ngram.counts import SharedCounts
from asrlm.models.ngram.model import NgramModel

HYPOTHESES_PER_BATCH = 2_000


def run_on_cluster(
    experiment: Experiment,
    pending: Pending,
    sets: Sets,
    factory: ModelFactory,
    cluster: DaskCluster,
) -> Iterator[Finished]:
    all_lists = all(s.space.scores_whole_texts for pair in sets.values() for s in pair)
    if all_lists and len(pending) < cluster.workers:
        yield from run_rows(
            pending, sets, factory, partial(_in_batches, cluster, experiment.encoding)
        )
        return
    counts: dict[TextPart, SharedCounts] = {}
    trainers = []  # the files of the counts last as long as their trainers
    neighbours = cluster.workers_per_machine

    def factory_for(part: Experiment) -> Callable[[], ModelFactory]:
        """What makes a worker's factory for part of the experiment, with the counts it needs."""
        for plan in part.plans():
            if isinstance(plan, NgramPlan) and plan.part not in counts:
                trainers.append(factory.trainer(plan.part))
                counts[plan.part] = SharedCounts.of(trainers[-1].counts, cluster.folder)
        return partial(_factory, part, factory.out, dict(counts), cluster.folder, neighbours)

    futures, opened, with_plugins = [], None, partial(_with_plugins, _Plugins.in_use())
    for row, conditions in pending:
        part = replace(experiment, rows=[row])
        opened = opened or cluster.submit(
            with_plugins, partial(_open_sets, part, factory_for(part))
        )
        task = partial(_run_row, row, conditions, factory_for(replace(part, conditions={})))
        futures.append(cluster.submit(with_plugins, task, opened))
    for finished in cluster.as_completed(futures):
        yield from finished


@dataclass(frozen=True)
class _Plugins:
    files: tuple[Path, ...]
    checksums: tuple[str, ...]

    @staticmethod
    def in_use() -> "_Plugins":
        return _Plugins(active_plugins(), tuple(plugin_checksums().values()))


def _with_plugins(plugins: _Plugins, task: Callable[..., Result], *arguments: Any) -> Result:
    """A worker runs the files itself. Other code than the cache's keys cover is refused."""
    with using_plugins(plugins.files):
        if _Plugins.in_use() != plugins:
            remedy = "Run the command again. Workers that imported its modules need a restart."
            raise AsrlmError("a plugin has changed since the run began", remedy=remedy)
        return task(*arguments)


def _factory(
    part: Experiment,
    out: Path | None,
    counts: Mapping[TextPart, SharedCounts],
    folder: Path,
    neighbours: int,
) -> ModelFactory:
    """Made on the worker, since the memory that it shares with its neighbours is that machine's."""
    return ModelFactory(part, bounded_workspace(default_limit(neighbours), folder), out, counts)


def _open_sets(experiment: Experiment, new_factory: Callable[[], ModelFactory]) -> Sets:
    factory = new_factory()
    shared = shared_request(factory.out)
    return {
        name: shortlisted(*open_data_sets(c, shared), c.shortlist, factory)
        for name, c in experiment.conditions.items()
    }


def _run_row(
    row: RowPlan, conditions: Sequence[str], new_factory: Callable[[], ModelFactory], sets: Sets
) -> list[Finished]:
    return list(run_rows([(row, conditions)], sets, new_factory()))


def _in_batches(cluster: DaskCluster, encoding: str, plan: ModelPlan, model: Scorer) -> Scorer:
    """Workers load the model from a file. One that has none scores here."""
    model = for_decoding(model)
    if isinstance(model, NgramModel):
        path = new_file(cluster.folder, ".asrlm")
        model.save(path)
        return _BatchScorer(cluster, model, path, encoding)
    if isinstance(plan, GivenModel) and isinstance(plan.source, str | Path):
        return _BatchScorer(cluster, model, plan.source, encoding)
    return model


@dataclass(frozen=True)
class _SharedCorpus:
    words: SharedArray
    ids: SharedArray
    offsets: SharedArray

    @staticmethod
    def of(corpus: Corpus, folder: Path) -> "_SharedCorpus":
        ids, offsets = (SharedArray.of(array, folder) for array in (corpus.ids, corpus.offsets))
        return _SharedCorpus(SharedArray.of_words(corpus.words, folder), ids, offsets)

    def open(self) -> Corpus:
        return Corpus(self.words.open_words(), self.ids.open(), self.offsets.open())


@dataclass(frozen=True)
class _Scoring:
    """A call of `score`, small enough to send: its text stays in files."""

    model: StrPath
    encoding: str
    plugins: _Plugins
    run: Path  # so that a worker keeps no model from an earlier run
    sentences: _SharedCorpus
    history: _SharedCorpus
    starts: SharedArray
    stops: SharedArray

    def __call__(self, batch: slice) -> Floats:
        contexts = Contexts(self.history.open(), self.starts.open(), self.stops.open())
        model = _loaded(str(self.model), self.encoding, self.plugins, self.run)
        return score_sentences(model, self.sentences.open()[batch], contexts[batch])


@lru_cache(maxsize=1)
def _loaded(path: str, encoding: str, plugins: _Plugins, run: Path) -> Scorer:
    return for_decoding(_with_plugins(plugins, partial(load_model, path, encoding=encoding)))


class _BatchScorer:
    def __init__(self, cluster: DaskCluster, model: Scorer, path: StrPath, encoding: str) -> None:
        self._cluster, self._path, self._encoding = cluster, path, encoding
        self.vocabulary = getattr(model, "vocabulary", None)

    def score(self, sentences: Sequence[str], contexts: Sequence[str] | None = None) -> Floats:
        folder, before = self._cluster.folder, Contexts.of(contexts, len(sentences))
        scoring = _Scoring(
            self._path,
            self._encoding,
            _Plugins.in_use(),
            folder,
            _SharedCorpus.of(Corpus.of(sentences), folder),
            _SharedCorpus.of(before.history, folder),
            SharedArray.of(before.starts, folder),
            SharedArray.of(before.stops, folder),
        )
        parts, batches = [], slices(0, len(sentences), HYPOTHESES_PER_BATCH)
        with progress("Scoring on the cluster", len(sentences)) as advance:
            for scores in self._cluster.map(scoring, batches):
                parts.append(scores)
                advance(len(scores))
        return np.concatenate(parts)
