"""Notes on references and output that write the same words differently, which counts as errors."""

import re
from collections.abc import Sequence

from asrlm.core.errors import quote
from asrlm.core.notes import note
from asrlm.core.transcripts import Transcripts
from asrlm.core.vocabulary import fold

_CURLY = "\N{RIGHT SINGLE QUOTATION MARK}"
_CURLY_APOSTROPHE = re.compile(rf"\w{_CURLY}\w")
_PUNCTUATION = ',.?!;:"\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}'


def note_mismatches(references: Transcripts, output: Transcripts) -> None:
    for side, other in ((references, output), (output, references)):
        for check in (_curly_apostrophes, _punctuation, _word_ids):
            if mismatch := check(side.texts.words, other.texts.words):
                note(f"{side.path or 'one side'}: {mismatch}")


def _curly_apostrophes(words: Sequence[str], others: Sequence[str]) -> str | None:
    """Word processors curl them, and the two kinds look alike."""
    twins = {word: word.replace(_CURLY, "'") for word in filter(_CURLY_APOSTROPHE.search, words)}
    word = _first_with_twin(twins, others)
    return word and f"{word} has a curly apostrophe, so it does not match {twins[word]}"


def _punctuation(words: Sequence[str], others: Sequence[str]) -> str | None:
    """Only against a side that has none: else it is meant to be scored."""
    twins = _without_punctuation(words)
    word = _first_with_twin(twins, others) if twins and not _without_punctuation(others) else None
    return word and (
        f"{quote(word)} does not match {quote(twins[word])}; "
        "`asrlm wer --normalise punctuation` ignores punctuation"
    )


def _word_ids(words: Sequence[str], others: Sequence[str]) -> str | None:
    if words and others and all(map(str.isdecimal, words)) and not any(map(str.isdecimal, others)):
        return "every word is a number, and none on the other side is; turn any word ids into words"
    return None


def _without_punctuation(words: Sequence[str]) -> dict[str, str]:
    return {word: bare for word in words if (bare := word.strip(_PUNCTUATION)) != word}


def _first_with_twin(twins: dict[str, str], others: Sequence[str]) -> str | None:
    folded = set(map(fold, others)) if twins else ()
    return next((word for word, twin in twins.items() if fold(twin) in folded), None)
