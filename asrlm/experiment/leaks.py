"""Warns when an experiment's references occur in its own training text."""

from asrlm.core.notes import note
from asrlm.experiment.cache import Fingerprints, StageCache
from asrlm.experiment.stage import Sets
from asrlm.formats.sources import text_blocks
from asrlm.metrics.leakage import LEAK_REMEDY, Leak, find_leaks
from asrlm.models.ngram.training import TrainingData


def warn_of_leaks(
    data: TrainingData,
    conditions: Sets,
    cache: StageCache,
    fingerprints: Fingerprints,
) -> None:
    """One pass over the text serves all sets."""
    references = {
        str(part.references.path or f"{name}, {role}"): part.references
        for name, parts in conditions.items()
        for role, part in zip(("dev", "test"), parts, strict=True)
    }
    sets = list(references.values())
    key = fingerprints.key([data, *([s.utterances, list(s.texts)] for s in sets)])
    leaks = cache.load(key, list[Leak])
    if leaks is None:
        leaks = find_leaks(sets, text_blocks(data.train, keyed=data.keyed, encoding=data.encoding))
        cache.save(key, leaks)
    for name, leak in zip(references, leaks, strict=True):
        if leak.is_alarming:
            note(f"{name}: {leak}, so the results are too good. {LEAK_REMEDY}")
