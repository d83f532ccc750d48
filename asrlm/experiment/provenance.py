"""What an experiment reads, and the record of it that goes with the results."""

import platform
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import asrlm
from asrlm.core.names import short_names
from asrlm.experiment.cache import Fingerprints, code_digest, describe
from asrlm.experiment.plan import Experiment, GivenModel, OwnText
from asrlm.formats.listing import Listing, list_text
from asrlm.formats.plugins import is_plugin_name, plugin_checksums, plugin_files
from asrlm.metrics.significance import RESAMPLES
from asrlm.models.loading import model_files
from asrlm.search.sources.kinds import Request

# Those that can change a figure, if they are installed.
LIBRARIES = (
    *("numpy", "scipy", "numba", "kenlm", "torch", "torchaudio", "transformers", "tokenizers"),
    *("regex", "sentencepiece", "unicode-rbnf", "whisper-normalizer"),
)


def list_inputs(experiment: Experiment) -> Listing:
    """Each path that the experiment names, with the files that are read for it."""
    found = [source.listing() for c in experiment.conditions.values() for source in c.sources()]
    for plan in experiment.plans():
        if isinstance(plan, GivenModel) and isinstance(plan.source, Path):
            parts = map(Path, model_files([plan.source], encoding=experiment.encoding))
            found.append({plan.source: [part for part in parts if not part.is_dir()]})
    found += [{file: [file] for file in plugin_files(name)} for name in _plugin_names(experiment)]
    listing: Listing = {}
    for path, files in (item for each in found for item in each.items()):
        listing[path] = list(dict.fromkeys([*listing.get(path, ()), *files]))
    named: list[object] = []
    describe(experiment, named.append)
    texts = (path for path in named if isinstance(path, Path) and path not in listing)
    return list_text(*texts) | listing


def provenance(
    experiment: Experiment, listing: Listing, prints: Fingerprints, precisions: Mapping[str, str]
) -> dict[str, Any]:
    """A folder has one checksum for all that is read from it."""
    checksums = {path: prints.checksum_of_all(path) for path in listing if path.is_dir()}
    for path in listing.keys() - checksums.keys():
        checksums |= {file: prints.checksum(file) for file in listing[path]}
    names = dict(zip(checksums, short_names(checksums), strict=True))

    def leaf(value: object) -> str:
        if isinstance(value, Path):
            return names.get(value, value.name)  # `FILE:unit=char` is no file itself
        return f"a {type(value).__name__} in memory"

    plugins = plugin_checksums()
    return {
        "version": asrlm.__version__,
        "code_sha256": code_digest(),
        "plugin_sha256": dict(zip(short_names(plugins), plugins.values(), strict=True)),
        "libraries": _library_versions(),
        "precision": precisions,
        "seed": experiment.seed,
        "resamples": RESAMPLES,
        "settings": describe(experiment, leaf),
        "input_sha256": {
            names[path]: checksums[path] for path in sorted(names, key=names.__getitem__)
        },
    }


def precisions_of(shared: Request) -> dict[str, str]:
    """That of the acoustic models, if any was used."""
    types = {str(model.recogniser.network.dtype) for model in shared.networks.values()}
    names = " ".join(sorted(name.removeprefix("torch.") for name in types))
    return {"acoustic_model": names} if names else {}


def _plugin_names(experiment: Experiment) -> list[str]:
    plans = (plan.plan if isinstance(plan, OwnText) else plan for plan in experiment.plans())
    names = (getattr(plan, key, None) for plan in plans for key in ("source", "smoothing"))
    return [str(name) for name in names if is_plugin_name(name)]


def _library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
