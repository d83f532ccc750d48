"""Runs an experiment: the engine behind `compare`, `run` and `demo`."""

from pathlib import Path

import asrlm
from asrlm.core.notes import note
from asrlm.core.progress import progress
from asrlm.experiment.cache import Fingerprints, StageCache, code_digest
from asrlm.experiment.comparison import compare_outcomes
from asrlm.experiment.data_sets import open_data_sets
from asrlm.experiment.leaks import warn_of_leaks
from asrlm.experiment.plan import Experiment, GivenModel
from asrlm.experiment.stage import Outcome, run_stage
from asrlm.formats.files import check_folder
from asrlm.metrics.significance import RESAMPLES
from asrlm.report.folder import write_results
from asrlm.report.results import Results

CACHE_FOLDER = ".cache"


def run_experiment(experiment: Experiment, out: Path | None) -> Results:
    """With a folder, finished stages are kept there, and the results are written to it."""
    if out is not None:
        check_folder(out)
    workshop, fingerprints = experiment.workshop(out), Fingerprints()
    cache = StageCache(out and out / CACHE_FOLDER)
    keys = {
        (row.name, name): fingerprints.key(
            ([m.inputs(workshop) for m in (*row.models, *condition.models)], condition)
        )
        for row in experiment.rows
        for name, condition in experiment.conditions.items()
    }
    sets = {name: open_data_sets(c, workshop) for name, c in experiment.conditions.items()}

    if experiment.data is not None:
        references = {
            str(part.references.path or f"{name}, {role}"): part.references
            for name, parts in sets.items()
            for role, part in zip(("dev", "test"), parts, strict=True)
        }
        warn_of_leaks(experiment.data, references, cache, fingerprints)

    cached = {stage: cache.load(key, Outcome) for stage, key in keys.items()}
    outcomes = {stage: outcome for stage, outcome in cached.items() if outcome is not None}
    if outcomes:
        note(f"{len(outcomes)} of {len(keys)} stages come from the cache in {out}")
    # Models from files go first, so that a bad file is found before anything is trained.
    rows = sorted(experiment.rows, key=lambda row: not isinstance(row.models[0], GivenModel))
    with progress("Tuning and rescoring", len(keys) - len(outcomes)) as advance:
        for row in rows:
            pending = [name for name in sets if (row.name, name) not in outcomes]
            models = [workshop.model(plan) for plan in row.models] if pending else []
            for name in pending:
                outcomes[row.name, name] = run_stage(models, *sets[name])
                cache.save(keys[row.name, name], outcomes[row.name, name])
                advance(1)
            del models  # before the next row's are built
    del workshop

    results = Results(
        title=experiment.title,
        note=experiment.note,
        conditions={
            name: compare_outcomes(
                experiment.rows,
                [outcomes[row.name, name] for row in experiment.rows],
                dev,
                test,
                experiment.seed,
            )
            for name, (dev, test) in sets.items()
        },
        provenance={
            "version": asrlm.__version__,
            "code_sha256": code_digest(),
            "seed": experiment.seed,
            "resamples": RESAMPLES,
            "settings": fingerprints.settings(experiment),
            "input_sha256": fingerprints.checksums,
        },
    )
    if out is not None:
        write_results(out, results)
        note(f"the results are in {out}")
    return results
