"""Who spoke each utterance: from a file of speakers, else from the format, else from the ids."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from asrlm.core.errors import AsrlmError, list_some
from asrlm.core.sentences.transcripts import Transcripts

FIELD = re.compile(r"[-_]*+[^-_]++(?=[-_].)")  # of an id, but not its last
NEARLY_ALL = 0.9


def with_speakers(references: Transcripts, speakers: Transcripts | None) -> Transcripts:
    """`speakers` maps ids to names, and overrides those of the references' format."""
    if speakers is None:
        return references
    names = list(speakers.select(references.utterances))
    if unnamed := [id for id, name in zip(references, names, strict=True) if not name]:
        remedy = "Give each utterance a line: its id, then its speaker."
        raise AsrlmError(f"no speaker for {list_some(unnamed)}", path=speakers.path, remedy=remedy)
    return replace(references, speakers=names)


def speaker_names(references: Transcripts) -> Sequence[str] | None:
    """One for each utterance. An odd id that shows no speaker is a speaker of its own."""
    if references.speakers:
        return references.speakers
    names = _id_prefixes(references.utterances)
    if 2 * names.count("") > len(names):
        return None
    return [name or id for name, id in zip(names, references, strict=True)]


def speaker_groups(references: Transcripts) -> Sequence[str] | None:
    """The speakers, if they divide the utterances into several groups."""
    names = speaker_names(references) or ()
    sizes = sorted(Counter(names).values())
    if len(sizes) in (0, 1, len(names)):
        return None
    is_one_and_strays = sizes[-2] == 1 and sizes[-1] >= NEARLY_ALL * len(names)
    return None if is_one_and_strays and not references.speakers else names


def _id_prefixes(ids: Sequence[str]) -> list[str]:
    """Each id's first field, or "". One that nearly all share, like `test`, takes the next too."""
    names, shared = [""] * len(ids), ""
    while True:
        longer = {
            row: ids[row][: match.end()]
            for row, name in enumerate(names)
            if name == shared and (match := FIELD.match(ids[row], len(shared)))
        }
        sizes = Counter(longer.values())
        if not sizes or (shared and (len(sizes) == len(longer) or 2 * len(longer) < len(ids))):
            return names
        names = [longer.get(row, name) for row, name in enumerate(names)]
        [(shared, size)] = sizes.most_common(1)
        if size < NEARLY_ALL * len(longer):
            return names
