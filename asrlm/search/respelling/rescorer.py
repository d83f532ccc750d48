"""A `Rescorer` around that of any space with hot words. At a bonus of 0 it changes nothing."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from asrlm.core.models.interfaces import Scorer
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.search.confidence import Evidence
from asrlm.search.lists.scored import ScoredLists, check_utterance, extended
from asrlm.search.respelling.edits import as_listed, only_case
from asrlm.search.respelling.respeller import Respelled, Respeller
from asrlm.search.respelling.terms import DEFAULTS
from asrlm.search.respelling.tuning import Side, tune_biasing, without
from asrlm.search.space import SHORT_LIST, Choices, Rescorer, ScoredHypothesis, SearchSpace
from asrlm.search.terms import HOT_WORDS, Terms, TermWeights
from asrlm.search.totals import best_of_each
from asrlm.text.case import fold


class HotWordRescorer(Rescorer):
    """`search` gives the inner one, for this space and for the same with other lists."""

    def __init__(
        self,
        space: SearchSpace,
        models: Sequence[Scorer],
        search: Callable[[SearchSpace], Rescorer],
    ) -> None:
        assert space.hot_words is not None
        self._space, self._hot_words, self._models = space, space.hot_words, models
        self._search, self._inner, self.scoring = search, search(space), space.scoring
        self._respeller = None if space.spells_freely else Respeller(space, models)
        own = self._respeller.terms if self._respeller else []
        self.terms = Terms([*self._inner.terms.values(), *own])
        self._utterances: Sequence[str] | None = None  # if not all of the space's
        self._as_heard: dict[tuple[str, str], str] = {}  # by utterance and text

    def only(self, utterances: Sequence[str]) -> "HotWordRescorer":
        part = copy.copy(self)
        part._inner, part._utterances = self._inner.only(utterances), utterances
        return part

    def tune(self, references: Transcripts, held: TermWeights | None = None) -> Weights:
        """The other terms get the weights that they would have with no list."""
        self.terms.to_tune(held := held or {})  # which refuses unknown names
        plain = self._part_of(self._search(self._space.with_hot_words(None)))
        weights = plain.tune(references, without(held, [HOT_WORDS, *DEFAULTS]))
        weights = replace(weights, column_weights={**weights.column_weights, **held})
        unspoken = self._space.with_hot_words(self._hot_words.unspoken(references))
        wrong = HotWordRescorer(unspoken, self._models, self._search)
        sides = [
            Side(inner, inner.candidates(weights, SHORT_LIST).lists, side._respeller)
            for side, inner in ((self, self._inner), (wrong, self._part_of(wrong._inner)))
        ]
        return tune_biasing(weights, self.terms, held, sides, references)

    def candidates(self, weights: Weights, count: int) -> ScoredLists:
        """A respelled text comes last in its list, with the winner's scores and its own gains."""
        found = self._inner.candidates(weights, count)
        zeros = {name: np.zeros(len(found.lists.texts)) for name in DEFAULTS if name in self.terms}
        lists = replace(found.lists, columns={**found.lists.columns, **zeros})
        winners = best_of_each(found.totals(weights), lists.offsets)
        if respelled := self._respelled(lists.transcripts(winners), weights):
            numbers = np.flatnonzero([utterance in respelled for utterance in lists.utterances])
            new = [respelled[lists.utterances[number]] for number in numbers.tolist()]
            columns = {
                name: scores[winners[numbers]] + [each.gains.get(name, 0) for each in new]
                for name, scores in lists.columns.items()
            }
            lists = extended(lists, numbers, Corpus.of(each.text for each in new), columns)
        texts = self._as_listed(lists.utterance_of_each(), lists.texts, weights)
        return ScoredLists(replace(lists, texts=texts), self.terms, self.scoring)

    def choose(self, weights: Weights, *, mbr: bool = False) -> Choices:
        chosen, scores = self._inner.choose(weights, mbr=mbr)
        texts, scores = list(chosen.texts), scores.copy()
        for utterance, respelled in self._respelled(chosen, weights).items():
            texts[chosen.rows[utterance]] = respelled.text
            scores[chosen.rows[utterance]] += respelled.gain
        listed = self._as_listed(chosen.utterances, Corpus.of(texts), weights)
        self._as_heard.update(zip(zip(chosen, listed, strict=True), chosen.texts, strict=True))
        return Choices(replace(chosen, texts=listed), scores)

    def errors_under(self, references: Transcripts, trials: Sequence[Weights]) -> list[int]:
        """Where only letter case could change, the inner one knows, and may spare searches."""
        if self._respeller or self.scoring.keep_case:
            return super().errors_under(references, trials)
        return self._inner.errors_under(references, trials)

    def ranking(
        self, utterance: str, weights: Weights, *, mbr: bool = False
    ) -> list[ScoredHypothesis]:
        check_utterance(utterance, self._space.first_pass())
        alone = self.only([utterance])
        chosen = alone.choose(weights, mbr=mbr).transcripts[utterance]
        ranked = alone.candidates(weights, SHORT_LIST).ranking(utterance, weights)
        first = next((each for each in ranked if each.text == chosen), None)
        return [replace(each, chosen=each is first) for each in ranked]

    def evidence(self, chosen: Transcripts, weights: Weights, count: int = 1) -> Evidence:
        heard = Transcripts.of({u: self._as_heard.get((u, t), t) for u, t in chosen.items()})
        return self._inner.evidence(heard, weights, count).carried_to(chosen)

    def _part_of(self, whole: Rescorer) -> Rescorer:
        return whole if self._utterances is None else whole.only(self._utterances)

    def _respelled(self, heard: Transcripts, weights: Weights) -> dict[str, Respelled]:
        """A text that the recogniser has scored keeps that score."""
        if self._utterances is None:
            self._hot_words.check_ids(heard.utterances)
        by_name = self.terms.weights_of(weights)
        if self._respeller is None or by_name[HOT_WORDS] <= 0:
            return {}
        if not (respelled := self._respeller.respelled(heard, by_name)):
            return {}
        lists = self._inner.only(list(respelled)).candidates(weights, SHORT_LIST).lists
        known = set(zip(lists.utterance_of_each(), lists.texts.respell(fold), strict=True))
        return {u: each for u, each in respelled.items() if (u, fold(each.text)) not in known}

    def _as_listed(self, utterances: Sequence[str], texts: Corpus, weights: Weights) -> Corpus:
        if only_case(texts.words) or self.terms.weights_of(weights)[HOT_WORDS] <= 0:
            return texts
        listed = []
        for utterance, text in zip(utterances, texts, strict=True):
            listed.append(as_listed(text, self._hot_words.of(utterance)))
            self._as_heard.setdefault((utterance, listed[-1]), text)
        return Corpus.of(listed)
