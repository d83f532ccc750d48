"""What an experiment reads, and the record of it that goes with the results."""

from pathlib import Path
from typing import Any

import asrlm
from asrlm.core.names import short_names
from asrlm.experiment.cache import Fingerprints, code_digest, describe
from asrlm.experiment.plan import Experiment, GivenModel
from asrlm.formats.listing import Listing, list_text
from asrlm.metrics.significance import RESAMPLES
from asrlm.models.loading import model_files


def list_inputs(experiment: Experiment) -> Listing:
    """Each path that the experiment names, with the files that are read for it."""
    found = [source.listing() for c in experiment.conditions.values() for source in c.sources()]
    for plan in experiment.plans():
        if isinstance(plan, GivenModel) and isinstance(plan.source, Path):
            parts = map(Path, model_files([plan.source], encoding=experiment.encoding))
            found.append({plan.source: [part for part in parts if not part.is_dir()]})
    listing: Listing = {}
    for path, files in (item for each in found for item in each.items()):
        listing[path] = list(dict.fromkeys([*listing.get(path, ()), *files]))
    named: list[object] = []
    describe(experiment, named.append)
    texts = (path for path in named if isinstance(path, Path) and path not in listing)
    return list_text(*texts) | listing


def provenance(experiment: Experiment, listing: Listing, prints: Fingerprints) -> dict[str, Any]:
    """A folder has one checksum for all that is read from it."""
    checksums = {path: prints.checksum_of_all(path) for path in listing if path.is_dir()}
    for path in listing.keys() - checksums.keys():
        checksums |= {file: prints.checksum(file) for file in listing[path]}
    names = dict(zip(checksums, short_names(checksums), strict=True))

    def leaf(value: object) -> str:
        return names[value] if isinstance(value, Path) else f"a {type(value).__name__} in memory"

    return {
        "version": asrlm.__version__,
        "code_sha256": code_digest(),
        "seed": experiment.seed,
        "resamples": RESAMPLES,
        "settings": describe(experiment, leaf),
        "input_sha256": {
            names[path]: checksums[path] for path in sorted(names, key=names.__getitem__)
        },
    }
