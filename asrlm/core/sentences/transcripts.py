"""One text for each utterance: references, or a system's answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.errors import AsrlmError, StrPath, choose, list_some
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.sentences.alternations import Marked
from asrlm.core.sentences.corpus import Corpus

PLAIN_HINT = "If the lines have no ids, add --format plain."
MISSING_VALUES = ("None", "nan", "<NA>", "NaT")  # as Python, NumPy and pandas print them


def as_id(key: object) -> str:
    """An utterance's id, from a key or a field that is given in Python."""
    if not isinstance(key, str) and str(key) in MISSING_VALUES:
        raise AsrlmError(f"an utterance's id is {key}", remedy="Give each a string or a number.")
    return str(key)


class Segment(NamedTuple):
    """A stretch of a recording, in seconds."""

    channel: tuple[str, str]  # the recording and its channel, in lower case
    start: float
    end: float
    utterance: str | None  # None if it is not scored


@dataclass(frozen=True, eq=False, repr=False)
class Transcripts(Mapping[str, str]):
    """Utterance id -> text. `path` and `lines` say where each was read, for messages.

    An utterance with several right readings is in `alternations`, and its text is the first.
    """

    utterances: Sequence[str]
    texts: Corpus
    path: StrPath | None = None
    lines: Integers | None = None
    speakers: Sequence[str] | None = None  # where the format names them
    alternations: Mapping[str, Marked] = field(default_factory=dict)
    segments: Sequence[Segment] = ()  # where the format has times
    # Where words have times or confidences. It holds those of every branch of an alternation.
    timed: Mapping[str, Sequence[TimedWord]] = field(default_factory=dict)
    whole_recordings: bool = False  # each id names a recording, and no part of one
    column: str | None = None  # where it is a table
    unread_columns: Sequence[str] = ()  # that hold texts too

    @staticmethod
    def of(texts: Mapping[str, str]) -> "Transcripts":
        if isinstance(texts, Transcripts):
            return texts
        return Transcripts(list(texts), Corpus.of(texts.values()))

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.utterances, range(len(self)), strict=True))

    def __len__(self) -> int:
        return len(self.utterances)

    def __iter__(self) -> Iterator[str]:
        return iter(self.utterances)

    def __contains__(self, utterance: object) -> bool:
        return utterance in self.rows

    def __getitem__(self, utterance: str) -> str:
        return self.texts[self.rows[utterance]]

    def __repr__(self) -> str:
        return f"Transcripts({len(self):,} utterances, {len(self.texts.ids):,} words)"

    def line_of(self, utterance: str) -> int | None:
        return None if self.lines is None else int(self.lines[self.rows[utterance]])

    def select(self, utterances: Sequence[str]) -> Corpus:
        """The texts of these utterances, in this order; an absent one is empty."""
        if utterances == self.utterances:
            return self.texts
        texts = self.texts
        with_empty = Corpus(texts.words, texts.ids, np.append(texts.offsets, texts.offsets[-1]))
        return with_empty.take(np.array([self.rows.get(u, len(self)) for u in utterances], int))


def check_pairing(references: Transcripts, hypotheses: Transcripts, missing: str = "error") -> None:
    """Refuse a hypothesis with no reference and, unless told otherwise, the reverse."""
    choose(missing, ("error", "deleted"), "rule for missing hypotheses")
    if references.utterances == hypotheses.utterances:
        return
    hint = PLAIN_HINT if hypotheses.lines is not None else ""
    if references.whole_recordings != hypotheses.whole_recordings:
        hint = f"For segments against whole recordings, `wer` has --join recording. {PLAIN_HINT}"
    surplus = [utterance for utterance in hypotheses if utterance not in references]
    if surplus:
        raise AsrlmError(
            f"no reference in {references.path or 'the references'} for {list_some(surplus)}",
            path=hypotheses.path,
            line=hypotheses.line_of(surplus[0]),
            remedy=f"Check that both come from the same set and spell ids alike. {hint}",
        )
    absent = [utterance for utterance in references if utterance not in hypotheses]
    if absent and missing == "error":
        raise AsrlmError(
            f"no hypothesis in {hypotheses.path or 'the hypotheses'} for {list_some(absent)}",
            path=references.path,
            line=references.line_of(absent[0]),
            remedy="Decode them, remove their references, or count their words as errors with "
            f"--missing deleted. {hint}",
        )
