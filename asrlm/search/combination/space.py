"""Several systems' transcripts as a search space. In each slot, a word or the empty one has

    vote1, vote2, ...   1 for each system that has it there
    empty               its votes, if it is the empty word
    lone                1 if only one system has it
    length              ln of its letters, since recognisers put short words in by mistake

and a text has `repeats`, its words that equal the one before. The first pass is the plain majority.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, owners, row_sums
from asrlm.core.hypotheses.nbest import ACOUSTIC, NBestLists
from asrlm.core.models.interfaces import Scorer
from asrlm.core.options.hypotheses import SourceOptions
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.search.combination.disputes import Disputes, without_empties
from asrlm.search.combination.network import EMPTY, Network, by_centrality
from asrlm.search.combination.spelling import Voter, spelled
from asrlm.search.confidence import POSTERIOR, Evidence
from asrlm.search.features import features_of
from asrlm.search.features.base import Feature
from asrlm.search.lists.scored import ScoredLists, measured
from asrlm.search.space import Rescorer, SearchSpace
from asrlm.search.terms import Policy, Term, Terms, TermWeights
from asrlm.search.totals import best_of_each, posterior_scale, softmax, totals_of
from asrlm.search.tuning import tune_weights


class CombinationSpace(SearchSpace):
    """The systems have the same ids. Their contents alone order them, for aligning and for ties."""

    first_pass_name = "equal votes"

    def __init__(self, systems: Sequence[Transcripts], options: SourceOptions) -> None:
        self.systems, self.options, self.utterances = systems, options, systems[0].utterances
        units = Corpus.join(self.scoring.units(system.texts) for system in systems)
        size = len(self.utterances)
        parts = [units[size * number : size * (number + 1)] for number in range(len(systems))]
        by_content = sorted(range(len(systems)), key=lambda number: list(systems[number].texts))
        order = [by_content[at] for at in by_centrality([parts[number] for number in by_content])]
        self.network = Network.of([parts[number] for number in order])
        self.words, self.disputes = units.words, Disputes(self.network, units.words)
        self.voters = [
            Voter(systems[number], parts[number], column, self.scoring)
            for number, column in zip(order, self.network.words.T, strict=True)
        ]
        self.votes = {f"vote{number + 1}": order.index(number) for number in range(len(systems))}

    def __repr__(self) -> str:
        return f"CombinationSpace({len(self.systems)} systems, {len(self.network.words):,} slots)"

    def first_pass(self) -> Transcripts:
        return self._first_pass

    def oracle(self, references: Transcripts) -> Transcripts:
        ways = best_of_each(-self.errors(references).astype(float), self.disputes.offsets)
        return self.written(self.disputes.taking(ways))

    def with_models(self, models: Sequence[Scorer]) -> "ScoredNetwork":
        return ScoredNetwork(self, [RepeatedWords(), *features_of(self, models)])

    def slot_terms(self) -> dict[str, Floats]:
        """Laid out like the network's words."""
        words, votes = self.network.words, self.network.votes()
        terms = {name: words == words[:, [column]] for name, column in self.votes.items()}
        length = np.log(self.disputes.letters.clip(1))
        return terms | {"empty": votes * (words == EMPTY), "lone": votes == 1, "length": length}

    def errors(self, references: Transcripts) -> Integers:
        said = self.scoring.units(references.select(self.utterances))
        return self.disputes.errors(said, self.scoring)

    def winners(self, followed: Integers) -> Corpus:
        """A word or EMPTY for each slot, given the system that it follows."""
        words, offsets = self.network
        return Corpus(self.words, words[np.arange(len(words)), followed], offsets)

    def written(self, followed: Integers) -> Transcripts:
        texts = spelled(self.winners(followed), self.voters)
        return Transcripts(self.utterances, texts, self.systems[0].path)

    def cased(self, units: Corpus) -> Corpus:
        """For models that tell letter case apart: each unit as the systems write it most."""
        return replace(units, words=self._cased_words)

    @cached_property
    def _cased_words(self) -> list[str]:
        written = Corpus.join(voter.written.texts for voter in self.voters)
        counts = np.bincount(written.ids, minlength=len(written.words))
        rarest_first = (written.words[word] for word in np.argsort(counts, kind="stable").tolist())
        spellings = {self.scoring.key(word): word for word in rarest_first}
        return [spellings.get(word, word) for word in self.words]

    @cached_property
    def _first_pass(self) -> Transcripts:
        return self.written(self.disputes.majority)


class RepeatedWords(Feature):
    """People stutter, but recognisers and models of prose seldom write that down."""

    term = Term("repeats")

    def score(self, texts: Corpus, utterances: Sequence[str]) -> Floats:
        in_one_text = np.diff(owners(texts.offsets), prepend=-1) == 0
        return row_sums(in_one_text & (np.diff(texts.ids, prepend=-1) == 0), texts.offsets)


class ScoredNetwork(Rescorer):
    """Each dispute is settled by itself."""

    def __init__(self, space: CombinationSpace, features: Sequence[Feature]) -> None:
        self._space, self._features, self.scoring = space, features, space.scoring
        self._slot_terms = space.slot_terms()
        own = (Term(name, default=float(name in space.votes)) for name in self._slot_terms)
        self.terms = Terms([*own, *(feature.term for feature in features)])

    def candidates(self, weights: Weights, count: int) -> ScoredLists:
        """Only the winner: its rivals are those of each dispute."""
        space, followed = self._space, self._followed(weights)
        slots, offsets = np.arange(len(followed)), space.network.offsets
        columns = {n: row_sums(t[slots, followed], offsets) for n, t in self._slot_terms.items()}
        read = space.cased(without_empties(space.winners(followed)))
        lists = NBestLists(space.utterances, np.arange(len(offsets)), read, columns)
        lists = replace(measured(lists, self._features), texts=space.written(followed).texts)
        return ScoredLists(lists, self.terms, self.scoring)

    def tune(self, references: Transcripts, held: TermWeights | None = None) -> Weights:
        """The tuner weighs terms against a fixed score. Here that is the equal votes, so it finds
        how far each vote lies from 1."""
        terms, lists = self.terms.to_tune(held), self._lists
        if not len(lists.texts):
            return terms.defaults()
        free = [name for name in terms.having(Policy.FREE) if name in self._space.votes]
        equal = totals_of(lists.columns, dict.fromkeys(free, 1.0))
        lists = replace(lists, columns={ACOUSTIC: equal, **lists.columns})
        found = tune_weights(
            Terms.of([ACOUSTIC], terms.values()), lists, self._space.errors(references)
        )
        votes = {name: round(1 + found.column_weights[name], 4) for name in free}
        return replace(found, column_weights={**found.column_weights, **votes})

    def rivals(self, found: NBestLists, references: Transcripts) -> tuple[NBestLists, Integers]:
        if not len(self._lists.texts):
            return super().rivals(found, references)
        return self._lists, self._space.errors(references)

    def only(self, utterances: Sequence[str]) -> "ScoredNetwork":
        systems = [
            replace(s, utterances=utterances, texts=s.select(utterances))
            for s in self._space.systems
        ]
        return ScoredNetwork(CombinationSpace(systems, self._space.options), self._features)

    def evidence(self, chosen: Transcripts, weights: Weights, count: int = 1) -> Evidence:
        """A written word is as sure as the least sure of its units, and lasts as long as all."""
        space, disputes = self._space, self._space.disputes
        winners = space.winners(self._followed(weights))
        ways = softmax(self._totals(weights) * posterior_scale(weights), disputes.offsets)
        loses = space.network.words[disputes.slots, disputes.systems] != winners.ids[disputes.slots]
        doubts = np.bincount(disputes.slots, ways[owners(disputes.steps)] * loses, len(winners.ids))
        times = np.full((len(doubts), 2), np.nan)
        for voter in space.voters:
            times = np.where(np.isnan(times), voter.times(), times)
        is_word = winners.ids != EMPTY
        spans = self.scoring.spans(chosen.texts, without_empties(winners))
        posteriors = 1 - spans.reduce(np.fmax, doubts[is_word])
        starts = spans.reduce(np.fmin, times[is_word, 0])
        ends = spans.reduce(np.fmax, times[is_word, 1])
        return Evidence(chosen, {POSTERIOR: posteriors}, starts, ends)

    @cached_property
    def _lists(self) -> NBestLists:
        disputes = self._space.disputes
        columns = {name: disputes.sums(values) for name, values in self._slot_terms.items()}
        recordings = [self._space.utterances[row] for row in disputes.recordings.tolist()]
        lists = NBestLists(
            recordings, disputes.offsets, self._space.cased(disputes.in_context()), columns
        )
        return measured(lists, self._features) if recordings else lists

    def _totals(self, weights: Weights) -> Floats:
        return totals_of(self._lists.columns, self.terms.weights_of(weights))

    def _followed(self, weights: Weights) -> Integers:
        disputes = self._space.disputes
        return disputes.taking(best_of_each(self._totals(weights).round(9), disputes.offsets))
