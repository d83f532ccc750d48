"""Text with one sentence a line, and perhaps an id before it."""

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
from asrlm.formats.files import TextBlock
from asrlm.formats.ids import is_id, starts_with_ids
from asrlm.formats.text.token_text import refuse_token_text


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
    has_ids = bool(first) and starts_with_ids(first[0].text) if keyed is None else keyed

    def parse(block: TextBlock) -> Lines:
        lines = split_lines(block, keyed=has_ids)
        refuse_python_objects(lines.texts, path)
        return lines._replace(texts=without_markers(lines.texts, path, lines.numbers))

    parsed = parallel_map(parse, chain(first, blocks))
    return _with_ids_checked(parsed, path) if has_ids and keyed is None else parsed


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
