"""Opens any source of hypotheses as a search space, emissions included."""

import os
from pathlib import Path

from asrlm.core.errors import AsrlmError
from asrlm.core.nbest import NBestLists
from asrlm.formats.emissions import holds_emissions, open_emissions
from asrlm.formats.options import ReadOptions
from asrlm.rescoring.search_space import SearchSpace
from asrlm.rescoring.sources import (
    HypothesisSource,
    holds_hypotheses,
    open_search_space,
    refuse_lattice_options,
)


def open_hypotheses(source: HypothesisSource, options: ReadOptions) -> SearchSpace:
    if isinstance(source, SearchSpace | NBestLists):
        return open_search_space(source, options)
    paths = [source] if isinstance(source, str | os.PathLike) else list(source)
    if options.format or not any(_are_emissions(Path(path), options) for path in paths):
        space = open_search_space(source, options)
        if options.labels is not None:
            cause = "labels are for emissions, and this is no .npz or .npy"
            raise AsrlmError(cause, path=paths[0], remedy="Leave them out.")
        return space
    from asrlm.acoustic.space import EmissionSpace

    refuse_lattice_options(options, paths[0], "emissions")
    return EmissionSpace(
        open_emissions(paths, options.labels, blank=options.blank, encoding=options.encoding)
    )


def _are_emissions(path: Path, options: ReadOptions) -> bool:
    """A folder of lists or lattices may have some array lying in it."""
    return holds_emissions(path) and not (path.is_dir() and holds_hypotheses(path, options))
