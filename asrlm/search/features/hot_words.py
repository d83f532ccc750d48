"""Contextual biasing: the term `hot_words` is the sum of the factors of the listed phrases in a
text. While its weight is above 0, a listed word also pays nothing for being unknown to a model."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from asrlm.core.compute.arrays import Floats, row_sums
from asrlm.core.errors import list_some
from asrlm.core.models.interfaces import Scorer
from asrlm.core.notes import note
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.hot_words import HotWords, words_of
from asrlm.search.features.base import Feature, by_utterance
from asrlm.search.features.counts import Oovs
from asrlm.search.fusion.fuser import Alphabets, Fuser
from asrlm.search.fusion.phrases import (
    PhraseAutomaton,
    as_letters,
    as_spaced_letters,
    phrase_automaton,
)
from asrlm.search.respelling import terms as respelling
from asrlm.search.space import SearchSpace
from asrlm.search.terms import HOT_WORDS, Policy, Term

BONUS, LEAST_BONUS = 8.0, 1.0


def default_bonus(hot_words: HotWords) -> float:
    """It is log odds, and in a list ten times as long each phrase is a tenth as likely."""
    excess = math.log(max(1.0, hot_words.usual_size / respelling.USUAL_SIZE))
    return round(max(LEAST_BONUS, BONUS - excess), 1)


def features(space: SearchSpace, models: Sequence[Scorer]) -> Iterator[Feature]:
    if space.hot_words:
        yield ContextualBiasing(space.hot_words)
        yield from waivers(space, Oovs(models, space.options)) if models else ()


def waivers(space: SearchSpace, penalty: Feature) -> list[Feature]:
    return [Waiver(space.hot_words, penalty)] if space.hot_words else []


class ContextualBiasing(Feature):
    def __init__(self, hot_words: HotWords) -> None:
        self._hot_words, self._is_checked = hot_words, False
        bonus = default_bonus(hot_words)
        term = Term(HOT_WORDS, Policy.NOT_NEGATIVE, default=bonus, start=bonus, in_nats=True)
        self.term = replace(term, companions=tuple(respelling.DEFAULTS))

    def score(self, texts: Corpus, utterances: Sequence[str]) -> Floats:
        texts = texts.expand(words_of)
        keys = np.array(texts.words, object)[texts.ids].tolist()
        scores = np.zeros(len(texts))
        for row, (start, stop) in enumerate(pairwise(texts.offsets.tolist())):
            if not row or utterances[row] != utterances[row - 1]:
                phrases = self._hot_words.of(utterances[row])
            found = phrases.matches(tuple(keys[start:stop]))
            scores[row] = sum(phrases.factors[words] for _, words in found)
        return scores

    def read(self, words: Sequence[str]) -> Corpus:
        return Corpus.of_words(words).expand(words_of)

    def automaton(self, utterance: str) -> PhraseAutomaton:
        return phrase_automaton(self._hot_words.of(utterance))

    def fuse(self, fuser: Fuser, weight: float, utterance: str) -> bool:
        if weight and self._hot_words.of(utterance):
            self._name_unspellable(fuser.alphabets)
            automaton = self.automaton(utterance)
            fuser.add_automaton(HOT_WORDS, automaton, weight)
            fuser.adjust(HOT_WORDS, folding=fuser.alphabets.folding(as_spaced_letters))
            alphabet = fuser.alphabets[as_spaced_letters]
            fuser.gains = max(weight, 0.0) * automaton.gains(alphabet)
        return True

    def _name_unspellable(self, alphabets: Alphabets) -> None:
        if self._is_checked:
            return
        self._is_checked = True
        try:
            letters = {" ", *alphabets[as_letters].keys.tobytes().decode()}
        except UnicodeDecodeError:  # labels that are single bytes spell anything
            return
        listed = as_letters(" ".join(map(" ".join, self._hot_words.lists())))
        if lacking := set(listed.translate(dict.fromkeys(map(ord, letters)))):
            texts = self._hot_words.phrases()
            lost = [text for text in texts if lacking.intersection(as_letters(text))]
            note(f"the labels cannot spell the hot word(s) {list_some(lost)}; write them as spoken")


class Waiver(Feature):
    """Takes back what a penalty on unknown words charges for the listed ones."""

    def __init__(self, hot_words: HotWords, penalty: Feature) -> None:
        self._hot_words, self._penalty, name = hot_words, penalty, penalty.term.name
        start, label = penalty.term.start, f"<listed_{name.strip('<>')}>"
        self.term = Term(label, Policy.TIED, start=start, tied_to=(name,), needs=HOT_WORDS)

    def score(self, texts: Corpus, utterances: Sequence[str]) -> Floats:
        keys = list(map(words_of, texts.words))
        are_listed: list[bool] = []
        for utterance, part in by_utterance(texts, utterances):
            wanted = self._hot_words.of(utterance).wanted_words
            are_listed += map(wanted.issuperset, map(keys.__getitem__, part.ids.tolist()))
        return 0.0 - row_sums(self._charges(texts.words)[texts.ids] * are_listed, texts.offsets)

    def word_scores(self, words: Sequence[str], utterance: str) -> Floats:
        wanted = self._hot_words.of(utterance).wanted_words
        return 0.0 - self._charges(words) * [wanted.issuperset(words_of(word)) for word in words]

    def fuse(self, fuser: Fuser, weight: float, utterance: str) -> bool:
        """The walk of the phrases tells the others which words are listed."""
        return True

    def _charges(self, words: Sequence[str]) -> Floats:
        charges = self._penalty.word_scores(words, "")
        assert charges is not None
        return charges
