"""A recogniser writes `Dr. Lee paid $20.`, and a model may know `doctor lee paid twenty dollars`.

A model's words show how its text was spelled, and it reads a hypothesis in that same way.
"""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

from asrlm.text.case import lower
from asrlm.text.error_units import has_unspaced, mixed_units
from asrlm.text.languages import ENGLISH
from asrlm.text.pieces import is_piece

# As a pronouncing lexicon has them: `'em`, `friends'`, `so-called`, `s.`, `<unk>` and `[noise]`.
LEXICAL = re.compile(r"(?:[^\W\d]\.)+(?:'s)?|'?[^\W\d]+(?:['-][^\W\d]+)*'?|<.*>|\[.*\]|[!%]\w+")
ABBREVIATED = r"(?:mr|mrs|ms|dr|st|jr|inc|etc)\.$"
PUNCTUATED = re.compile(rf"(?im)^(?!{ABBREVIATED}).*(?:[^\s.][,?!;:\u3002\uff0c]|[^\s.]{{2}}\.)$")
WITH_DIGITS = re.compile(r"\d.*")
OUTER_MARKS = re.compile(r"^[^\w']+|[^\w']+$")
LOOSE_MARK = re.compile(r"(^[\"(]|[.,?!;:\")\u3002\uff0c](?=\W*$))")
ELIDED = re.compile(r"'(?![A-Z][a-z])[^\W\d]+|[^\W\d]+'")  # `'em` and `friends'` are no quotes
PUNCTUATED_SHARE, DIGIT_SHARE, CHARACTER_SHARE = 0.02, 0.001, 0.9  # of a model's words


class OwnSpelling:
    """Rewrites text for a model that has these words. What it knows as written stays as it is."""

    def __init__(
        self, words: Sequence[str], knows: Callable[[str], bool], language: str = ENGLISH
    ) -> None:
        self._words, self._knows, self._language = words, knows, language
        self.sentence = lru_cache(1 << 16)(self._sentence)
        self._word = lru_cache(1 << 16)(self._respelled)

    def is_written(self, word: str) -> bool:
        """Whether it marks its text as written. Text with no such word needs no rewriting."""
        if word.isalpha() and (word.islower() or word.isupper()):
            return not word.isascii() and self._language != ENGLISH and not self._knows(word)
        if has_unspaced(word):
            return not self._knows(word)
        return not (LEXICAL.fullmatch(word) and (word.islower() or word.isupper()))

    @cached_property
    def counts_characters(self) -> bool:
        """Whether each of its words in a script with no spaces is one character, or nearly."""
        if not has_unspaced("".join(self._words)):
            return False
        lengths = [len(word) for word in self._words if has_unspaced(word)]
        return lengths.count(1) >= CHARACTER_SHARE * len(lengths)

    def _sentence(self, text: str) -> str:
        if any(map(is_piece, text.split())):  # no spelling makes words of these
            return text
        if not self._is_punctuated and not self._has_digits:
            text = self._as_said(text)
        return " ".join(filter(None, map(self._word, text.split())))

    def _as_said(self, text: str) -> str:
        """Titles and numbers, which depend on their neighbours: `St. John`, `$20 million`."""
        from asrlm.text import spoken  # plain text never waits for this import

        def title(match: re.Match[str]) -> str:
            short, long = match[0], spoken.title_in_full(match)
            is_own = self._knows(f"{short}.") or (self._knows(short) and not self._knows(long))
            return short if is_own else long

        if self._language == ENGLISH:
            text = spoken.TITLE.sub(title, text)
        if all(self._knows(word) or word.isalpha() for word in text.split()):
            return text
        return spoken.numbers_in_words(text, self._language)

    def _respelled(self, word: str) -> str:
        if self._knows(word):
            return word
        pieces = mixed_units(word) if has_unspaced(word) and self.counts_characters else [word]
        if self._has_loose_marks:
            pieces = [part for piece in pieces for part in LOOSE_MARK.split(piece) if part]
        elif not self._is_punctuated:
            pieces = [part for piece in pieces for part in self._without_marks(piece)]
        return " ".join(map(self._in_own_case, pieces))

    def _without_marks(self, word: str) -> list[str]:
        from asrlm.text.spoken import strip_punctuation

        if self._knows(word):
            return [word]
        for form in (word.rstrip(",;:?!"), bare := OUTER_MARKS.sub("", word)):
            if self._knows(form):
                return [form]
        if ELIDED.fullmatch(bare):
            return [bare]
        return strip_punctuation(word, self._language).split()

    def _in_own_case(self, word: str) -> str:
        """A vocabulary folds letter case as English does, and Turkish `I` is no `i`."""
        lowered = lower(word, self._language)
        return lowered if lowered != word.lower() and self._knows(lowered) else word

    @cached_property
    def _is_punctuated(self) -> bool:
        return self._has_loose_marks or self._share(PUNCTUATED) > PUNCTUATED_SHARE

    @cached_property
    def _has_loose_marks(self) -> bool:
        """Whether punctuation stands apart, as in `he paid .`"""
        has_marks = self._knows(".") or self._knows("\u3002")
        return has_marks and self._share(PUNCTUATED) <= PUNCTUATED_SHARE

    @cached_property
    def _has_digits(self) -> bool:
        return self._share(WITH_DIGITS) > DIGIT_SHARE

    def _share(self, pattern: re.Pattern[str]) -> float:
        return len(pattern.findall("\n".join(self._words))) / max(len(self._words), 1)
