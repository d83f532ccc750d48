"""How a model reads hypotheses: without fillers, and in its own spelling."""

from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary, proxy

import numpy as np

from asrlm.core.compute.arrays import row_sums
from asrlm.core.errors import AsrlmError, quote
from asrlm.core.options.scoring import ScoringOptions
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.pieces import check_unit
from asrlm.core.sentences.vocabulary import MARKERS, UNKNOWN_ID, Vocabulary
from asrlm.models.ngram.pieces import PieceModel
from asrlm.text.error_units import has_unspaced
from asrlm.text.own_spelling import OwnSpelling

UNCUT_WORDS, UNCUT_LENGTH = 1.5, 10  # text that was never cut into words has fewer, or longer ones
LONGEST_USUAL_WORD = 4

_spellings: WeakKeyDictionary[Vocabulary, dict[str, OwnSpelling]] = WeakKeyDictionary()


class Reading:
    """A model that lists no words or pieces, such as a pretrained one, reads text as it is."""

    def __init__(self, vocabulary: object, options: ScoringOptions) -> None:
        self._options = options
        self.vocabulary = vocabulary if isinstance(vocabulary, Vocabulary) else None
        self._own = (
            _own_spelling(self.vocabulary, options.text_language) if self.vocabulary else None
        )

    @staticmethod
    def of(model: object, options: ScoringOptions) -> "Reading":
        reading = Reading(getattr(model, "vocabulary", None), options)
        if isinstance(model, PieceModel):
            reading._own = model.own_spelling(options.text_language)
        return reading

    @property
    def counts_characters(self) -> bool:
        """Whether the model's words are the characters of a script with no spaces."""
        return self._own is not None and self._own.counts_characters

    def texts(self, texts: Corpus) -> Corpus:
        """Each is rewritten whole, if any of its words shows that it is written text."""
        texts = self._without_fillers(texts)
        if self._own is None or _are_plain(texts.words):
            return texts
        flags = list(map(self._own.is_written, texts.words))
        rows = np.flatnonzero(row_sums(np.array(flags, np.bool_)[texts.ids], texts.offsets))
        if not len(rows):
            return texts
        order = np.arange(len(texts))
        order[rows] = len(texts) + np.arange(len(rows))
        rewritten = Corpus.of(map(self._own.sentence, texts.take(rows)))
        read = Corpus.join([texts, rewritten]).take(order)
        return read.without(np.zeros(len(read.ids), np.bool_))  # drops the unused words

    def words(self, words: Sequence[str]) -> Corpus:
        """A text for each of one lattice's words, which is read without its neighbours."""
        texts = self._without_fillers(Corpus.of_words(words))
        if self._own is None or not any(map(self._own.is_written, texts.words)):
            return texts
        sentence: Callable[[str], str] = self._own.sentence
        return texts.expand(lambda word: sentence(word).split())

    def check(self, read: Corpus) -> None:
        """Refuses texts that the model would score as one unknown word after another."""
        self.check_unit(read)
        if self.vocabulary is None or not has_unspaced("".join(read.words)):
            return
        sizes = np.array([len(word) * has_unspaced(word) for word in read.words])[read.ids]
        unknown = (self.vocabulary.encode(read.words) == UNKNOWN_ID)[read.ids]
        if not sizes.any() or self.counts_characters:
            return
        usual, words = sizes[sizes > 0].mean(), len(read.ids) / np.count_nonzero(read.lengths)
        is_lost = sizes[unknown].sum() > sizes.sum() / 2 or usual > LONGEST_USUAL_WORD
        if is_lost and np.mean(sizes > 0) > 0.5 and (words < UNCUT_WORDS or usual > UNCUT_LENGTH):
            example = quote(read.words[read.ids[sizes.argmax()]])
            raise AsrlmError(
                f"the model counts words, but the hypotheses have no spaces: {example}",
                remedy="Use a model of characters (`asrlm train --unit char`) or of subwords "
                "(--tokenizer), or cut the hypotheses into words as its text was.",
            )

    def check_unit(self, read: Corpus) -> None:
        if self.vocabulary:
            check_unit(self.vocabulary, read)

    def _without_fillers(self, texts: Corpus) -> Corpus:
        if not self._options.ignore:
            return texts
        is_filler = self._options.is_filler
        return texts.expand(lambda w: [] if is_filler(w) or is_filler(w.strip(".,?!")) else [w])


def _are_plain(words: Sequence[str]) -> bool:
    """A quick test that spares most lists a look at each word."""
    letters = "".join(words).replace("'", "")
    return letters.isascii() and letters.isalpha() and (letters.islower() or letters.isupper())


def _own_spelling(vocabulary: Vocabulary, language: str) -> OwnSpelling:
    """One for all the features and batches that a model serves."""
    by_language, weak = _spellings.setdefault(vocabulary, {}), proxy(vocabulary)
    if language not in by_language:
        words = vocabulary[len(MARKERS) :]
        by_language[language] = OwnSpelling(
            words, lambda w: weak.word_id(w) != UNKNOWN_ID, language
        )
    return by_language[language]
