"""Text whose every token is `word/TAG`."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from asrlm.core.compute.arrays import Integers
from asrlm.core.errors import AsrlmError, quote
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END, START, canonical
from asrlm.formats.files import UTF8
from asrlm.formats.sources import TextSource, files_or_sentences, open_text
from asrlm.formats.text.sentences import read_sentences


def word_of(token: str) -> str:
    """The last slash parts word from tag, so `1/2/NUM` is the word `1/2`."""
    return token.rpartition("/")[0]


def tag_of(token: str) -> str:
    return token.rpartition("/")[2]


def is_tagged(token: str) -> bool:
    return bool(tag_of(token)) and canonical(word_of(token)) not in ("", START, END)


def read_tagged(source: TextSource, *, keyed: bool | None = None, encoding: str = UTF8) -> Corpus:
    """The sentences, with their tokens whole."""
    items = files_or_sentences(list(source.values()) if isinstance(source, Mapping) else source)
    paths = [item for item in items if isinstance(item, Path)]
    if paths:
        text = Corpus.join(
            _checked(texts, numbers, path)
            for path in paths
            for numbers, _, texts in read_sentences(path, keyed=keyed, encoding=encoding)
        )
    else:
        text = open_text(items, keyed=keyed)
        _checked(text, np.arange(1, len(text) + 1), None)
    if not len(text.ids):
        path = paths[0] if paths else None
        raise AsrlmError("there is no text", path=path, remedy="Give one sentence a line.")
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
