"""A `Rescorer` around that of any space with hot words. At a bonus of 0 it changes nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from asrlm.core.compute.arrays import Integers, offsets_of, owners
from asrlm.core.hypotheses.nbest import NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.hot_words import HotWords
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.search.combiner import best_of_each
from asrlm.search.confidence import Evidence
from asrlm.search.lists.scored import ScoredLists, check_utterance
from asrlm.search.respelling.edits import as_listed, only_case
from asrlm.search.respelling.respeller import Mended, Respeller
from asrlm.search.respelling.tuning import Side, corrected, without
from asrlm.search.space import SHORT_LIST, Choices, Rescorer, ScoredHypothesis, SearchSpace
from asrlm.search.terms import HOT_WORDS, Terms, TermWeights
from asrlm.text.case import fold


@dataclass(eq=False)
class HotWordRescorer(Rescorer):
    space: SearchSpace
    hot_words: HotWords
    models: Sequence[Scorer]
    search: Callable[[SearchSpace], Rescorer]  # gives the inner one, for any space
    _inner: Rescorer
    _respeller: Respeller | None
    _utterances: Sequence[str] | None = None  # if not all of the space's
    _as_heard: dict[tuple[str, str], str] = field(default_factory=dict)  # by utterance and text

    @staticmethod
    def of(
        space: SearchSpace, models: Sequence[Scorer], search: Callable[[SearchSpace], Rescorer]
    ) -> "HotWordRescorer":
        assert space.hot_words is not None
        respeller = None if space.spells_freely else Respeller(space, models)
        return HotWordRescorer(space, space.hot_words, models, search, search(space), respeller)

    def __post_init__(self) -> None:
        own = self._respeller.terms if self._respeller else []
        self._own = [term.name for term in own]
        self.terms = Terms([*self._inner.terms.values(), *own])
        self.scoring = self._inner.scoring

    def only(self, utterances: Sequence[str]) -> "HotWordRescorer":
        return replace(self, _inner=self._inner.only(utterances), _utterances=utterances)

    def tune(self, references: Transcripts, held: TermWeights | None = None) -> Weights:
        """The other terms get the weights that they would have with no list."""
        self.terms.to_tune(held := held or {})  # which refuses unknown names
        plain, others = self.space.with_hot_words(None), without(held, [HOT_WORDS, *self._own])
        weights = self._part_of(self.search(plain)).tune(references, others)
        weights = replace(weights, column_weights={**weights.column_weights, **held})
        unspoken = self.space.with_hot_words(self.hot_words.unspoken(references))
        wrong = self.of(unspoken, self.models, self.search)
        start = self._inner_weights(weights)
        sides = [
            Side(inner.candidates(start, SHORT_LIST).lists, side._respeller)
            for side, inner in ((self, self._inner), (wrong, self._part_of(wrong._inner)))
        ]
        return corrected(weights, self.terms, held, sides, references, self.scoring)

    def candidates(self, weights: Weights, count: int) -> ScoredLists:
        found = self._inner.candidates(inner := self._inner_weights(weights), count)
        self.hot_words.check_ids(found.lists.utterances)
        zeros = dict.fromkeys(self._own, np.zeros(len(found.lists.texts)))
        lists = replace(found.lists, columns={**found.lists.columns, **zeros})
        winners = best_of_each(found.totals(inner), lists.offsets)
        lists = _extended(lists, winners, self._mended(lists.transcripts(winners), weights))
        texts = self._as_listed(lists.utterance_of_each(), lists.texts, weights)
        return ScoredLists(replace(lists, texts=texts), self.terms, self.scoring)

    def choose(self, weights: Weights, *, mbr: bool = False) -> Choices:
        chosen, scores = self._inner.choose(self._inner_weights(weights), mbr=mbr)
        self.hot_words.check_ids(chosen.utterances)
        texts, scores = list(chosen.texts), scores.copy()
        for utterance, mended in self._mended(chosen, weights).items():
            texts[chosen.rows[utterance]] = mended.text
            scores[chosen.rows[utterance]] += mended.gain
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
        check_utterance(utterance, self.space.first_pass())
        alone = self.only([utterance])
        chosen = alone.choose(weights, mbr=mbr).transcripts[utterance]
        ranked = alone.candidates(weights, SHORT_LIST).ranking(utterance, weights)
        first = next((each for each in ranked if each.text == chosen), None)
        return [replace(each, chosen=each is first) for each in ranked]

    def evidence(self, chosen: Transcripts, weights: Weights, count: int = 1) -> Evidence:
        heard = Transcripts.of({u: self._as_heard.get((u, t), t) for u, t in chosen.items()})
        return self._inner.evidence(heard, self._inner_weights(weights), count).carried_to(chosen)

    def _part_of(self, whole: Rescorer) -> Rescorer:
        return whole if self._utterances is None else whole.only(self._utterances)

    def _mended(self, heard: Transcripts, weights: Weights) -> dict[str, Mended]:
        """A text that the recogniser has scored keeps that score."""
        by_name = self.terms.weights_of(weights)
        if self._respeller is None or by_name[HOT_WORDS] <= 0:
            return {}
        if not (mended := self._respeller.mended(heard, by_name)):
            return {}
        inner = self._inner.only(list(mended))
        lists = inner.candidates(self._inner_weights(weights), SHORT_LIST).lists
        known = set(zip(lists.utterance_of_each(), lists.texts.respell(fold), strict=True))
        return {u: each for u, each in mended.items() if (u, fold(each.text)) not in known}

    def _as_listed(self, utterances: Sequence[str], texts: Corpus, weights: Weights) -> Corpus:
        if only_case(texts.words) or self.terms.weights_of(weights)[HOT_WORDS] <= 0:
            return texts
        listed = []
        for utterance, text in zip(utterances, texts, strict=True):
            listed.append(as_listed(text, self.hot_words.of(utterance)))
            self._as_heard.setdefault((utterance, listed[-1]), text)
        return Corpus.of(listed)

    def _inner_weights(self, weights: Weights) -> Weights:
        return replace(weights, column_weights=without(weights.column_weights, self._own))


def _extended(lists: NBestLists, winners: Integers, mended: Mapping[str, Mended]) -> NBestLists:
    """A mended text comes last in its list, with the winner's scores and its own gains."""
    if not mended:
        return lists
    numbers = [number for number, utterance in enumerate(lists.utterances) if utterance in mended]
    new = [mended[lists.utterances[number]] for number in numbers]
    list_of = np.concatenate([owners(lists.offsets), numbers])
    order = np.argsort(list_of, kind="stable")
    columns = {
        name: np.append(scores, scores[winners[numbers]] + [m.gains.get(name, 0) for m in new])
        for name, scores in lists.columns.items()
    }
    return replace(
        lists,
        offsets=offsets_of(np.bincount(list_of)),
        texts=Corpus.join([lists.texts, Corpus.of(each.text for each in new)]).take(order),
        columns={name: scores[order] for name, scores in columns.items()},
    )
