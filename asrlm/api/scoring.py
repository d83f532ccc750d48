"""All that `asrlm wer` can measure, for one system or several."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.errors import AsrlmError, choose, list_some
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.metrics.breakdown import (
    commonest_errors,
    counts_by_frequency,
    counts_by_length,
    errors_by,
)
from asrlm.metrics.settings import ScoringSettings
from asrlm.metrics.significance import RESAMPLES, Difference, ErrorCounts, holm
from asrlm.metrics.speakers import speaker_groups, speaker_names, with_speakers
from asrlm.metrics.wer import AlignedTranscripts, WordErrors
from asrlm.report.scoring import GROUPINGS, Groups, PairedErrors, Scoring, SystemScore


@dataclass(frozen=True, kw_only=True)
class Extras:
    """What to measure besides the pooled counts."""

    characters: bool = False
    by: Sequence[str] = ()
    train: Iterable[Corpus] | None = None  # for the frequencies of words
    confusions: int = 0
    interval: bool = False
    alignments: bool = False
    speakers: Transcripts | None = None  # utterance id -> speaker
    seed: int = 0

    def __post_init__(self) -> None:
        for unit in self.by:
            choose(unit, GROUPINGS, "grouping")
        if ("frequency" in self.by) != (self.train is not None):
            remedy = "Give both: a word's frequency is its count in that text."
            raise AsrlmError("--by frequency and --train go together", remedy=remedy)
        if min(self.confusions, self.seed) < 0:
            raise AsrlmError("confusions or seed is below 0", remedy="Give 0 or more.")


def score_systems(
    references: Transcripts,
    outputs: Sequence[Transcripts],
    names: Sequence[str],
    settings: ScoringSettings,
    extras: Extras,
    missing: str = "error",
    join: str | None = None,
) -> Scoring:
    if extras.characters and (settings.optional_words or settings.fragments):
        cause = "characters are never optional or fragments"
        raise AsrlmError(cause, remedy="Give --cer without --optional-words and --fragments.")
    references = with_speakers(references, extras.speakers)
    systems = [settings.aligned(references, output, missing) for output in outputs]
    groups = {
        u: _grouped(u, systems, references, settings, extras) for u in dict.fromkeys(extras.by)
    }
    more = {"join": join} if join else {}

    counts, differences = None, {}
    if (extras.interval or len(systems) > 1) and len(references.texts.ids):
        counts = ErrorCounts.of(systems, speaker_groups(references), extras.seed)
        more["test"] = f"sign-flip+jackknife,{RESAMPLES},{counts.unit},seed={extras.seed}"
        later = range(1, len(systems))
        corrected = _corrected([counts.difference(system, 0) for system in later])
        differences = dict(zip(later, corrected, strict=True))
    signature = settings.signature(references, missing, **more)

    def score(index: int, aligned: AlignedTranscripts) -> SystemScore:
        parts: dict[str, Any] = {f"by_{unit}": each[index] for unit, each in groups.items()}
        if extras.confusions:
            parts["confusions"] = commonest_errors(aligned, extras.confusions, settings.key)
        if extras.alignments:
            utterances = enumerate(aligned.utterances)
            parts["alignments"] = {name: list(aligned.words(at)) for at, name in utterances}
        return SystemScore(
            **vars(aligned.word_errors()) | parts | differences.get(index, {}),
            name=names[index],
            signature=signature,
            characters=settings.character_errors(references, outputs[index], missing)
            if extras.characters
            else None,
            has_interval=counts is not None,
            wer_interval=counts.interval(index) if counts else None,
        )

    return Scoring([score(index, aligned) for index, aligned in enumerate(systems)], signature)


def _corrected(differences: Sequence[Difference]) -> list[dict[str, Any]]:
    p_values = holm([difference.p_value for difference in differences])
    return [
        {"change": change, "change_interval": interval, "p_value": p_value}
        for (change, interval, _), p_value in zip(differences, p_values, strict=True)
    ]


def _grouped(
    unit: str,
    systems: Sequence[AlignedTranscripts],
    references: Transcripts,
    settings: ScoringSettings,
    extras: Extras,
) -> list[Groups]:
    """Each system's errors by group."""
    if unit in ("speaker", "utterance"):
        names = references.utterances if unit == "utterance" else _speakers(references)
        first, *others = (errors_by(aligned, names) for aligned in systems)
        return [first, *({n: _paired(e, first[n]) for n, e in each.items()} for each in others)]
    if unit == "length":
        classes = [counts_by_length(aligned, systems[0].references.lengths) for aligned in systems]
    else:
        frequencies = _frequencies(extras.train or (), settings)
        classes = [counts_by_frequency(aligned, frequencies, settings.key) for aligned in systems]
    return _tested(classes, speaker_groups(references), settings.error_unit, extras.seed)


def _tested(
    classes: Sequence[Mapping[str, Integers]], speakers: Sequence[str] | None, unit: str, seed: int
) -> list[Groups]:
    """A class is tested on the utterances that have a part in it."""
    tables: list[dict[str, WordErrors]] = [{} for _ in classes]
    differences = {}
    for name in classes[0]:
        counts = np.array([system[name] for system in classes])
        if not len(rows := np.flatnonzero(counts.any(axis=(0, 2)))):
            continue
        counts = counts[:, rows]
        words, errors = counts[..., :3].sum(axis=2), counts[..., 1:].sum(axis=2)
        paired = ErrorCounts(
            words, errors, speakers and [speakers[row] for row in rows.tolist()], seed
        )
        for system, table in enumerate(tables):
            table[name] = WordErrors.pooled(counts[system], unit)
            if system:
                table[name] = _paired(table[name], tables[0][name])
            if system and words[[0, system]].any(axis=1).all():
                differences[system, name] = paired.difference(system, 0)
    for (system, name), test in zip(differences, _corrected([*differences.values()]), strict=True):
        tables[system][name] = replace(tables[system][name], **test)
    return list(tables)


def _paired(errors: WordErrors, first: WordErrors) -> PairedErrors:
    change = None if errors.wer is None or first.wer is None else errors.wer - first.wer
    return PairedErrors(**vars(errors), change=change)


def _frequencies(text: Iterable[Corpus], settings: ScoringSettings) -> Counter[str]:
    """Of the units that the text has once it is normalised as the references are."""
    counts = Counter[str]()
    for block in map(settings.units, text):
        for word, count in zip(block.words, np.bincount(block.ids).tolist(), strict=False):
            counts[word] += count
    return counts


def _speakers(references: Transcripts) -> Sequence[str]:
    if names := speaker_names(references):
        return names
    remedy = "Give `id speaker` lines with --speakers, or start each id like `speaker-`."
    raise AsrlmError(f"no speaker in {list_some(references)}", path=references.path, remedy=remedy)
