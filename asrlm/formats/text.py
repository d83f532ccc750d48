"""Text with one sentence a line, and lists of words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from asrlm.core.arrays import Integers
from asrlm.core.corpus import Corpus
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.kernels import parallel_map
from asrlm.core.markers import find_marker, strip_markers
from asrlm.core.notes import note
from asrlm.core.vocabulary import END, START
from asrlm.formats.files import UTF8, TextBlock, format_suffix, read_blocks, read_lines

MARKED_UP_SUFFIXES = (".csv", ".ctm", ".json", ".jsonl", ".stm", ".trn")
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


def read_sentences(path: StrPath, *, keyed: bool = False, encoding: str = UTF8) -> Iterator[Corpus]:
    """A file's sentences in blocks. Blank lines are skipped, and outer `<s>` `</s>` dropped."""
    blocks = read_blocks(path, encoding=encoding)
    return parallel_map(lambda block: parse_sentences(block, path, keyed=keyed), blocks)


def parse_sentences(block: TextBlock, path: StrPath | None, *, keyed: bool) -> Corpus:
    lines = split_lines(block, keyed=keyed)
    if path and block.first_line == 1:
        if format_suffix(path) in MARKED_UP_SUFFIXES:
            note(f"{path}: read as one sentence a line, so any fields and markup count as words")
        elif not keyed and _starts_with_ids(lines.texts):
            note(f"{path}: the lines seem to start with ids, which count as words without --keyed")
    return without_markers(lines.texts, path, lines.numbers)


def without_markers(
    sentences: Corpus, path: StrPath | None = None, numbers: Integers | None = None
) -> Corpus:
    """Drop the markers around sentences, and refuse one inside a sentence."""
    sentences = strip_markers(sentences)
    for marker in (START, END):
        if (is_marker := find_marker(sentences, marker)) is not None and is_marker.any():
            sentence = int(np.searchsorted(sentences.offsets, is_marker.argmax(), "right")) - 1
            raise AsrlmError(
                f"the marker {marker} stands inside a sentence",
                path=path,
                line=sentence + 1 if numbers is None else int(numbers[sentence]),
                remedy="Put one sentence on each line; the markers are added for you.",
            )
    return sentences


def _starts_with_ids(sentences: Corpus, sample: int = 20) -> bool:
    firsts = [sentences.words[word] for word in sentences.ids[sentences.offsets[:-1][:sample]]]
    return len(set(firsts)) == len(firsts) > 2 and all(map(looks_like_id, firsts))


def looks_like_id(word: str) -> bool:
    return any(character.isdigit() for character in word)


def read_word_list(path: StrPath, *, encoding: str = UTF8) -> list[str]:
    """One word a line. A number after it, such as a count or an id, is ignored."""
    words = []
    for number, line in read_lines(path, encoding=encoding):
        word, *rest = line.split()
        if rest and not (len(rest) == 1 and rest[0].isdecimal()):
            raise AsrlmError(
                f"expected one word, but found {quote(line)}",
                path=path,
                line=number,
                remedy="Put each word of the vocabulary on a line of its own.",
            )
        if not KALDI_SYMBOL.fullmatch(line):
            words.append(word)
    if not words:
        raise AsrlmError("no words", path=path, remedy="List the vocabulary, one word a line.")
    if all(map(WORD_AND_COUNT.fullmatch, words[1:] or words)):  # the first may be a header
        cause = f"the lines are rows of a table, such as {quote(words[-1])}"
        raise AsrlmError(cause, path=path, remedy="Keep only the column of words.")
    return words
