"""All that `asrlm wer` can measure, for one system or several."""

from collections.abc import Sequence
from dataclasses import dataclass

from asrlm.core.errors import AsrlmError, choose, list_some
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.metrics.breakdown import commonest_errors, errors_by
from asrlm.metrics.settings import ScoringSettings
from asrlm.metrics.significance import RESAMPLES, ErrorCounts, holm
from asrlm.metrics.speakers import speaker_groups, speaker_names, with_speakers
from asrlm.report.scoring import Scoring, SystemScore


@dataclass(frozen=True, kw_only=True)
class Extras:
    """What to measure besides the pooled counts."""

    characters: bool = False
    by: Sequence[str] = ()  # `speaker`, `utterance` or both
    confusions: int = 0
    interval: bool = False
    alignments: bool = False
    speakers: Transcripts | None = None  # utterance id -> speaker
    seed: int = 0


def score_systems(
    references: Transcripts,
    outputs: Sequence[Transcripts],
    settings: ScoringSettings,
    extras: Extras,
    missing: str = "error",
    join: str | None = None,
) -> Scoring:
    if extras.characters and (settings.optional_words or settings.fragments):
        cause = "characters are never optional or fragments"
        raise AsrlmError(cause, remedy="Give --cer without --optional-words and --fragments.")
    references = with_speakers(references, extras.speakers)
    groups = {unit: _groups(unit, references) for unit in extras.by}
    systems = [settings.aligned(references, output, missing) for output in outputs]
    signature = {"join": join} if join else {}

    counts, differences = None, {}
    if (extras.interval or len(systems) > 1) and len(references.texts.ids):
        counts = ErrorCounts.of(systems, speaker_groups(references), extras.seed)
        signature["test"] = f"sign-flip+jackknife,{RESAMPLES},{counts.unit},seed={extras.seed}"
        raw = [counts.difference(system, 0) for system in range(1, len(systems))]
        corrected = holm([difference.p_value for difference in raw])
        differences = {i + 1: raw[i]._replace(p_value=p) for i, p in enumerate(corrected)}

    scores = [
        SystemScore(
            name=str(output.path),
            words=aligned.word_errors(),
            characters=settings.character_errors(references, output, missing)
            if extras.characters
            else None,
            has_interval=counts is not None,
            interval=counts.interval(index) if counts else None,
            difference=differences.get(index),
            groups={unit: errors_by(aligned, names) for unit, names in groups.items()},
            confusions=commonest_errors(aligned, extras.confusions, settings.key)
            if extras.confusions
            else None,
            aligned=aligned if extras.alignments else None,
        )
        for index, (output, aligned) in enumerate(zip(outputs, systems, strict=True))
    ]
    return Scoring(scores, settings.signature(references, missing, **signature))


def _groups(unit: str, references: Transcripts) -> Sequence[str]:
    if choose(unit, ("speaker", "utterance"), "grouping") == "utterance":
        return references.utterances
    if names := speaker_names(references):
        return names
    remedy = "Give `id speaker` lines with --speakers, or start each id like `speaker-`."
    raise AsrlmError(f"no speaker in {list_some(references)}", path=references.path, remedy=remedy)
