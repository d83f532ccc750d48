"""Whether lines start with utterance ids, or are words from the start."""

import re
from collections.abc import Callable, Iterable, Sequence

from asrlm.core.errors import AsrlmError, quote
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.text.case import composed, fold

JOINED_NAME = re.compile(r"\w[-./:]\w")
TAB_AFTER_FIRST_FIELD = re.compile(r"\S+\t")
SPOKEN_NUMBER = re.compile(r"0|[1-9]\d{0,3}")
# The more lines each start with a word that no other has, the less likely they are sentences.
DOUBTFUL_LINES, CONVINCING_LINES = 6, 20
SAMPLED_LINES, SAMPLED_WORDS = 1000, 5
DIGIT = re.compile(r"\d")
NUMBER_IN_PROSE = re.compile(r"[$£€]?\d+([.,:]\d{1,3})*(st|nd|rd|th|'?s|[ap]m|%)?[,?!]?", re.I)


def is_id(field: str) -> bool:
    """It mixes digits with other characters, and is no ordinal or amount."""
    return bool(DIGIT.search(field)) and not NUMBER_IN_PROSE.fullmatch(field)


def all_ids(firsts: Sequence[str], looks_so: Callable[[str], object] = is_id) -> bool:
    """Whether each of these first words looks like an id, and none is repeated."""
    return 0 < len(set(firsts)) == len(firsts) and all(map(looks_so, firsts))


def starts_with_ids(text: str) -> bool:
    """For text to train on. Also if a few lines among many break the rule: they are refused."""
    lines = text.split("\n", SAMPLED_LINES)[:-1]
    rows = [row for line in lines if (row := line.split(None, SAMPLED_WORDS)[:SAMPLED_WORDS])]
    ids = [row[0] for row in rows if is_id(row[0])]
    distinct = len(set(ids))
    nearly = distinct >= max(10, len(rows) / 4) and len(ids) >= 0.9 * len(rows)
    if distinct < len(rows) and not nearly:
        return False
    # In `w7 w2 w9`, the first word is like all the others.
    stems, later = {DIGIT.sub("", word) for word in ids}, [w for row in rows for w in row[1:]]
    return 2 * sum(is_id(w) and DIGIT.sub("", w) in stems for w in later) < len(later)


def names_utterance(field: str) -> bool:
    """Transcripts are expected to have ids, so a bare number is one here."""
    return is_id(field) or field.isdecimal() or "_" in field


def clearly_keyed(rows: Sequence[str]) -> bool:
    """By the look of a file's first lines alone."""
    firsts = [row.split()[0] for row in rows]
    ids = [field for field in firsts if names_utterance(field)]
    # A few sentences may each start with a number, and strings of digits all do.
    counts_up = len(rows) > 1 and firsts == [str(n) for n in range(1, len(rows) + 1)]
    if _mostly_numbers(rows) or (len(rows) < DOUBTFUL_LINES and not counts_up):
        ids = [field for field in ids if not SPOKEN_NUMBER.fullmatch(field)]
    if 2 * len(ids) > len(rows):
        return True
    with_words = [row.strip() for row in rows if len(row.split()) > 1]
    if any(" " in row for row in with_words) and all(map(TAB_AFTER_FIRST_FIELD.match, with_words)):
        return True
    return len(rows) > 1 and all(map(JOINED_NAME.search, firsts))


def _mostly_numbers(rows: Iterable[str]) -> bool:
    """After their first words."""
    later = [word for row in rows for word in row.split()[1:]]
    return 2 * sum(map(str.isdecimal, later)) > len(later)


def _numbered(lines: Transcripts) -> bool:
    """Each line starts with a number of its own, and is no string of digits."""
    return all_ids(_first_words(lines), str.isdecimal) and not _mostly_numbers(lines.texts)


def keyed_like(lines: Transcripts, partners: Transcripts) -> bool:
    """Whether these plain lines start with the ids that the other side is known to have."""
    firsts = _first_words(lines)
    if partners.whole_recordings and firsts and firsts[0] in partners:  # `a boat left` in `a.srt`
        return fold(partners[firsts[0]]).split()[:1] != [fold(firsts[0])]
    if len(firsts) > 1 and _numbered(lines):
        return True  # so that other ids than the partners' are refused
    return any(word in partners for word in firsts) if firsts else len(lines) != len(partners)


def both_keyed(references: Transcripts, output: Transcripts) -> bool:
    """Both are read as plain lines, and their first words look like any other words."""
    said, heard = _first_words(references), _first_words(output)
    numbered = [side for side in (references, output) if _numbered(side)]
    if len(numbered) == 2 and (said == heard or len(said) > 1):
        return True
    if numbered and len(_first_words(numbered[0])) > 1:
        formats = "text,plain" if numbered[0] is references else "plain,text"
        raise _ambiguous(numbered[0], f"--format {formats} if they are ids")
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
        raise _ambiguous(references, "--format text if they are ids")
    return False


def _ambiguous(lines: Transcripts, if_ids: str) -> AsrlmError:
    return AsrlmError(
        f"first words such as {quote(_first_words(lines)[0])} may be utterance ids or words",
        path=lines.path,
        remedy=f"Add {if_ids}, and --format plain if they are words.",
    )


def _first_words(lines: Transcripts) -> list[str]:
    texts = lines.texts
    return [
        composed(texts.words[word]) for word in texts.ids[texts.offsets[:-1][texts.lengths > 0]]
    ]
