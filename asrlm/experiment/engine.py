"""Runs an experiment: the engine behind `compare`, `run` and `demo`."""

import hashlib
from collections.abc import Container, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, product
from pathlib import Path

from asrlm.core.compute.workspace import bounded_workspace
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.notes import note
from asrlm.core.progress import progress
from asrlm.core.sentences.corpus import Corpus
from asrlm.experiment.cache import CACHE_FOLDER, Fingerprints, StageCache
from asrlm.experiment.comparison import compare_outcomes
from asrlm.experiment.dask_cluster import Scheduler, connect
from asrlm.experiment.data_sets import Sets, open_data_sets, shared_request
from asrlm.experiment.factory import ModelFactory
from asrlm.experiment.plan import Condition, Experiment, GivenModel, RowPlan
from asrlm.experiment.provenance import list_inputs, precisions_of, provenance
from asrlm.experiment.remote import run_on_cluster
from asrlm.experiment.stage import Decision, Outcome, Pending, run_rows, with_no_model
from asrlm.experiment.tuned import shortlisted
from asrlm.formats.listing import Listing
from asrlm.formats.plugins import plugin_checksums
from asrlm.metrics.leakage import sentences_to_leave_out
from asrlm.models.ngram.training import TrainingData
from asrlm.report.comparison import Results
from asrlm.report.folder import result_files, write_results
from asrlm.report.ownership import result_folder
from asrlm.report.rows import BONUS_ONLY
from asrlm.search.sources.kinds import Request


def run_experiment(
    experiment: Experiment,
    out: Path | None,
    scheduler: Scheduler | None = None,
    temp: StrPath | None = None,
    recipe: str | None = None,
) -> Results:
    """With a folder, finished stages are kept there, and the results and recipe written to it."""
    listing = list_inputs(experiment)
    if out is None:
        return _run(experiment, listing, None, scheduler, temp)
    rows = (row.name for row in experiment.rows if row.repeat_of is None)
    names = result_files(experiment.conditions, rows, recipe is not None)
    with result_folder(out, names, chain(plugin_checksums(), *listing.values())) as folder:
        results = _run(experiment, listing, out, scheduler, temp)
        if recipe is not None:
            digest = {"recipe_sha256": hashlib.sha256(recipe.encode()).hexdigest()}
            results = replace(results, provenance={**results.provenance, **digest})
        folder.replace(partial(write_results, results=results, recipe=recipe))
    note(f"the results are in {out}")
    return results


def _run(
    experiment: Experiment,
    listing: Listing,
    out: Path | None,
    scheduler: Scheduler | None,
    temp: StrPath | None,
) -> Results:
    fingerprints, cache = Fingerprints(listing), StageCache(out and out / CACHE_FOLDER)
    with connect(scheduler, temp) as cluster:
        shared = shared_request(out)
        sets = {name: open_data_sets(c, shared) for name, c in experiment.conditions.items()}
        plan = _without_references(experiment, sets, cache, fingerprints)
        factory = ModelFactory(plan, bounded_workspace(temp=temp, cluster=cluster), out)
        keys = {
            (row.name, name): _stage_key(row, condition, factory, fingerprints, shared)
            for row in plan.rows
            for name, condition in plan.conditions.items()
        }
        for name, condition in plan.conditions.items():
            sets[name] = shortlisted(*sets[name], condition.shortlist, factory)
        _check_recombining(plan, sets)
        outcomes = {
            stage: found for stage, key in keys.items() if (found := cache.load(key, Outcome))
        }
        if outcomes:
            note(f"{len(outcomes)} of {len(keys)} stages come from the cache in {out}")
        pending = _pending_rows(experiment, outcomes)
        if cluster:
            stages = run_on_cluster(plan, pending, sets, factory, cluster)
        else:
            stages = run_rows(pending, sets, factory)
        with progress("Tuning and rescoring", len(keys) - len(outcomes)) as advance:
            for stage, outcome in stages:
                outcomes[stage] = outcome
                cache.save(keys[stage], outcome)
                advance(1)
        keys_with_no_model = {
            name: _stage_key(RowPlan(BONUS_ONLY, ()), condition, factory, fingerprints, shared)
            for name, condition in plan.conditions.items()
        }
    precisions = precisions_of(shared)
    del factory, shared  # and their counts and networks

    left_out = sum(len(t.left_out) + len(t.left_out_of_held_out) for _, t in plan.cleaned)
    conditions, rows = {}, experiment.rows
    for name, (dev, test) in sets.items():
        if (bonus_only := cache.load(keys_with_no_model[name], Decision)) is None:
            bonus_only = with_no_model(dev, test, dev.deciding)
            cache.save(keys_with_no_model[name], bonus_only)
        of_rows = {row.name: outcomes[row.name, name] for row in rows}
        conditions[name] = compare_outcomes(experiment, of_rows, bonus_only, dev, test, left_out)
        precisions |= {row.name: row.precision for row in conditions[name].rows if row.precision}
    record = provenance(experiment, listing, fingerprints, precisions)
    return Results(title=plan.title, note=plan.note, conditions=conditions, provenance=record)


def _check_recombining(experiment: Experiment, sets: Sets) -> None:
    for (name, both), row in product(sets.items(), experiment.rows):
        try:
            for data in both:
                data.space.check_deciding(data.deciding_for(row))
        except AsrlmError as error:
            error.cause = f"{quote(row.name)} on condition {quote(name)}: {error.cause}"
            raise


def _stage_key(
    row: RowPlan,
    condition: Condition,
    factory: ModelFactory,
    fingerprints: Fingerprints,
    shared: Request,
) -> str | None:
    models = [model.inputs(factory) for model in (*row.models, *condition.models)]
    return fingerprints.key((models, condition.inputs(shared), row.deciding))


def _pending_rows(experiment: Experiment, done: Container[tuple[str, str]]) -> Pending:
    """Models from files go first, so that a bad file is found before anything is trained."""
    rows = sorted(experiment.rows, key=lambda row: not isinstance(row.models[0], GivenModel))
    names = experiment.conditions
    left = [(row, [name for name in names if (row.name, name) not in done]) for row in rows]
    return [(row, conditions) for row, conditions in left if conditions]


def _without_references(
    experiment: Experiment, sets: Sets, cache: StageCache, fingerprints: Fingerprints
) -> Experiment:
    """Keeps references out of the training texts: those of all conditions, since they share the
    models. Held-out text only tunes, as a dev set does, so only the test references go from it."""
    devs, tests = ([pair[role].references.texts for pair in sets.values()] for role in (0, 1))

    def found_in(text: TrainingData, references: Sequence[Corpus]) -> list[int]:
        key = fingerprints.key([text, *map(list, references)])
        if (numbers := cache.load(key, list[int])) is None:
            numbers = sentences_to_leave_out(references, text.blocks())
            cache.save(key, numbers)
        return numbers

    def cleaned(data: TrainingData) -> TrainingData:
        held_out = None if data.held_out is None else replace(data, train=data.held_out)
        return replace(
            data,
            left_out=found_in(data, devs + tests),
            left_out_of_held_out=found_in(held_out, tests) if held_out else (),
        )

    texts = [(text, cleaned(text)) for text in experiment.texts()]
    texts += [(t, replace(t, left_out=found_in(t, tests))) for t in experiment.tuning_texts()]
    return replace(experiment, cleaned=texts)
