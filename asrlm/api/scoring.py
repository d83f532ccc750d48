"""All that `asrlm wer` can measure, for one system or several."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

import asrlm
from asrlm.core.errors import AsrlmError, choose, list_some
from asrlm.core.transcripts import Transcripts
from asrlm.metrics.breakdown import commonest_errors, errors_by
from asrlm.metrics.characters import character_errors
from asrlm.metrics.networks import STRICT
from asrlm.metrics.settings import ScoringSettings
from asrlm.metrics.significance import RESAMPLES, SPEAKER, Bootstrap, holm, speakers_of
from asrlm.metrics.wer import AlignedTranscripts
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
) -> Scoring:
    if extras.characters and settings.leniency != STRICT:
        cause = "characters are never optional or fragments"
        raise AsrlmError(cause, remedy="Give --cer without --optional-words and --fragments.")
    groups = {unit: _groups(unit, references, extras.speakers) for unit in extras.by}
    systems = [settings.aligned(references, output) for output in outputs]
    signature = {"asrlm": asrlm.__version__, **settings.signature(references)}

    bootstrap, differences = None, {}
    if (extras.interval or len(systems) > 1) and len(references.texts.ids):
        bootstrap = _bootstrap(systems, references, extras)
        signature["bootstrap"] = f"{RESAMPLES},{bootstrap.unit},seed={extras.seed}"
        raw = [bootstrap.difference(system, 0) for system in range(1, len(systems))]
        corrected = holm([difference.p_value for difference in raw])
        differences = {i + 1: raw[i]._replace(p_value=p) for i, p in enumerate(corrected)}

    scores = [
        SystemScore(
            name=str(output.path),
            words=aligned.word_errors(),
            characters=character_errors(aligned, settings.align) if extras.characters else None,
            interval=bootstrap.interval(index) if bootstrap else None,
            difference=differences.get(index),
            groups={unit: errors_by(aligned, names) for unit, names in groups.items()},
            confusions=commonest_errors(aligned, extras.confusions) if extras.confusions else None,
            aligned=aligned if extras.alignments else None,
        )
        for index, (output, aligned) in enumerate(zip(outputs, systems, strict=True))
    ]
    return Scoring(scores, "|".join(f"{key}:{value}" for key, value in signature.items()))


def _bootstrap(
    systems: Sequence[AlignedTranscripts], references: Transcripts, extras: Extras
) -> Bootstrap:
    speakers = _named_speakers(references, extras.speakers) or speakers_of(references.utterances)
    return Bootstrap(
        np.array([aligned.references.lengths for aligned in systems]),
        [aligned.alignments.errors for aligned in systems],
        speakers if len(set(speakers or ())) > 1 else None,
        extras.seed,
    )


def _groups(unit: str, references: Transcripts, speakers: Transcripts | None) -> Sequence[str]:
    if choose(unit, ("speaker", "utterance"), "grouping") == "utterance":
        return references.utterances
    if named := _named_speakers(references, speakers):
        return named
    matches = {utterance: SPEAKER.match(utterance) for utterance in references}
    if unnamed := [utterance for utterance, match in matches.items() if not match]:
        remedy = "Give `id speaker` lines with --speakers, or start each id like `speaker-`."
        raise AsrlmError(f"no speaker in {list_some(unnamed)}", path=references.path, remedy=remedy)
    return [match[1] for match in matches.values() if match]


def _named_speakers(references: Transcripts, speakers: Transcripts | None) -> Sequence[str] | None:
    if speakers is None:
        return references.speakers
    names = speakers.select(references.utterances)
    if unnamed := [
        utterance for utterance, name in zip(references, names, strict=True) if not name
    ]:
        remedy = "Give each utterance a line: its id, then its speaker."
        raise AsrlmError(f"no speaker for {list_some(unnamed)}", path=speakers.path, remedy=remedy)
    return list(names)
