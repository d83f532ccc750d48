"""Many sentences as flat arrays."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, filterfalse, islice, pairwise
from typing import Any, overload

import numpy as np

from asrlm.core.compute.arrays import Flags, Integers, offsets_of, ranges
from asrlm.core.compute.kernels import parallel_map
from asrlm.core.errors import AsrlmError, quote
from asrlm.core.sentences.fields import number_fields, split_fields

SENTENCES_PER_BLOCK = 1 << 15
_SPACE_BEYOND_ASCII = re.compile(r"[^\S\x00-\x7f]")


def items_of(collection: object) -> Iterable[Any]:
    """Refuse what iterates as something else than it holds, as a table does by its header."""
    kind = type(collection).__name__
    if hasattr(collection, "columns"):
        remedy = 'Give its column of texts, such as `table["text"]`.'
        raise AsrlmError(f"expected sentences, but got a {kind}", remedy=remedy)
    if isinstance(collection, bytes | bytearray) or not isinstance(collection, Iterable):
        remedy = "Give a file's path, a string, or a list of strings."
        raise AsrlmError(f"expected sentences, but got {kind}", remedy=remedy)
    return collection


def as_sentences(items: Iterable[object], names: Iterable[object] | None = None) -> Iterator[str]:
    """Each item is a string or a list of words. `names` are for messages."""
    for item, name in zip(items, count(1) if names is None else names, strict=False):
        if isinstance(item, str):
            yield item
            continue
        words = item.tolist() if isinstance(item, np.ndarray) else item
        if not isinstance(words, list | tuple):
            raise AsrlmError(
                f"the text of {quote(str(name))} is of type {type(item).__name__}, "
                "and no string or list of words",
                remedy='Give each as one string, and "" for no words.',
            )
        for other in filterfalse(_is_word, words):
            raise AsrlmError(
                f"the text of {quote(str(name))} is of type {type(item).__name__}, but no string "
                f"or list of words: it has {other!r:.60}",
                remedy="Give each word as a string with no spaces: a tagged one is like fox/NOUN.",
            )
        yield " ".join(words)


def _is_word(item: object) -> bool:
    return isinstance(item, str) and len(item.split()) <= 1


class WordIds(defaultdict[str, int]):
    """Gives each new word the next id."""

    def __init__(self, first_words: Sequence[str] = ()) -> None:
        super().__init__(count().__next__)
        self.of(first_words)

    def of(self, words: Sequence[str]) -> Integers:
        return np.fromiter(map(self.__getitem__, words), np.int32, len(words))


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(Sequence[str]):
    """Sentence i is the `words` with the ids `ids[offsets[i]:offsets[i + 1]]`.

    It reads as a sequence of strings, so a scorer that knows nothing of it can take one.
    """

    words: Sequence[str]
    ids: Integers
    offsets: Integers

    @staticmethod
    def of(sentences: Iterable[str]) -> "Corpus":
        if isinstance(sentences, Corpus):
            return sentences
        if isinstance(sentences, str):
            raise AsrlmError("expected sentences, but got one string", remedy="Put it in a list.")
        lines = (text.replace("\n", " ") for text in as_sentences(items_of(sentences)))
        batches = iter(lambda: list(islice(lines, SENTENCES_PER_BLOCK)), [])
        blocks = ("\n".join(batch) + "\n" for batch in batches)
        return Corpus.join(parallel_map(Corpus.of_lines, blocks))

    @staticmethod
    def of_lines(text: str) -> "Corpus":
        """One sentence for each newline. Any Unicode space parts words, which stay as they are."""
        if not text.isascii():
            text = _SPACE_BEYOND_ASCII.sub(" ", text)
        fields = split_fields(text.encode(errors="replace"))
        ids, words = number_fields(fields.data, fields.starts, fields.ends)
        return Corpus(words, ids, fields.lines)

    @staticmethod
    def of_rows(rows: Sequence[Sequence[str]]) -> "Corpus":
        """From sentences that are split already."""
        word_ids = WordIds()
        ids = word_ids.of([word for row in rows for word in row])
        return Corpus(list(word_ids), ids, offsets_of(list(map(len, rows))))

    @staticmethod
    def of_words(words: Sequence[str]) -> "Corpus":
        """A sentence for each word."""
        return Corpus(words, np.arange(len(words), dtype=np.int32), np.arange(len(words) + 1))

    @staticmethod
    def join(parts: Iterable["Corpus"]) -> "Corpus":
        word_ids = WordIds()
        ids: list[Integers] = [np.empty(0, np.int32)]
        lengths: list[Integers] = [np.empty(0, np.int64)]
        for part in parts:
            ids.append(word_ids.of(part.words)[part.ids])
            lengths.append(part.lengths)
        return Corpus(list(word_ids), np.concatenate(ids), offsets_of(np.concatenate(lengths)))

    @property
    def lengths(self) -> Integers:
        return np.diff(self.offsets)

    @property
    def token_offsets(self) -> Integers:
        """The offsets of values that stand for each word and for each sentence's end."""
        return self.offsets + np.arange(len(self.offsets))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...
    def __getitem__(self, index: int | slice) -> "str | Corpus":
        if isinstance(index, slice):
            return self.take(np.arange(*index.indices(len(self))))
        return " ".join(self.sentence(index))

    def __iter__(self) -> Iterator[str]:
        spell = self.words.__getitem__
        for start, end in pairwise(self.offsets.tolist()):
            yield " ".join(map(spell, self.ids[start:end].tolist()))

    def __repr__(self) -> str:
        return f"Corpus({len(self):,} sentences, {len(self.ids):,} words)"

    def sentence(self, index: int) -> list[str]:
        index = range(len(self))[index]
        ids = self.ids[self.offsets[index] : self.offsets[index + 1]]
        return [self.words[word] for word in ids.tolist()]

    def take(self, sentences: Integers) -> "Corpus":
        """The sentences with these indices, in this order."""
        starts = self.offsets[sentences]
        lengths = self.offsets[sentences + 1] - starts
        return Corpus(self.words, self.ids[ranges(starts, lengths)], offsets_of(lengths))

    def without(self, dropped: Flags) -> "Corpus":
        """The same sentences less the flagged tokens. Words that are left unused go too."""
        ids = self.ids[~dropped]
        used = np.zeros(len(self.words), np.bool_)
        used[ids] = True
        return Corpus(
            [self.words[word] for word in np.flatnonzero(used).tolist()],
            (np.cumsum(used, dtype=np.int32) - 1)[ids],
            self.offsets - np.searchsorted(np.flatnonzero(dropped), self.offsets),
        )

    def expand(self, pieces: Callable[[str], Sequence[str]]) -> "Corpus":
        """Put any number of words in the place of each word."""
        return self.replaced_by(Corpus.of_rows(list(map(pieces, self.words))))

    def replaced_by(self, forms: "Corpus") -> "Corpus":
        """The same, given a sentence for each word."""
        tokens = forms.take(self.ids)
        return Corpus(tokens.words, tokens.ids, tokens.offsets[self.offsets])

    def respell(self, spelling: Callable[[str], str]) -> "Corpus":
        """Change every word; words that come out alike get one id."""
        word_ids = WordIds()
        new_ids = word_ids.of([spelling(word) for word in self.words])
        return Corpus(list(word_ids), new_ids[self.ids], self.offsets)
