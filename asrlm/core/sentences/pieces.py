"""Text as pieces of words, and the signs that a model counts those."""

from collections.abc import Callable, Sequence

import numpy as np

from asrlm.core.errors import AsrlmError, list_some
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.vocabulary import MARKERS, UNKNOWN_ID, Vocabulary
from asrlm.text.pieces import SEPARATORS, is_piece

ALPHABET = 15  # a model with fewer letters, and no separator, may be a toy whose words they are
SAMPLED_WORDS, WORD_STARTS = 200, 0.2

Cut = Callable[[Sequence[str], bool], list[list[str]]]  # as `Cutter.cut`


class PieceVocabulary(Vocabulary):
    """Only a piece's own name finds it: to NeMo, `é` and `É` are pieces 133 and 101."""

    def id(self, word: str) -> int:
        return self._ids.get(word, UNKNOWN_ID)


def cut_text(text: Corpus, cut: Cut) -> Corpus:
    """Each distinct word is cut once, and once more if it opens a sentence."""
    starts = text.offsets[:-1][text.lengths > 0]
    openers, places = np.unique(text.ids[starts], return_inverse=True)
    rows = cut(text.words, False)
    rows += cut([text.words[word] for word in openers.tolist()], True)
    ids = text.ids.copy()
    ids[starts] = len(text.words) + places
    pieces = Corpus((), ids, text.offsets).replaced_by(Corpus.of_rows(rows))
    return pieces.without(np.zeros(len(pieces.ids), np.bool_))  # drops the unused ones


def check_unit(vocabulary: Vocabulary, text: Corpus) -> None:
    """Refuses a model of pieces that is taken for one of words. Text that is cut already passes."""
    sample = vocabulary[len(MARKERS) :: 1 + len(vocabulary) // SAMPLED_WORDS]
    if isinstance(vocabulary, PieceVocabulary) or not _are_pieces(sample):
        return
    is_cut = any(map(is_piece, text.words))
    is_lost = (vocabulary.encode(text.words) == UNKNOWN_ID) | any(map(is_piece, sample))
    is_lost &= np.array([len(word) > 1 for word in text.words], np.bool_)
    if not is_cut and 2 * np.count_nonzero(is_lost[text.ids]) > len(text.ids):
        raise AsrlmError(
            f"the model counts parts of words, such as {list_some(sample[:4])}, and the text has "
            "whole words",
            remedy="Say how its text was cut: --lm FILE:unit=char for characters, or "
            "--lm FILE:tokenizer=NAME for subwords, as in NeMo's models.",
        )


def _are_pieces(words: Sequence[str]) -> bool:
    if sum(map(is_piece, words)) > WORD_STARTS * len(words):
        return True
    letters = [word for word in words if word[0] not in "<["]
    is_marked = any(word in SEPARATORS or not word.isprintable() for word in words)
    return set(map(len, letters)) == {1} and (is_marked or len(letters) >= ALPHABET)
