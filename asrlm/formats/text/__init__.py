"""Text with one sentence a line, and lists of words."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse, islice
from typing import NamedTuple

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.compute.kernels import parallel_map
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.markers import without_markers
from asrlm.core.sentences.raw_output import refuse_python_objects
from asrlm.formats.files import UTF8, TextBlock, read_lines
from asrlm.formats.text.token_text import refuse_token_text

SAMPLED_LINES, SAMPLED_WORDS = 1000, 5
DIGIT = re.compile(r"\d")
NUMBER_IN_PROSE = re.compile(r"[$£€]?\d+([.,:]\d{1,3})*(st|nd|rd|th|'?s|[ap]m|%)?[,?!]?", re.I)
WORD_AND_COUNT = re.compile(r"\D+[,;]\d+")
KALDI_SYMBOL = re.compile(r"(<eps>|#\d+)\s+\d+")  # in `words.txt`, and no word


class Lines(NamedTuple):
    """The lines of a block that are not blank. `keys` are their first words, if those are ids."""

    numbers: Integers
    keys: list[str]
    texts: Corpus


def split_lines(block: TextBlock, *, keyed: bool) -> Lines:
    corpus = Corpus.of_lines(block.text)
    filled = np.flatnonzero(corpus.lengths)
    starts = corpus.offsets[filled]
    corpus = Corpus(corpus.words, corpus.ids, np.append(starts, len(corpus.ids)))
    if not keyed:
        return Lines(filled + block.first_line, [], corpus)
    is_key = np.zeros(len(corpus.ids), np.bool_)
    is_key[starts] = True
    keys = [corpus.words[word] for word in corpus.ids[starts].tolist()]
    return Lines(filled + block.first_line, keys, corpus.without(is_key))


def sentence_blocks(
    blocks: Iterable[TextBlock], path: StrPath | None, keyed: bool | None
) -> Iterator[Lines]:
    """Unless `keyed` is given, the first lines show whether there are ids, and the rest must
    agree with them."""
    blocks = iter(blocks)
    first = list(islice(blocks, 1))
    for block in first:
        refuse_token_text(block, path)
    has_ids = bool(first) and _starts_with_ids(first[0].text) if keyed is None else keyed

    def parse(block: TextBlock) -> Lines:
        lines = split_lines(block, keyed=has_ids)
        refuse_python_objects(lines.texts, path)
        return lines._replace(texts=without_markers(lines.texts, path, lines.numbers))

    parsed = parallel_map(parse, chain(first, blocks))
    return _with_ids_checked(parsed, path) if has_ids and keyed is None else parsed


def is_id(field: str) -> bool:
    """It mixes digits with other characters, and is no ordinal or amount."""
    return bool(DIGIT.search(field)) and not NUMBER_IN_PROSE.fullmatch(field)


def _starts_with_ids(text: str) -> bool:
    """Also if a few lines among many break the rule, which `_with_ids_checked` will refuse."""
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


def _with_ids_checked(blocks: Iterable[Lines], path: StrPath | None) -> Iterator[Lines]:
    def refusal(cause: str, line: int) -> AsrlmError:
        remedy = "Add --keyed if each line starts with an id, and --no-keyed if none does."
        cause = f"other lines start with ids, but {cause}"
        return AsrlmError(cause, path=path, line=int(line), remedy=remedy)

    hashes, numbers = [], []  # in place of the ids, which may be many
    for lines in blocks:
        for word in filterfalse(is_id, lines.keys):
            raise refusal(f"{quote(word)} looks like a word", lines.numbers[lines.keys.index(word)])
        hashes.append(np.fromiter(map(hash, lines.keys), np.int64))
        numbers.append(lines.numbers)
        yield lines
    firsts = np.unique(np.concatenate(hashes), return_index=True)[1]
    for line in np.delete(np.concatenate(numbers), firsts):
        raise refusal("this one repeats an earlier line's", line)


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
