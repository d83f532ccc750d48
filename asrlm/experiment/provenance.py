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
    listing: Listing = {}

    def add(path: Path, files: list[Path]) -> None:
        listing[path] = list(dict.fromkeys([*listing.get(path, ()), *files]))

    for condition in experiment.conditions.values():
        for source in condition.sources():
            for path, files in source.listing().items():
                add(path, files)
    for plan in experiment.plans():
        if isinstance(plan, GivenModel) and isinstance(plan.source, Path):
            read = map(Path, model_files([plan.source], encoding=experiment.encoding))
            add(plan.source, [file for file in read if not file.is_dir()])
    named: list[object] = []
    describe(experiment, named.append)
    return (
        list_text(*(path for path in named if isinstance(path, Path) and path not in listing))
        | listing
    )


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
