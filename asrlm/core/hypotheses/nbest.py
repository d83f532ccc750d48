"""N-best lists: a recogniser's best few hypotheses for each utterance, with their scores."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Flags, Floats, Integers, offsets_of, owners, ranges, row_sums
from asrlm.core.errors import AsrlmError, StrPath, list_some, quote
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.raw_output import refuse_python_objects, without_special_tokens
from asrlm.core.sentences.transcripts import Transcripts

ACOUSTIC = "acoustic"
OLD_LM = "old_lm"
LARGEST_SCORE = 1e100  # so that no sum of scores overflows
UNRANKED = 1 / 3  # if this share of the scores rise, the pieces are shuffled lines and no lists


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
        list_of: list[int] = []
        texts: list[str] = []
        columns: dict[str, list[float]] = {name: [] for name in names}
        for hypothesis in hypotheses:
            columns = columns or {name: [] for name in hypothesis.scores}
            _check(hypothesis, columns, path)
            list_of.append(numbers.setdefault(hypothesis.utterance, len(numbers)))
            texts.append(hypothesis.text)
            for name, score in hypothesis.scores.items():
                columns[name].append(score)
        if not texts:
            raise AsrlmError("no hypotheses", path=path, remedy="Check that decoding finished.")
        order = np.argsort(list_of, kind="stable")
        lists = NBestLists(
            list(numbers),
            offsets_of(np.bincount(list_of)),
            without_special_tokens(Corpus.of(texts)).take(order),
            {name: np.array(scores, np.float64)[order] for name, scores in columns.items()},
            path,
        )
        refuse_python_objects(lists.texts, path)
        if len(joined := _joined_lists(lists, order)):
            ids = list_some([lists.utterances[index] for index in joined.tolist()])
            cause = f"there is more than one list for {ids}, as when two runs are joined"
            remedy = "Give each run a file of its own, or ids of its own."
            raise AsrlmError(cause, path=path, remedy=remedy)
        return lists

    def __len__(self) -> int:
        return len(self.utterances)

    def __repr__(self) -> str:
        return f"NBestLists({len(self):,} utterances, {len(self.texts):,} hypotheses)"

    @staticmethod
    def join(parts: Sequence["NBestLists"]) -> "NBestLists":
        """The lists of different utterances, with the score columns that all parts have."""
        names = [name for name in parts[0].columns if all(name in part.columns for part in parts)]
        return NBestLists(
            [utterance for part in parts for utterance in part.utterances],
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            Corpus.join(part.texts for part in parts),
            {name: np.concatenate([part.columns[name] for part in parts]) for name in names},
            parts[0].path,
        )

    def utterance_of_each(self) -> list[str]:
        return [self.utterances[owner] for owner in owners(self.offsets).tolist()]

    def only(self, utterances: Sequence[str]) -> "NBestLists":
        numbers = {utterance: number for number, utterance in enumerate(self.utterances)}
        lists = np.array([numbers[utterance] for utterance in utterances], np.int64)
        rows = ranges(self.offsets[lists], sizes := np.diff(self.offsets)[lists])
        columns = {name: scores[rows] for name, scores in self.columns.items()}
        return NBestLists(utterances, offsets_of(sizes), self.texts.take(rows), columns, self.path)

    def take(self, rows: Integers) -> "NBestLists":
        """These hypotheses, which come list by list, and at least one from each."""
        columns = {name: scores[rows] for name, scores in self.columns.items()}
        offsets = offsets_of(np.bincount(owners(self.offsets)[rows]))
        return NBestLists(self.utterances, offsets, self.texts.take(rows), columns, self.path)

    def first(self, count: int, by: Floats | None = None) -> "NBestLists":
        """The top of each list, as it stands or as sorted by these totals."""
        rows = ranges(self.offsets[:-1], np.minimum(np.diff(self.offsets), count))
        return self.take(rows if by is None else np.lexsort((-by, owners(self.offsets)))[rows])

    def transcripts(self, hypotheses: Integers) -> Transcripts:
        """The transcripts made by one hypothesis from each list."""
        return Transcripts(self.utterances, self.texts.take(hypotheses), self.path)

    def first_pass(self) -> Transcripts:
        return self.transcripts(self.offsets[:-1])


def _joined_lists(lists: NBestLists, places: Integers) -> Integers:
    """The utterances that were given two ranked lists. Hypothesis i came in at `places[i]`.

    Where lists come whole, such an utterance comes in pieces of several hypotheses each, unless
    those are its ranks 1-5 and 6-10. Where they come rank by rank, only the scores show it: those
    of most lists fall, rise once, and fall again.
    """
    starts, ends = lists.offsets[:-1], lists.offsets[1:] - 1
    continues = np.diff(places, prepend=-2) == 1
    continues[starts] = False
    in_pieces = row_sums(~continues, lists.offsets) > 1
    scores = lists.columns[ACOUSTIC]
    rises = np.append(False, scores[1:] > scores[:-1]) & (len(lists.columns) == 1)
    rises[starts] = False
    lone = ~continues & ~np.append(continues[1:], False)
    twice = in_pieces & (row_sums(lone, lists.offsets) == 0)
    # In a table sorted by score, a few lists come in such pieces by chance.
    if twice.sum() > in_pieces.sum() / 2 and rises[continues].mean() < UNRANKED:
        seams = ~continues
        seams[starts] = False
        is_one_run = len(lists.columns) == 1 and _fall_evenly(scores, continues, seams)
        return np.flatnonzero(twice & (not is_one_run))
    at_an_end = rises[np.minimum(starts + 1, ends)] | rises[ends]
    restarts = np.flatnonzero(in_pieces & (row_sums(rises, lists.offsets) == 1) & ~at_an_end)
    return restarts if len(restarts) > max(2, in_pieces.sum() / 2) else restarts[:0]


def _fall_evenly(scores: Floats, within: Flags, seams: Flags) -> bool:
    """Whether they fall from piece to piece, and by about as much as they do within one."""
    falls = -np.diff(scores.clip(-LARGEST_SCORE), prepend=0)
    return bool(falls[seams].min() >= 0 and np.median(falls[seams]) <= 3 * falls[within].mean())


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
    elif any(LARGEST_SCORE <= abs(float(score)) < np.inf for score in scores.values()):
        cause = f"a score's size is {LARGEST_SCORE:g} or more, so sums of scores could overflow"
        remedy = "Scores are natural-log probabilities; for a probability of zero, write -inf."
    else:
        return
    raise AsrlmError(cause, path=path, line=line, remedy=remedy)
