"""Turns training text into one stream of word ids, under the chosen vocabulary."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Integers, slices
from asrlm.core.compute.workspace import Workspace
from asrlm.core.errors import AsrlmError, check_at_least
from asrlm.core.notes import note
from asrlm.core.sentences.corpus import Corpus, WordIds
from asrlm.core.sentences.markers import add_markers
from asrlm.core.sentences.vocabulary import END_ID, MARKERS, UNKNOWN_ID, Vocabulary, canonical
from asrlm.text.case import composed

BYTES_PER_WORD = 300  # words are Python strings, and always in memory

Sample = tuple[int, int]  # a seed, and the number of the sample


@dataclass(frozen=True)
class VocabularyChoice:
    """Which words the model keeps; the others count as `<unk>`. The three limits combine."""

    words: Sequence[str] | None = None
    size: int | None = None  # the commonest words, not counting the markers; ties go by spelling
    min_count: int | None = None

    def __post_init__(self) -> None:
        check_at_least(1, self.size, "the vocabulary size")
        check_at_least(1, self.min_count, "the minimum count")


class TrainingText(NamedTuple):
    vocabulary: Vocabulary
    stream: Integers  # <s> words </s> <s> words </s> ...

    def first(self, words: int | None) -> "TrainingText":
        """As many whole sentences as it takes to reach this many words."""
        if words is None:
            return self
        ends = np.flatnonzero(self.stream == END_ID) + 1
        words_so_far = ends - 2 * np.arange(1, len(ends) + 1)
        if words > words_so_far[-1]:
            note(
                f"the training text has only {words_so_far[-1]:,} of the {words:,} words asked for"
            )
            return self
        return self._replace(stream=self.stream[: ends[np.searchsorted(words_so_far, words)]])

    def part(self, words: int | None, sample: Sample | None = None) -> "TrainingText":
        """The `first` words or, with a sample, as many from sentences drawn at random."""
        if words is None or sample is None:
            return self.first(words)
        starts = np.append(0, np.flatnonzero(self.stream == END_ID) + 1)
        sizes = np.diff(starts)
        drawn = np.random.default_rng(sample).permutation(len(sizes))
        words_so_far = np.cumsum(sizes[drawn] - 2)
        if words >= words_so_far[-1]:
            raise AsrlmError(
                f"the training text has {words_so_far[-1]:,} words, so every sample of {words:,} "
                "would be all of it",
                remedy="Ask for fewer words, or leave out `repeats`.",
            )
        kept = np.zeros(len(sizes), np.bool_)
        kept[drawn[: np.searchsorted(words_so_far, words) + 1]] = True
        return self._replace(stream=self.stream[np.repeat(kept, sizes)])


def encode_text(
    blocks: Iterable[Corpus], choice: VocabularyChoice, workspace: Workspace
) -> TrainingText:
    word_ids, growing = WordIds(MARKERS), workspace.growing(np.int32)
    curly: dict[str, str] = {}
    for block in blocks:
        ids = word_ids.of(_spellings(block.words, word_ids, curly))
        growing.append(add_markers(ids, block.ids, block.offsets))
        if len(growing) > limits.TRAINING_TOKENS or len(word_ids) > limits.VOCABULARY:
            raise AsrlmError(
                f"the text is past the limit of {limits.TRAINING_TOKENS:,} tokens "
                f"or {limits.VOCABULARY:,} different words",
                remedy="Train on parts of it, and mix the models.",
            )
        if workspace.room and len(word_ids) * BYTES_PER_WORD > workspace.room:
            cause = f"the text's {len(word_ids):,} different words do not fit in the memory limit"
            raise AsrlmError(cause, remedy="Raise --memory.")
    stream, seen = growing.finish(), Vocabulary(curly.get(word, word) for word in word_ids)
    if len(distinct := Vocabulary.union([seen])) < len(seen):  # a stray `I` counts as `i`
        _translate(stream, _translation(seen, distinct, exact=False), workspace)
        seen = distinct
    if choice == VocabularyChoice():
        return TrainingText(seen, stream)

    counts = word_counts(stream, len(seen))
    vocabulary = _choose(seen, counts, choice)
    new_ids = _translation(seen, vocabulary, exact=choice.words is None)
    _translate(stream, new_ids, workspace)
    if 2 * counts[new_ids == UNKNOWN_ID].sum() > counts[len(MARKERS) :].sum():
        note("most of the training text is outside the chosen vocabulary, and counts as <unk>")
    return TrainingText(vocabulary, stream)


def _spellings(words: Sequence[str], seen: WordIds, curly: dict[str, str]) -> Sequence[str]:
    """One form for all spellings of a word. If it is first seen with a curly apostrophe, that
    spelling goes to `curly`, so that the model spells as its text does."""
    letters = "\n".join(words)
    if letters != (plain_letters := composed(letters)):
        plain_words = plain_letters.split("\n")
        firsts = dict(zip(reversed(plain_words), reversed(words), strict=True))
        new = (word for word in firsts if "'" in word and word not in seen)
        curly.update((word, unicodedata.normalize("NFC", firsts[word])) for word in new)
        words = plain_words
    return list(map(canonical, words)) if "<" in letters else words


def word_counts(stream: Integers, size: int) -> Integers:
    counts = np.zeros(size, np.int64)
    for part in slices(0, len(stream), 1 << 20):
        counts += np.bincount(stream[part], minlength=size)
    return counts


def _translate(stream: Integers, new_ids: Integers, workspace: Workspace) -> None:
    for part in slices(0, len(stream), workspace.block):
        stream[part] = new_ids[stream[part]]


def _translation(source: Vocabulary, target: Vocabulary, *, exact: bool) -> Integers:
    """Old id -> new id. Only a vocabulary that the user lists reads other letter cases."""
    ids = target.encode(source)
    if exact:
        ids[[word not in target for word in source]] = UNKNOWN_ID
    ids[: len(MARKERS)] = range(len(MARKERS))
    return ids


def _choose(seen: Vocabulary, counts: Integers, choice: VocabularyChoice) -> Vocabulary:
    candidates, totals = seen, counts.tolist()
    if choice.words is not None:
        candidates = Vocabulary(map(canonical, choice.words))
        listed_ids = _translation(seen, candidates, exact=False)
        totals = np.bincount(listed_ids, counts, len(candidates)).tolist()
    pairs = list(zip(candidates, totals, strict=True))[len(MARKERS) :]
    pairs.sort(key=lambda pair: (-pair[1], pair[0]))
    frequent = [word for word, count in pairs if count >= (choice.min_count or 0)]
    return Vocabulary(frequent[: choice.size])
