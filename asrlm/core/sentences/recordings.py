"""What an utterance's id says about its recording."""

import re
from collections.abc import Sequence

NUMBER = r"([0-9]{1,18}(?:\.[0-9]+)?)"
NUMBERED = re.compile(rf"(.+)[-_](?i:seg|segment|chunk|part|utt)?{NUMBER}")
TIMED = re.compile(rf"(.+)[-_]{NUMBER}[-_]{NUMBER}")
NEARLY_ALL = 0.9


def places_in_recordings(utterances: Sequence[str]) -> list[tuple[str, float] | None]:
    """From ids like `RECORDING-NUMBER`; None for any other. They are `RECORDING-START-END` if
    nearly each has a start of its own, unlike those of a chapter in `SPEAKER-CHAPTER-NUMBER`."""
    spans = [TIMED.fullmatch(utterance) for utterance in utterances]
    starts = {span.group(1, 2) for span in spans if span and float(span[2]) < float(span[3])}
    are_timed = len(starts) >= NEARLY_ALL * len(utterances)
    matches = (
        span if span and are_timed else NUMBERED.fullmatch(utterance)
        for utterance, span in zip(utterances, spans, strict=True)
    )
    return [(match[1], float(match[2])) if match else None for match in matches]
