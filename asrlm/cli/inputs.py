"""Reads hypotheses with their references, in the same way for every command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import asrlm

if TYPE_CHECKING:
    from asrlm.core.transcripts import Transcripts
    from asrlm.formats.options import ReadOptions
    from asrlm.rescoring.search_space import SearchSpace


def read_inputs(
    hyps: list[Path],
    ref: Path | None,
    *,
    format: str | None,
    manifest: Path | None,
    missing: str,
    encoding: str,
    **options: Any,
) -> "tuple[SearchSpace, Transcripts | None]":
    """`options` go to `read_hypotheses`."""
    from asrlm.formats.nbest.nemo import manifest_among
    from asrlm.formats.sources import open_references, split_formats

    format, of_references = split_formats(format)
    manifest = manifest or manifest_among(ref, encoding)
    space = asrlm.read_hypotheses(
        hyps, format=format, manifest=manifest, encoding=encoding, **options
    )
    if ref is None:
        return space, None
    first_pass = space.first_pass()
    return space, open_references(ref, first_pass, missing, format=of_references, encoding=encoding)


def read_options(*, format: str | None, **options: Any) -> "ReadOptions":
    """For hypotheses that have no references."""
    from asrlm.formats.options import ReadOptions
    from asrlm.formats.sources import split_formats

    return ReadOptions(format=split_formats(format)[0], **options)
