"""The term of an n-gram of characters or subwords."""

from collections.abc import Sequence
from functools import cached_property

from asrlm.core.compute.arrays import Floats
from asrlm.core.models.interfaces import BackoffModel
from asrlm.core.options.scoring import ScoringOptions
from asrlm.core.sentences.corpus import Corpus
from asrlm.models.ngram.pieces import PieceModel
from asrlm.search.features.base import Feature
from asrlm.search.features.reading import Reading
from asrlm.search.fusion.fuser import Fuser
from asrlm.search.fusion.piece_tree import piece_tree
from asrlm.search.fusion.pieces import AFTER_WORD, OPENING
from asrlm.search.fusion.readers import Automaton
from asrlm.search.fusion.records import NO_WALK, Ngram, Walk
from asrlm.search.terms import Term
from asrlm.text.case import letters_exactly, letters_in_any_case
from asrlm.text.pieces import ANCHOR, one_case


class PieceFeature(Feature):
    """One with no tables, as a binary KenLM model, scores whole texts only."""

    is_exact_in_beams = False

    def __init__(self, term: Term, model: PieceModel, options: ScoringOptions) -> None:
        self.term, self._model, self._reading = term, model, Reading.of(model, options)
        self._ngram = model.ngram if isinstance(model.ngram, BackoffModel) else None
        has_one_case = one_case(model.texts.values())
        self._comparable = letters_in_any_case if has_one_case else letters_exactly

    def score(self, texts: Corpus, utterances: Sequence[str]) -> Floats:
        return self._model.score(self._reading.texts(texts))

    def read(self, words: Sequence[str]) -> Corpus:
        read = self._reading.words(words)
        return read.replaced_by(Corpus.of_rows(self._model.pieces(read.words, opening=False)))

    def read_first(self, words: Sequence[str]) -> Corpus:
        return self._model.cut(self._reading.words(words))

    def automaton(self, utterance: str) -> Automaton | None:
        return Automaton.of(self._ngram) if self._ngram else None

    def fuse(self, fuser: Fuser, weight: float, utterance: str) -> bool:
        if self._ngram:
            folding = fuser.alphabets.folding(self._comparable)
            fuser.walks[self.term.name] = self._walk._replace(folding=folding, weight=weight)
            fuser.models.append(self.term.name)
        return bool(self._ngram)

    @cached_property
    def _walk(self) -> Walk:
        assert self._ngram is not None
        model, tables = self._model, self._ngram.tables
        texts = [model.texts.get(piece, "") for piece in self._ngram.vocabulary]
        tree, best = piece_tree(tables, texts, self._comparable, has_runs=model.unit != "char")
        [[first, *_]] = model.cutter.cut([ANCHOR], opening=True)
        start = AFTER_WORD if model.cutter.text_of(first).startswith(" ") else OPENING
        return NO_WALK._replace(
            tree=tree,
            best=best,
            ngram=Ngram.of(self._ngram.tables, self._ngram.links),
            letters=NO_WALK.letters._replace(start=start),
            reads_pieces=True,
        )
