"""Text whose every token is `word/TAG`."""

from collections.abc import Iterator, Sequence

import numpy as np

from asrlm.core.errors import AsrlmError, StrPath, quote
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import END, START, canonical
from asrlm.formats.files import UTF8
from asrlm.formats.text.sentences import read_sentences


def word_of(token: str) -> str:
    """The last slash parts word from tag, so `1/2/NUM` is the word `1/2`."""
    return token.rpartition("/")[0]


def tag_of(token: str) -> str:
    return token.rpartition("/")[2]


def is_tagged(token: str) -> bool:
    return bool(tag_of(token)) and canonical(word_of(token)) not in ("", START, END)


def read_tagged(
    paths: Sequence[StrPath], *, keyed: bool | None = None, encoding: str = UTF8
) -> Corpus:
    """The sentences, with their tokens whole."""

    def blocks(path: StrPath) -> Iterator[Corpus]:
        for numbers, _, texts in read_sentences(path, keyed=keyed, encoding=encoding):
            bare = ~np.array([is_tagged(token) for token in texts.words], np.bool_)[texts.ids]
            if bare.any():
                raise AsrlmError(
                    f"{quote(texts.words[texts.ids[bare.argmax()]])} is not a word with a tag",
                    path=path,
                    line=int(numbers[np.searchsorted(texts.offsets, bare.argmax(), "right") - 1]),
                    remedy="Write each token like fox/NOUN, or give --hmm a number of states.",
                )
            yield texts

    text = Corpus.join(block for path in paths for block in blocks(path))
    if not len(text.ids):
        raise AsrlmError("there is no text", path=paths[0], remedy="Give one sentence a line.")
    return text
