"""Reads ARPA files as the common toolkits write them."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby, takewhile

import numpy as np

from asrlm.core import limits
from asrlm.core.compute.arrays import Integers
from asrlm.core.compute.kernels import parallel_map
from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.models.ngram_rows import NgramRows, PackedRows, RepeatedNgramError, TableBuilder
from asrlm.core.models.ngram_tables import NgramData
from asrlm.core.notes import note
from asrlm.core.sentences.corpus import WordIds
from asrlm.core.sentences.fields import spelling_table
from asrlm.core.sentences.vocabulary import (
    END,
    MARKERS,
    START,
    START_ID,
    UNKNOWN,
    Vocabulary,
    canonical,
)
from asrlm.formats.files import UTF8, TextBlock, read_blocks
from asrlm.formats.models.arpa.rows import parse_ngrams, parse_unigrams

BLOCK_CHARACTERS = 1 << 20  # parsing takes ten times as many bytes, in each thread
REMAKE = "The file is damaged or was edited; copy or make it again."
TOO_HIGH = f"the order is above the limit of {limits.ORDER}"
COUNT = re.compile(r"ngram\s*(\d{1,9})\s*=\s*(\d{1,30})", re.IGNORECASE)
IRSTLM_OWN = re.compile(r"\s*([iq]ARPA)\s")  # laid out as ARPA, with other numbers

Parser = Callable[[TextBlock, int], tuple[NgramRows, Integers]]  # `parse_ngrams` for one file


def read_arpa(path: StrPath, *, encoding: str = UTF8) -> NgramData:
    declared: dict[int, tuple[int, int]] = {}  # order -> count, and the line that states it
    found: list[int] = []  # the rows of each section
    for order, pieces in groupby(_split_sections(path, encoding), key=lambda piece: piece[0]):
        blocks = (block for _, block in pieces)
        if order == 0:
            for block in blocks:
                _read_counts(block, declared, path)
        elif order == 1:
            rows, spellings = _read_unigrams(blocks, path)
            vocabulary, word_ids = _number_words(spellings)
            unigrams = spelling_table(spellings)
            parse = partial(parse_ngrams, unigrams=unigrams, ids=word_ids, path=path)
            with _refusing_repeats(vocabulary, parse, path, encoding):
                builder = TableBuilder(rows._replace(words=word_ids[rows.words]), len(vocabulary))
            # Never predicted, whatever the file says.
            builder.tables.log_probabilities[START_ID] = -np.inf
            found.append(len(rows.words))
        else:
            parsed = _read_ngrams(blocks, order, parse)
            found.append(sum(len(rows.low) for rows in parsed))
            with _refusing_repeats(vocabulary, parse, path, encoding):
                builder.add_order(parsed)
            del parsed
    _check_counts(declared, found, path)
    listed = {MARKERS[word] for word in word_ids[word_ids < len(MARKERS)]}
    _check_markers(listed, path)
    tables = builder.tables
    if added := len(tables.trie.words) - len(vocabulary) - sum(found[1:]):
        note(f"{path}: {added:,} missing context(s) added, so the n-grams that need them are kept")
    tables = tables._replace(backoffs=tables.backoffs[: tables.trie.level_starts[-2]])
    return NgramData(vocabulary, tables, UNKNOWN in listed)


@contextmanager
def _refusing_repeats(
    vocabulary: Vocabulary, parse: Parser, path: StrPath, encoding: str
) -> Iterator[None]:
    """Rows do not keep their lines, which would cost memory, so the file is read again."""
    try:
        yield
    except RepeatedNgramError as error:
        ngram, order = error.words, len(error.words)
        pieces = takewhile(lambda piece: piece[0] <= order, _split_sections(path, encoding))
        parsed = (parse(block, order) for section, block in pieces if section == order)
        listed = np.concatenate([lines[(rows.words == ngram).all(1)] for rows, lines in parsed])
        cause = f"{quote(' '.join(vocabulary[word] for word in ngram))} is listed twice"
        remedy = "Keep one of the rows."
        raise AsrlmError(cause, path=path, line=int(listed[1]), remedy=remedy) from None


def _split_sections(path: StrPath, encoding: str) -> Iterator[tuple[int, TextBlock]]:
    """Blocks of lines with their section's order, 0 in the header. Before `\\data\\` is prose."""
    order, line, blocks = -1, 0, read_blocks(path, encoding=encoding, size=BLOCK_CHARACTERS)
    for line, text in blocks:
        if line == 1 and (match := IRSTLM_OWN.match(text)):
            cause = f"this is IRSTLM's {match[1]} format, whose numbers are not those of ARPA"
            remedy = "Convert it with IRSTLM's `compile-lm --text=yes`."
            raise AsrlmError(cause, path=path, line=1, remedy=remedy)
        start = 0
        for begin, end in _backslash_lines(text):
            title = text[begin:end].strip().lower()
            if order < 0 and title != "\\data\\":
                continue
            if order >= 0:
                yield order, TextBlock(line, text[start:begin])
            line += text.count("\n", start, end)
            order, start = order + 1, end
            if title == "\\end\\":
                list(blocks)  # a compressed file's checksum is tested only at its end
                return
            if order and title != f"\\{order}-grams:":
                cause = f"expected \\{order}-grams: or \\end\\, but found {quote(title)}"
                raise AsrlmError(cause, path=path, line=line - 1, remedy=REMAKE)
            if order > limits.ORDER:
                raise AsrlmError(TOO_HIGH, path=path, line=line - 1, remedy="Use a lower one.")
        if order >= 0:
            yield order, TextBlock(line, text[start:])
    if order < 0:
        remedy = "Give a model file, such as one made by `asrlm train`."
        raise AsrlmError("not an ARPA model: no line reads \\data\\", path=path, remedy=remedy)
    line += text.count("\n", start) - 1
    raise AsrlmError("truncated: no \\end\\", path=path, line=line, remedy=REMAKE)


def _backslash_lines(text: str) -> Iterator[tuple[int, int]]:
    end = 0
    while (backslash := text.find("\\", end)) >= 0:
        begin, end = text.rfind("\n", 0, backslash) + 1, text.index("\n", backslash) + 1
        if not text[begin:backslash].strip():
            yield begin, end


def _read_counts(block: TextBlock, declared: dict[int, tuple[int, int]], path: StrPath) -> None:
    for line, text in enumerate(block.text.split("\n"), block.first_line):
        if not text.strip():
            continue
        match, remedy = COUNT.fullmatch(text.strip()), REMAKE
        if not match or int(match[1]) != len(declared) + 1:
            cause = f"expected `ngram {len(declared) + 1}=COUNT`, but found {quote(text)}"
        elif int(match[1]) > limits.ORDER:
            cause, remedy = TOO_HIGH, "Use a lower one."
        elif int(match[2]) + sum(count for count, _ in declared.values()) > limits.NGRAMS:
            cause = f"{int(match[2]):,} n-grams declared, but the limit is {limits.NGRAMS:,} in all"
            remedy = "Mend the header, or prune the model."
        else:
            declared[int(match[1])] = int(match[2]), line
            continue
        raise AsrlmError(cause, path=path, line=line, remedy=remedy)


def _check_counts(declared: dict[int, tuple[int, int]], rows: list[int], path: StrPath) -> None:
    if not rows:
        raise AsrlmError("the model has no \\1-grams: section", path=path, remedy=REMAKE)
    for order in range(1, max(len(declared), len(rows)) + 1):
        count, line = declared.get(order, (0, None))
        found = rows[order - 1] if order <= len(rows) else 0
        if found != count:
            name = {1: "unigrams", 2: "bigrams", 3: "trigrams"}.get(order, f"{order}-grams")
            cause = f"{count:,} {name} declared, {found:,} found"
            raise AsrlmError(cause, path=path, line=line, remedy=REMAKE)


def _check_markers(listed: set[str], path: StrPath) -> None:
    for marker in (START, END):
        if marker not in listed:
            remedy = f"Train it with the sentence markers {START} and {END}."
            raise AsrlmError(f"the model has no {marker}", path=path, remedy=remedy)
    if UNKNOWN not in listed:
        note(f"{path}: the model has no {UNKNOWN}, so an unknown word has probability zero")


def _read_unigrams(blocks: Iterable[TextBlock], path: StrPath) -> tuple[NgramRows, list[str]]:
    places, parts = WordIds(), []
    for block in blocks:
        rows, spellings = parse_unigrams(block, path)
        parts.append(rows._replace(words=places.of(spellings)[rows.words]))
    return NgramRows.join(parts), list(places)


def _read_ngrams(blocks: Iterable[TextBlock], order: int, parse: Parser) -> list[PackedRows]:
    return list(parallel_map(lambda block: PackedRows.of(parse(block, order)[0]), blocks))


def _number_words(spellings: list[str]) -> tuple[Vocabulary, Integers]:
    """`<UNK>` is the unknown word, unless `<unk>` is listed too: then it is a word like others."""
    present, word_ids = set(MARKERS).intersection(spellings), WordIds(MARKERS)
    words = [word if canonical(word) in present else canonical(word) for word in spellings]
    ids = word_ids.of(words)
    return Vocabulary(word_ids), ids
