"""Proposes listed phrases in place of words that look or sound like them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel, Levenshtein

from asrlm.core.compute.arrays import slices
from asrlm.core.sentences.hot_words import PhraseList, Words, bare, comparable
from asrlm.text.sounds import sound_of

MOST_WORDS = 3  # that one edit replaces
LIKENESS, LIKENESS_OF_SEVERAL = 50, 60  # the least share of letters in common, in percent
RIVALS = 3  # phrases for each span
PAIRS_PER_BLOCK = 1 << 22
_JOINERS = str.maketrans("", "", "'-")
_ALIKE = str.maketrans("aeiouybdgcqvzjm", "AAAAAAPTKKKFSSN") | str.maketrans("ptkfsn", "PTKFSN")
_ENDING = re.compile(r"e?[sd]?\Z")
_NOT_DIGITS = re.compile(r"\D")

Case = Callable[[str], str]


class Edit(NamedTuple):
    """Puts `words`, as the list spells them, in place of a text's words `start:stop`."""

    start: int
    stop: int
    words: tuple[str, ...]
    letters: int  # that it writes
    letter_edits: int
    sound_edits: int


def proposals(text: Sequence[str], phrases: PhraseList, *, endings: bool) -> list[Edit]:
    """In the order of the text. None changes a listed phrase, a number or punctuation.

    `endings` allows those that only inflect a word, which it takes a language model to judge.
    """
    keys = tuple(map(comparable, text))
    listed = {
        place
        for start, words in phrases.matches(keys)
        if phrases.factors[words] > 0
        for place in range(start, start + len(words))
    }
    edits = set()
    for start, stop, phrase in _similar_spans(keys, phrases):
        before, after = keys[start - 1 : start], keys[stop : stop + 1]
        if len(phrase) > 1 and (before == phrase[:1] or after == phrase[-1:]):
            continue  # a longer span has that word
        spelled = tuple(phrases.spellings[phrase].split())
        while phrase and start < stop and keys[start] == phrase[0]:
            start, phrase, spelled = start + 1, phrase[1:], spelled[1:]
        while phrase and start < stop and keys[stop - 1] == phrase[-1]:
            stop, phrase, spelled = stop - 1, phrase[:-1], spelled[:-1]
        places = range(start, stop)
        if not (phrase and 0 < len(places) <= MOST_WORDS and listed.isdisjoint(places)):
            continue
        old, new = " ".join(keys[start:stop]), " ".join(phrase)
        stems = {_ENDING.sub("", words) for words in (old, *keys[start:stop])}
        if not endings and _ENDING.sub("", new) in stems:
            continue  # and no neighbour goes with such a word
        letters = _letters(phrase)
        letter_edits = Levenshtein.distance(_letters(keys[start:stop]), letters)
        sound_edits = Indel.distance(sound_of(old), sound_of(new))
        if letter_edits + sound_edits <= len(letters) and _may_replace(text[start:stop], old, new):
            edits.add(Edit(start, stop, spelled, len(letters), letter_edits, sound_edits))
    return sorted(edits)


def _may_replace(words: Sequence[str], old: str, new: str) -> bool:
    span = bare(" ".join(words))
    has_inner_marks = span != " ".join(map(bare, words))
    same_digits = _NOT_DIGITS.sub("", old) == _NOT_DIGITS.sub("", new)
    return same_digits and not has_inner_marks and f" {new}'s " not in f" {old} "


def _letters(words: Words) -> str:
    return "".join(words).translate(_JOINERS)


def _outline(words: Words) -> str:
    """The letters, and then again with those that sound alike made one."""
    return (letters := _letters(words)) + letters.translate(_ALIKE)


def _similar_spans(keys: Words, phrases: PhraseList) -> Iterator[tuple[int, int, Words]]:
    """A span has as many words as the phrase, give or take one; or up to three, for one word."""
    for size, (group, spelled) in _by_size(phrases).items():
        spans = [
            (start, start + length)
            for length in range(size - 1, size + 2)
            for start in range(len(keys) - length + 1)
        ]
        for block in slices(0, len(spans), 1 + PAIRS_PER_BLOCK // len(group)):
            heard = [_outline(keys[start:stop]) for start, stop in spans[block]]
            likeness = process.cdist(
                heard, spelled, scorer=fuzz.ratio, score_cutoff=LIKENESS, dtype=np.uint8
            )
            floors = np.array([LIKENESS_OF_SEVERAL if b - a > 1 else 1 for a, b in spans[block]])
            for _ in range(RIVALS):
                nearest = likeness.argmax(axis=1)
                rows = np.flatnonzero(likeness[np.arange(len(heard)), nearest] >= floors)
                likeness[rows, nearest[rows]] = 0
                for row, column in zip(rows.tolist(), nearest[rows].tolist(), strict=True):
                    yield *spans[block.start + row], group[column]


@lru_cache(8)
def _by_size(phrases: PhraseList) -> dict[int, tuple[list[Words], list[str]]]:
    """Sorted, so that the order of a list changes nothing."""
    groups = defaultdict(list)
    for words in sorted(words for words, factor in phrases.factors.items() if factor > 0):
        if phrases.as_written(words):
            groups[max(len(words), 2)].append(words)
    return {size: (group, list(map(_outline, group))) for size, group in groups.items()}


def applied(text: Sequence[str], edits: Iterable[Edit], case: Case) -> str:
    """The edits do not overlap. Punctuation around the old words stays."""
    words = list(text)
    for edit in sorted(edits, reverse=True):
        old, new = " ".join(words[edit.start : edit.stop]), " ".join(map(bare, edit.words))
        words[edit.start : edit.stop] = [old.replace(bare(old), case(new), 1)]
    return " ".join(words)


def as_listed(text: str, phrases: PhraseList) -> str:
    """With each phrase in the list's letter case. Where phrases overlap, the longest decides."""
    words = text.split()
    found = phrases.matches(tuple(map(comparable, words)))
    for start, phrase in sorted(found, key=lambda match: len(match[1])):
        for place, word in enumerate(phrases.as_written(phrase) or (), start):
            words[place] = words[place].replace(bare(words[place]), bare(word), 1)
    return " ".join(words)


def only_case(words: Iterable[str]) -> Case | None:
    """What writes a word in the one letter case of these, if they have one. Tags do not count."""
    letters = "".join(word for word in words if not word.startswith(("<", "[")))
    if letters.islower():
        return str.lower
    return str.upper if letters.replace("ß", "").isupper() else None
