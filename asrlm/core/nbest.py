"""N-best lists: a recogniser's best few hypotheses for each utterance, with their scores."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from asrlm.core.arrays import Floats, Integers, offsets_of
from asrlm.core.corpus import Corpus
from asrlm.core.errors import AsrlmError, StrPath, list_some, quote
from asrlm.core.markers import strip_markers
from asrlm.core.transcripts import Transcripts

ACOUSTIC = "acoustic"
OLD_LM = "old_lm"


class Hypothesis(NamedTuple):
    """What a reader yields. Scores are natural logs, and higher is better."""

    utterance: str
    text: str
    scores: Mapping[str, float]
    line: int | None = None


@dataclass(frozen=True, eq=False, repr=False)
class NBestLists:
    """Utterance i has the hypotheses `offsets[i]:offsets[i + 1]`, the recogniser's best first.

    Lists carry no references, so no scorer can see one.
    """

    utterances: Sequence[str]
    offsets: Integers
    texts: Corpus
    columns: Mapping[str, Floats]
    path: StrPath | None = None

    @staticmethod
    def of(
        hypotheses: Iterable[Hypothesis], path: StrPath | None = None, names: Iterable[str] = ()
    ) -> "NBestLists":
        """Group hypotheses by utterance, keeping their order within each. The score columns must
        have these names, or else those of the first hypothesis."""
        numbers: dict[str, int] = {}
        owners: list[int] = []
        texts: list[str] = []
        columns: dict[str, list[float]] = {name: [] for name in names}
        for hypothesis in hypotheses:
            columns = columns or {name: [] for name in hypothesis.scores}
            _check(hypothesis, columns, path)
            owners.append(numbers.setdefault(hypothesis.utterance, len(numbers)))
            texts.append(hypothesis.text)
            for name, score in hypothesis.scores.items():
                columns[name].append(score)
        if not texts:
            raise AsrlmError("no hypotheses", path=path, remedy="Check that decoding finished.")
        order = np.argsort(owners, kind="stable")
        return NBestLists(
            list(numbers),
            offsets_of(np.bincount(owners)),
            strip_markers(Corpus.of(texts)).take(order),
            {name: np.array(scores, np.float64)[order] for name, scores in columns.items()},
            path,
        )

    def __len__(self) -> int:
        return len(self.utterances)

    def __repr__(self) -> str:
        return f"NBestLists({len(self):,} utterances, {len(self.texts):,} hypotheses)"

    def transcripts(self, hypotheses: Integers) -> Transcripts:
        """The transcripts made by one hypothesis from each list."""
        return Transcripts(self.utterances, self.texts.take(hypotheses), self.path)

    def first_pass(self) -> Transcripts:
        return self.transcripts(self.offsets[:-1])


def _check(hypothesis: Hypothesis, columns: Mapping[str, object], path: StrPath | None) -> None:
    utterance, _, scores, line = hypothesis
    if utterance.split() != [utterance] or not utterance.isprintable():
        cause = f"the utterance id {quote(utterance)} is empty, or has a space or control code"
        remedy = "Transcripts are `id words...` lines, so make each id one word."
    elif ACOUSTIC not in scores:
        cause = f"no score is named {ACOUSTIC!r} (found: {list_some(scores) or 'none'})"
        remedy = "Give that name to the recogniser's own score."
    elif scores.keys() != columns.keys():
        cause = f"the scores are {list_some(scores)}, but earlier ones are {list_some(columns)}"
        remedy = "Give every hypothesis the same score columns."
    elif not all(score < np.inf for score in scores.values()):
        cause, remedy = "a score is NaN or plus infinity", "Scores are natural-log probabilities."
    else:
        return
    raise AsrlmError(cause, path=path, line=line, remedy=remedy)
