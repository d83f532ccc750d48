"""What each family of `recipes/librispeech/best.toml` takes to score the same hypotheses."""

import os
import tempfile
import time
from collections.abc import Iterator

import torch

import asrlm
from asrlm.core.compute.workspace import bounded_workspace
from asrlm.experiment.factory import ModelFactory
from asrlm.experiment.recipe import read_recipe
from asrlm.experiment.shipped import find_recipe
from asrlm.models.mixture.model import Mixture
from asrlm.search.lists.space import ListSpace
from benchmarks.harness import DATA, Row
from benchmarks.lists import lists_at

NBEST = DATA / "librispeech/nbest"
EVERY = 10  # of the chapters, which stay whole so that each utterance has its context


def some_chapters(name: str) -> ListSpace:
    whole = asrlm.read_hypotheses(NBEST / name).lists
    chapters = [utterance.rpartition("-")[0] for utterance in whole.utterances]
    chosen = sorted(set(chapters))[::EVERY]
    places = (at for at, chapter in enumerate(chapters) if chapter in chosen)
    return ListSpace(lists_at(whole, places))


def scoring() -> Iterator[Row]:
    """One run, with the model loaded, networks on one thread and no score cached. The recipe's LSTM
    is used if it has been trained in this folder."""
    torch.set_num_threads(1)
    experiment, out, _ = read_recipe(find_recipe("librispeech/best"), DATA)
    factory = ModelFactory(experiment, bounded_workspace(), out)
    space = some_chapters("test_other")
    dev = asrlm.read_transcripts(NBEST / "dev_other/reference.txt").texts
    with tempfile.TemporaryDirectory() as empty_cache:
        os.environ["ASRLM_CACHE"] = empty_cache
        for row in (row for row in experiment.rows if len(row.models) == 1):
            model = factory.model(row.models[0])
            model = model.tuned(dev) if isinstance(model, Mixture) else model
            model.score(["A FIRST CALL SETS THINGS UP"])
            start = time.process_time()
            space.with_models([model])
            seconds, count = time.process_time() - start, len(space.lists.texts)
            job = f"Score {count:,} hypotheses with {row.name}"
            each = f"{1000 * seconds / count:.3g} ms each"
            yield Row(job, f"CPU {seconds:.3g} s", "", "", each, "", None)


JOBS = [scoring]
