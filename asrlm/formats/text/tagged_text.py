"""Text whose every token is `word/TAG`."""

from pathlib import Path

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.errors import AsrlmError, quote
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END, START, canonical
from asrlm.formats.files import UTF8
from asrlm.formats.sources import TextSource, numbered_blocks


def word_of(token: str) -> str:
    """The last slash parts word from tag, so `1/2/NUM` is the word `1/2`."""
    return token.rpartition("/")[0]


def tag_of(token: str) -> str:
    return token.rpartition("/")[2]


def is_tagged(token: str) -> bool:
    return bool(tag_of(token)) and canonical(word_of(token)) not in ("", START, END)


def read_tagged(source: TextSource, *, keyed: bool | None = None, encoding: str = UTF8) -> Corpus:
    """The sentences, with their tokens whole."""
    blocks = numbered_blocks(source, keyed, encoding)
    text = Corpus.join(_checked(lines.texts, lines.numbers, path) for path, lines in blocks)
    if not len(text.ids):
        raise AsrlmError("there is no text", remedy="Give one sentence on each line.")
    return text


def _checked(texts: Corpus, numbers: Integers, path: Path | None) -> Corpus:
    bare = ~np.array([is_tagged(token) for token in texts.words], np.bool_)[texts.ids]
    if bare.any():
        raise AsrlmError(
            f"{quote(texts.words[texts.ids[bare.argmax()]])} is not a word with a tag",
            path=path,
            line=int(numbers[np.searchsorted(texts.offsets, bare.argmax(), "right") - 1]),
            remedy="Write each token like fox/NOUN, or give --hmm a number of states.",
        )
    return texts
