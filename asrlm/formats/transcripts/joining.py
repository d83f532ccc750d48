"""Segments joined into whole recordings, so that two sides need not be cut alike."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from asrlm.core.errors import choose
from asrlm.core.sentences.alternations import Marked
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.recordings import places_in_recordings
from asrlm.core.sentences.transcripts import Transcripts

JOINS = ("recording", "all")
UNNAMED = "all"  # the id of a text that is all of its file
NUMBER = re.compile(r"\d+(?:\.\d+)?")

Groups = Mapping[str, Sequence[str]]  # a recording's utterances, in order of time


def is_lone_recording(side: Transcripts) -> bool:
    """A file such as `output.srt`, whose name need not be its partner's."""
    return len(side) == 1 and _named_by_files(side) and not Path(side.path or ".").is_dir()


def _named_by_files(side: Transcripts) -> bool:
    return side.whole_recordings and side.lines is None


def as_one_recording(lines: Transcripts) -> Transcripts:
    return _joined(lines, {UNNAMED: lines.utterances})


def joined_sides(
    references: Transcripts, outputs: Sequence[Transcripts], join: str | None
) -> tuple[Transcripts, list[Transcripts]]:
    sides = [references, *outputs]
    if join is not None:
        choose(join, JOINS, "way to join")
        # A ctm's ids may be those of utterances, so only a file's name surely names a recording.
        names = {u for side in sides if _named_by_files(side) for u in side}
        recordings = _recordings(references, names | _prefix_ids(references, outputs), join)
        sides = [_joined(references, recordings)] + [
            _joined(output, _like(recordings, output) or _recordings(output, {*recordings}, join))
            for output in outputs
        ]
    if join == "all":
        order = sides[0].rows
        sides = [
            _joined(side, {UNNAMED: sorted(side, key=lambda u: order.get(u, len(order)))})
            for side in sides
        ]
    references, *outputs = sides
    return references, [_named_like(references, output) for output in outputs]


def _named_like(references: Transcripts, output: Transcripts) -> Transcripts:
    """Two single recordings pair whatever their names, unless an id is really a first word."""
    sides = references, output
    if any(len(side) != 1 for side in sides):
        return output
    alone = any(is_lone_recording(side) or UNNAMED in side for side in sides)
    id_is_said = any(
        one.lines is not None and other.texts.sentence(0)[:1] == list(one)
        for one, other in (sides, sides[::-1])
    )
    if not alone or id_is_said:
        return output
    return _joined(output, {references.utterances[0]: output.utterances})


def _prefix_ids(references: Transcripts, outputs: Sequence[Transcripts]) -> set[str]:
    """Ids of one side that start ids of another name recordings: `talk` beside `talk-003`."""
    found = set()
    for output in outputs:
        for one, other in ((references, output), (output, references)):
            found |= {start for u in other for start in _starts(u)[1:] if start in one}
    return found


def _starts(utterance: str) -> list[str]:
    """The id, and ever shorter starts of it."""
    cuts = [mark.start() for mark in re.finditer(r"[-_.]", utterance)]
    return [utterance, *(utterance[:cut] for cut in reversed(cuts))]


def _like(recordings: Groups, output: Transcripts) -> Groups:
    """Output with the references' ids is joined as they are."""
    groups = {name: [u for u in own if u in output] for name, own in recordings.items()}
    pairs = sum(map(len, groups.values())) == len(output) and not output.segments
    return {name: own for name, own in groups.items() if own} if pairs else {}


def _recordings(side: Transcripts, names: set[str], join: str) -> Groups:
    """`names` are those by which another side knows recordings."""
    groups = defaultdict[str, list[str]](list)
    spellings = {name.lower(): name for name in names}
    if side.segments:
        for (recording, channel), _, _, utterance in sorted(side.segments, key=lambda s: s.start):
            name = spellings.get(f"{recording}-{channel}") or spellings.get(recording, recording)
            groups[name] += [utterance] if utterance else []
        return dict(sorted(groups.items()))
    for utterance, place in zip(side, places_in_recordings(side.utterances), strict=True):
        if known := next((start for start in _starts(utterance) if start in names), None):
            groups[known].append(utterance)
        elif side.whole_recordings:
            groups[utterance].append(utterance)
        elif join == "all" or utterance.isdecimal():
            groups[UNNAMED].append(utterance)
        else:
            groups[place[0] if place else utterance].append(utterance)
    return {name: _in_order(own) for name, own in groups.items()}


def _in_order(utterances: list[str]) -> list[str]:
    """Ids that differ only in their numbers go by those, and others keep their order."""
    if len({NUMBER.sub("", utterance) for utterance in utterances}) > 1:
        return utterances
    return sorted(utterances, key=lambda utterance: list(map(float, NUMBER.findall(utterance))))


def _joined(side: Transcripts, groups: Groups) -> Transcripts:
    texts = side.select([utterance for own in groups.values() for utterance in own])
    ends = np.cumsum([0, *map(len, groups.values())])

    def tokens(utterance: str) -> Marked:
        return side.alternations.get(utterance) or side[utterance].split()

    return replace(
        side,
        utterances=list(groups),
        texts=Corpus(texts.words, texts.ids, texts.offsets[ends]),
        lines=None,
        speakers=None,
        alternations={
            name: [token for utterance in own for token in tokens(utterance)]
            for name, own in groups.items()
            if side.alternations.keys() & own
        },
        timed={
            name: [word for utterance in own for word in side.timed.get(utterance, ())]
            for name, own in groups.items()
            if side.timed
        },
        segments=(),
        whole_recordings=True,
    )
