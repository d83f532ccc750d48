"""Spreads one step of counting over threads or, in shards of many blocks, over a cluster."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from asrlm.core.compute.arrays import Integers, row_blocks
from asrlm.core.compute.kernels import parallel_map
from asrlm.core.compute.shared_arrays import SharedArray
from asrlm.core.compute.workspace import Workspace
from asrlm.models.ngram.runs import Extensions, Runs, extend

BLOCKS_PER_SHARD = 16


def extensions(
    stream: Integers, runs: Runs, length: int, word_bits: int, workspace: Workspace
) -> Iterator[Extensions]:
    """What follows the runs of n-grams of this length, part by part in their order."""
    cluster = workspace.cluster
    if cluster is None:
        blocks = row_blocks(runs.offsets, workspace.block)
        yield from parallel_map(
            partial(extend, stream[length:], runs, word_bits, workspace), blocks
        )
        return
    inputs = [SharedArray.of(array, cluster.folder) for array in (stream, *runs)]
    on_worker = replace(workspace, room=None, cluster=None)
    task = partial(_extend_shard, inputs, length, word_bits, on_worker, cluster.folder)
    for shard in cluster.map(task, row_blocks(runs.offsets, BLOCKS_PER_SHARD * workspace.block)):
        yield Extensions(*(array.open() for array in shard))
        for array in shard:
            array.path.unlink()


def _extend_shard(
    inputs: list[SharedArray],
    length: int,
    word_bits: int,
    workspace: Workspace,
    folder: Path,
    rows: tuple[int, int],
) -> list[SharedArray]:
    stream, offsets, positions = (array.open() for array in inputs)
    runs = Runs(offsets[rows[0] : rows[1] + 1], positions)
    parts = extensions(stream, runs, length, word_bits, workspace)
    return [SharedArray.of(np.concatenate(part), folder) for part in zip(*parts, strict=True)]
