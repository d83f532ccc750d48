"""Hot words: phrases that a user expects, such as names, and where each is expected."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from asrlm.core.errors import StrPath, quote
from asrlm.core.notes import note
from asrlm.core.sentences.recordings import NUMBERED, TIMED
from asrlm.text.case import fold
from asrlm.text.error_units import mixed_units

Factors = Mapping[str, float]  # by phrase, as the user spells it
Words = tuple[str, ...]  # in the form of `comparable`

# Only marks that a sentence puts around a word, so that `C++`, `C#` and `.NET` stay whole.
OPENERS = '"([\u201c\u201e\u00ab\u00bf\u00a1'
CLOSERS = '.,;:!?")]\u201d\u201c\u00bb\u2026\u3002\u3001\uff0c\uff01\uff1f\u061f\u060c\u0964'


def bare(word: str) -> str:
    return word.lstrip(OPENERS).rstrip(CLOSERS) or word


def comparable(word: str) -> str:
    return fold(bare(word))


def words_of(text: str) -> Words:
    """In a script that has no spaces, each character is a word."""
    if text.isascii():
        if text.isalnum():  # as most are
            return (text.lower(),)
        return tuple(map(comparable, text.split()))
    return tuple(comparable(unit) for word in text.split() for unit in mixed_units(bare(word)))


def _without(listed: Factors, phrases: set[Words]) -> Factors:
    return {text: factor for text, factor in listed.items() if words_of(text) not in phrases}


class PhraseList:
    """Those of one utterance. Of phrases that compare equal, the last one stands."""

    def __init__(self, listed: Factors) -> None:
        self.spellings = {words_of(text): text for text in listed}
        self.factors = {words: listed[text] for words, text in self.spellings.items()}

    def __len__(self) -> int:
        return len(self.factors)

    @cached_property
    def words(self) -> set[str]:
        return {word for words in self.factors for word in words}

    @cached_property
    def wanted_words(self) -> set[str]:
        """Those of the phrases that have a factor above 0."""
        return {word for words, factor in self.factors.items() if factor > 0 for word in words}

    def as_written(self, words: Words) -> list[str] | None:
        """The list's spelling of each word of a phrase, if spaces part them."""
        written = self.spellings[words].split()
        return written if len(written) == len(words) else None

    def matches(self, words: Words) -> Iterator[tuple[int, Words]]:
        """Each phrase in a text, and where it starts. They may overlap."""
        for start, word in enumerate(words):
            for length in self._lengths if word in self.words else ():
                if len(span := words[start : start + length]) == length and span in self.factors:
                    yield start, span

    @cached_property
    def _lengths(self) -> list[int]:
        return sorted(set(map(len, self.factors)))


@dataclass(frozen=True, eq=False, repr=False)
class HotWords:
    for_all: Factors
    by_recording: Mapping[str, Factors]
    by_utterance: Mapping[str, Factors]
    path: StrPath | None = None
    _lists: dict[tuple[str | None, ...], PhraseList] = field(default_factory=dict, init=False)

    def of(self, utterance: str) -> PhraseList:
        """Its own phrases, its recording's and those for all. Utterances that have the same lists
        share one object."""
        recording = self._recording_of(utterance)
        key = recording, utterance if utterance in self.by_utterance else None
        if key not in self._lists:
            own = self.by_recording.get(recording or "", {}), self.by_utterance.get(utterance, {})
            if self.for_all:  # each list then holds a copy of those, so only the latest is kept
                self._lists.clear()
            self._lists[key] = PhraseList({**self.for_all, **own[0], **own[1]})
        return self._lists[key]

    @property
    def usual_size(self) -> float:
        """About how many phrases an utterance has."""
        kinds = self.by_recording.values(), self.by_utterance.values()
        return len(self.for_all) + sum(sum(map(len, each)) / len(each) for each in kinds if each)

    def lists(self) -> list[Factors]:
        return [self.for_all, *self.by_recording.values(), *self.by_utterance.values()]

    def phrases(self) -> list[str]:
        """Of all the lists."""
        return list(dict.fromkeys(chain.from_iterable(self.lists())))

    def rewritten(self, texts: Mapping[str, str]) -> "HotWords":
        """With another text for each phrase. One that becomes empty goes."""

        def rewrite(listed: Factors) -> Factors:
            return {texts[text]: factor for text, factor in listed.items() if texts[text]}

        recordings, utterances = (
            {name: rewrite(listed) for name, listed in lists.items()}
            for lists in (self.by_recording, self.by_utterance)
        )
        return HotWords(rewrite(self.for_all), recordings, utterances, self.path)

    def unspoken(self, references: Mapping[str, str]) -> "HotWords":
        """Wrong lists: each utterance gets the next one's own, and no list keeps a phrase that is
        spoken where it applies."""
        said = {u: words_of(text) for u, text in references.items()}
        spoken = {words for u in said for _, words in self.of(u).matches(said[u])}
        owners = sorted(said.keys() & self.by_utterance.keys())
        by_utterance = {}
        for utterance, other in zip(owners, owners[1:] + owners[:1], strict=True):
            listed = self.by_utterance[other]
            heard = {words for _, words in PhraseList(listed).matches(said[utterance])}
            by_utterance[utterance] = _without(listed, heard)
        by_recording = {name: _without(each, spoken) for name, each in self.by_recording.items()}
        return HotWords(_without(self.for_all, spoken), by_recording, by_utterance, self.path)

    def check_ids(self, utterances: Sequence[str]) -> None:
        named = (u in self.by_utterance or self._recording_of(u) for u in utterances)
        if utterances and not self.for_all and not any(named):
            first = quote(utterances[0])
            note(f"no hot words apply: their lists name none of the utterances, such as {first}")

    def _recording_of(self, utterance: str) -> str | None:
        """An id is `RECORDING`, `RECORDING-NUMBER` or `RECORDING-START-END`."""
        matches = NUMBERED.fullmatch(utterance), TIMED.fullmatch(utterance)
        names = utterance, *(match[1] for match in matches if match)
        return next((name for name in names if name in self.by_recording), None)
