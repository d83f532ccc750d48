"""Rescoring that holds one batch of n-best lists at a time."""

import shutil
import sys
import tempfile
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from pathlib import Path

from asrlm.api.rescoring import Models, models_for
from asrlm.core.compute.workspace import temporary_files
from asrlm.core.models.interfaces import BackoffModel, for_decoding
from asrlm.core.weights import Weights
from asrlm.formats.files import create
from asrlm.formats.nbest.batches import ScatteredError
from asrlm.formats.transcripts import transcript_lines
from asrlm.search.first_pass import choose
from asrlm.search.sources import Source
from asrlm.search.space import SearchSpace

SPOOL_BYTES = 1 << 24  # of output in memory; the rest waits in a temporary file


def write_best(source: Source, lm: Models, weights: Weights | None, out: Path | None) -> None:
    """Write the transcripts that `rescore` chooses, to a file or to standard output, or nothing."""
    models = [for_decoding(model) for model in models_for(source, lm, weights)]
    deciding = source.request.deciding

    def write(batches: Iterable[SearchSpace]) -> None:
        with tempfile.SpooledTemporaryFile(SPOOL_BYTES) as spool:
            for space in batches:
                rescorer = space.deciding_with(models, deciding)
                (chosen, _), _ = choose(space, rescorer, weights, mbr=deciding.mbr)
                with temporary_files(None):
                    spool.writelines(f"{line}\n".encode() for line in transcript_lines(chosen, out))
            spool.seek(0)
            with create(out) if out else nullcontext(sys.stdout.buffer) as stream:
                shutil.copyfileobj(spool, stream)

    # Other models may read what was said before, which can lie in any batch.
    if all(isinstance(model, BackoffModel) for model in models):
        with suppress(ScatteredError):
            return write(source.batches())
    return write([source.space()])
