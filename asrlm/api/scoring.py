"""All that `asrlm wer` can measure, for one system or several."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.errors import AsrlmError, list_some
from asrlm.core.options.measures import Measures, SideOptions
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.sources import as_training_source, open_transcripts, text_blocks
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
from asrlm.report.scoring import Groups, PairedErrors, Scoring, SystemScore


def score_systems(
    references: Transcripts,
    outputs: Sequence[Transcripts],
    names: Sequence[str],
    settings: ScoringSettings,
    measures: Measures,
    sides: SideOptions,
) -> Scoring:
    if measures.cer and (settings.optional_words or settings.fragments):
        cause = "characters are never optional or fragments"
        raise AsrlmError(cause, remedy="Give --cer without --optional-words and --fragments.")
    missing, encoding = sides.missing, sides.reference_encoding
    if measures.speakers is not None:
        speakers = open_transcripts(measures.speakers, format="text", encoding=encoding)
        references = with_speakers(references, speakers)
    systems = [settings.aligned(references, output, missing) for output in outputs]
    groups = {
        u: _grouped(u, systems, references, settings, measures, encoding) for u in measures.by
    }
    more = {"join": sides.join} if sides.join else {}
    counts, differences = None, {}
    if (measures.interval or len(systems) > 1) and len(references.texts.ids):
        counts = ErrorCounts.of(systems, speaker_groups(references), measures.seed)
        more["test"] = f"sign-flip+jackknife,{RESAMPLES},{counts.unit},seed={measures.seed}"
        later = range(1, len(systems))
        corrected = _corrected([counts.difference(system, 0) for system in later])
        differences = dict(zip(later, corrected, strict=True))
    signature = settings.signature(references, missing, **more)

    def score(index: int, aligned: AlignedTranscripts) -> SystemScore:
        parts: dict[str, Any] = {f"by_{unit}": each[index] for unit, each in groups.items()}
        if measures.confusions:
            parts["confusions"] = commonest_errors(aligned, measures.confusions, settings.key)
        if measures.show_alignment:
            utterances = enumerate(aligned.utterances)
            parts["alignments"] = {name: list(aligned.words(at)) for at, name in utterances}
        return SystemScore(
            **vars(aligned.word_errors()) | parts | differences.get(index, {}),
            name=names[index],
            signature=signature,
            characters=settings.character_errors(references, outputs[index], missing)
            if measures.cer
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
    measures: Measures,
    encoding: str,
) -> list[Groups]:
    """Each system's errors by group."""
    if unit in ("speaker", "utterance"):
        names = references.utterances if unit == "utterance" else _speakers(references)
        first, *others = (errors_by(aligned, names) for aligned in systems)
        return [first, *({n: _paired(e, first[n]) for n, e in each.items()} for each in others)]
    if unit == "length":
        classes = [counts_by_length(aligned, systems[0].references.lengths) for aligned in systems]
    else:
        assert measures.train is not None
        text = text_blocks(as_training_source(measures.train), encoding=encoding)
        frequencies = _frequencies(text, settings)
        classes = [counts_by_frequency(aligned, frequencies, settings.key) for aligned in systems]
    return _tested(classes, speaker_groups(references), settings.error_unit, measures.seed)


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
