"""Whether lines start with utterance ids, or are words from the start."""

import re
from collections.abc import Sequence

from asrlm.core.errors import AsrlmError, quote
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.formats.text import is_id
from asrlm.text.case import fold, plain

JOINED_NAME = re.compile(r"\w[-./:]\w")
TAB_AFTER_FIRST_FIELD = re.compile(r"\S+\t")
# The more lines each start with a word that no other has, the less likely they are sentences.
DOUBTFUL_LINES, CONVINCING_LINES = 6, 20


def names_utterance(field: str) -> bool:
    """Transcripts are expected to have ids, so a bare number is one here."""
    return is_id(field) or field.isdecimal() or "_" in field


def clearly_keyed(rows: Sequence[str]) -> bool:
    """By the look of a file's first lines alone."""
    firsts = [row.split()[0] for row in rows]
    if 2 * sum(map(names_utterance, firsts)) > len(rows):
        return True
    with_words = [row.strip() for row in rows if len(row.split()) > 1]
    if any(" " in row for row in with_words) and all(map(TAB_AFTER_FIRST_FIELD.match, with_words)):
        return True
    return len(rows) > 1 and all(map(JOINED_NAME.search, firsts))


def keyed_like(lines: Transcripts, partners: Transcripts) -> bool:
    """Whether these plain lines start with the ids that the other side is known to have."""
    firsts = _first_words(lines)
    if partners.whole_recordings and firsts and firsts[0] in partners:  # `a boat left` in `a.srt`
        return fold(partners[firsts[0]]).split()[:1] != [fold(firsts[0])]
    return any(word in partners for word in firsts) if firsts else len(lines) != len(partners)


def both_keyed(references: Transcripts, output: Transcripts) -> bool:
    """Both are read as plain lines, and their first words look like any other words."""
    said, heard = _first_words(references), _first_words(output)
    places = {word: place for place, word in enumerate(said)}
    if len(places) < len(said) or len(set(heard)) < len(heard):
        return False
    moved = sum(places.get(word, place) != place for place, word in enumerate(heard))
    stayed = sum(places.get(word) == place for place, word in enumerate(heard))
    all_pair = moved + stayed == len(heard)
    if moved and (all_pair or moved > stayed + 1):
        return True  # only ids explain another order
    later = {word for text in references.texts for word in text.split()[1:]}
    folded = set(map(fold, later))
    if not later or 2 * sum(fold(word) in folded for word in said) > len(said):
        return False
    stand_out = any(map(is_id, said)) or ("".join(said).islower() and "".join(later).isupper())
    if (all_pair and stand_out) or (len(said) >= CONVINCING_LINES and 2 * stayed > len(heard)):
        return True
    is_sorted = len(said) > 1 and said == sorted(said)  # as toolkits keep ids
    if all_pair and (is_sorted or len(said) >= DOUBTFUL_LINES):
        raise AsrlmError(
            f"first words such as {quote(said[0])} may be utterance ids or words",
            path=references.path,
            remedy="Add --format text if they are ids, and --format plain if they are words.",
        )
    return False


def _first_words(lines: Transcripts) -> list[str]:
    texts = lines.texts
    return [plain(texts.words[word]) for word in texts.ids[texts.offsets[:-1][texts.lengths > 0]]]
