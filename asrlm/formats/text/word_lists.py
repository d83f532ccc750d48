"""A vocabulary as a file."""

import re

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.formats.files import UTF8, read_lines

WORD_AND_COUNT = re.compile(r"\D+[,;]\d+")
KALDI_SYMBOL = re.compile(r"(<eps>|#\d+)\s+\d+")  # in `words.txt`, and no word


def read_word_list(path: StrPath, *, encoding: str = UTF8) -> list[str]:
    """One word a line. A number after it, such as a count or an id, is ignored."""
    words = []
    for number, line in read_lines(path, encoding=encoding):
        word, *rest = line.split()
        if rest and not (len(rest) == 1 and rest[0].isdecimal()):
            cause = f"expected one word, but found {quote(line)}"
            remedy = "Put each word of the vocabulary on a line of its own."
            raise AsrlmError(cause, path=path, line=number, remedy=remedy)
        if not KALDI_SYMBOL.fullmatch(line):
            words.append(word)
    if not words:
        raise AsrlmError("no words", path=path, remedy="List the vocabulary, one word a line.")
    if all(map(WORD_AND_COUNT.fullmatch, words[1:] or words)):  # the first may be a header
        cause = f"the lines are rows of a table, such as {quote(words[-1])}"
        raise AsrlmError(cause, path=path, remedy="Keep only the column of words.")
    return words
