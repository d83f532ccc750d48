"""N-grams of characters or subwords. They score plain text, and know no unknown word:

P(text) = product over its pieces of P(piece | the pieces before it)
"""

import copy
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError, StrPath, list_some
from asrlm.core.models.interfaces import LanguageModel, Scorer, for_decoding
from asrlm.core.notes import note
from asrlm.core.options.ngrams import UnitOptions
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.pieces import PieceVocabulary, cut_text
from asrlm.core.sentences.vocabulary import MARKERS, UNKNOWN
from asrlm.formats.files import format_suffix, read_start
from asrlm.formats.models.tokenizers import parse_tokenizer, read_tokenizer
from asrlm.formats.sources import TextSource, files_or_sentences
from asrlm.formats.text.token_text import is_token_text, read_token_text
from asrlm.models.kenlm_model import KenlmModel
from asrlm.models.ngram.model import NgramModel
from asrlm.models.ngram.training import TrainingData
from asrlm.text.own_spelling import OwnSpelling
from asrlm.text.pieces import Characters, Cutter, Subwords, one_case

OWN_PIECES = 0.9  # the least share of a model's pieces that its tokeniser has
SENTENCE_END = re.compile(r"[.?!\u3002]$")
ENDS_SENTENCES = -2.3  # ln P(</s> | such a mark) in punctuated text is above this
MARKS = set('.,?!;:"')


class PieceModel:
    """A `Scorer` around an n-gram of the pieces. If those have one letter case, it reads any."""

    def __init__(self, ngram: Any, cutter: Cutter) -> None:
        self.ngram: LanguageModel[Any] = copy.copy(ngram)
        vars(self.ngram)["vocabulary"] = PieceVocabulary(ngram.vocabulary)
        self.cutter, self.unit = cutter, cutter.unit
        self.order = getattr(ngram, "order", 0)
        self.ngram_counts = getattr(ngram, "ngram_counts", [])
        self._spellings: dict[str, OwnSpelling] = {}

    def __repr__(self) -> str:
        return f"PieceModel({self.unit}, order {self.order}, {len(self.texts):,} pieces)"

    def score(self, sentences: Sequence[str], contexts: Sequence[str] | None = None) -> Floats:
        return np.asarray(self.ngram.score(self.cut(Corpus.of(sentences))))

    def cut(self, sentences: Corpus) -> Corpus:
        return cut_text(sentences, self.pieces)

    def pieces(self, words: Sequence[str], opening: bool) -> list[list[str]]:
        """A tokeniser's `<unk>` is given back its letters, for bits per character to charge."""
        words = [word if word == UNKNOWN else self._case(word) for word in words]
        rows = self.cutter.cut(words, opening)
        for word, row in zip(words, rows, strict=True):
            if UNKNOWN in row and word != UNKNOWN:
                row[row.index(UNKNOWN)] = f"<{''.join(c for c in word if c not in self._letters)}>"
        return rows

    def opened(self) -> Scorer:
        ngram = for_decoding(self.ngram)
        return self if ngram is self.ngram else PieceModel(ngram, self.cutter)

    def save(self, path: StrPath) -> None:
        """As `NgramModel.save`. Only an `.asrlm` file remembers what it counts."""
        self.to_store().save(path)
        if format_suffix(path) != ".asrlm":
            option = "unit=char" if self.unit == "char" else "tokenizer=NAME"
            note(f"an ARPA file does not say what it counts, so use it as --lm {path}:{option}")

    def to_store(self) -> NgramModel:
        """The n-gram, with the record of its cutter, which `with_stored_unit` reads."""
        if not isinstance(self.ngram, NgramModel):
            remedy = "Give its ARPA file."
            raise AsrlmError("a binary KenLM model has no tables that can be read", remedy=remedy)
        return NgramModel(self.ngram.data._replace(cutter=self.cutter.record()))

    @cached_property
    def texts(self) -> dict[str, str]:
        """What each piece of the vocabulary spells."""
        return {
            piece: self.cutter.text_of(piece) for piece in self.ngram.vocabulary[len(MARKERS) :]
        }

    def own_spelling(self, language: str) -> OwnSpelling:
        """It knows a word if it has all its letters."""
        if language not in self._spellings:
            letters = self._letters - (set() if self._is_punctuated() else MARKS)
            words = [text.strip() for text in self.texts.values() if letters >= set(text)]
            self._spellings[language] = OwnSpelling(
                words, lambda word: letters >= set(self._case(word)), language
            )
        return self._spellings[language]

    def _is_punctuated(self) -> bool:
        """Text without punctuation may still have the dots of `u.s.` and `3.5`."""
        anywhere = self.ngram.advance(self.ngram.start(), UNKNOWN)[1]
        marks = (piece for piece, text in self.texts.items() if SENTENCE_END.search(text))
        ends = (self.ngram.finish(self.ngram.advance(anywhere, mark)[1]) for mark in marks)
        return max(ends, default=ENDS_SENTENCES) > ENDS_SENTENCES

    @cached_property
    def _letters(self) -> set[str]:
        return set("".join(self.texts.values()))

    @cached_property
    def _case(self) -> Callable[[str], str]:
        return one_case(self.texts.values()) or str


def with_stored_unit(model: NgramModel, path: StrPath | None = None) -> NgramModel | PieceModel:
    kind, _, tokenizer = model.data.cutter.partition(b"\n")
    if kind == b"char":
        return PieceModel(model, Characters.of_model(model.vocabulary))
    if kind:
        return PieceModel(model, Subwords(parse_tokenizer(tokenizer, path), by_id=kind == b"ids"))
    return model


def with_given_unit(model: Scorer, units: UnitOptions, path: StrPath) -> Scorer:
    """For a file that does not say what it counts."""
    if not isinstance(model, NgramModel | KenlmModel):
        cause = "only an n-gram that does not say what it counts takes a unit or a tokeniser"
        raise AsrlmError(cause, path=path, remedy="Give the file's name alone.")
    if not units.cuts_words:
        return model
    pieces = [piece for piece in model.vocabulary[len(MARKERS) :] if piece[0] + piece[-1] != "<>"]
    cutter: Cutter = Characters.of_model(model.vocabulary)
    strangers, fault = [piece for piece in pieces if len(piece) > 1], "characters"
    if units.tokenizer:
        cutter = Subwords.of_model(read_tokenizer(units.tokenizer), pieces)
        own, fault = set(cutter.names), f"pieces of {units.tokenizer}"
        strangers = [piece for piece in pieces if piece not in own]
    if len(strangers) > (1 - OWN_PIECES) * len(pieces):
        cause = f"the model counts {list_some(strangers[:4])}, which are no {fault}"
        raise AsrlmError(cause, path=path, remedy="Name the unit or tokeniser that cut its text.")
    return PieceModel(model, cutter)


@dataclass(frozen=True, kw_only=True)
class PieceData(TrainingData):
    """Training text that is cut as it is read. NeMo's token text is cut already."""

    cutter: Cutter

    @staticmethod
    def of(data: TrainingData, units: UnitOptions) -> "PieceData":
        if not units.tokenizer:
            return PieceData(**vars(data), cutter=Characters())
        by_id = bool(_token_files(data.train, data.encoding))
        return PieceData(**vars(data), cutter=Subwords(read_tokenizer(units.tokenizer), by_id))

    def _blocks(self, source: TextSource, left_out: Sequence[int]) -> Iterator[Corpus]:
        files = _token_files(source, self.encoding) if isinstance(self.cutter, Subwords) else []
        if files:
            return (block for file in files for block in read_token_text(file, self.encoding))
        return (cut_text(block, self.cutter.cut) for block in super()._blocks(source, left_out))


def _token_files(source: TextSource, encoding: str) -> list[Path]:
    """All of its files, if they are token text."""
    is_named = isinstance(source, str | Path | list | tuple)
    files = [f for f in (files_or_sentences(source) if is_named else ()) if isinstance(f, Path)]
    return files if all(is_token_text(read_start(f, encoding=encoding)) for f in files) else []
