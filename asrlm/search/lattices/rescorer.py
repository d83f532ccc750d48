"""Lattices joined to features: a `Rescorer`. Each call goes through the lattices once, and expands
each once, however many weights it tries."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.hypotheses.confusion_network import TimedWord
from asrlm.core.hypotheses.lattice import GRAPH, Lattice
from asrlm.core.hypotheses.nbest import OLD_LM, NBestLists
from asrlm.core.notes import note
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.metrics.alignment import align_texts
from asrlm.metrics.settings import ScoringSettings
from asrlm.metrics.wer import AlignedTranscripts
from asrlm.search.confidence import POSTERIOR, Evidence
from asrlm.search.lattices.collection import LatticeSet
from asrlm.search.lattices.consensus import confusion_network, likely_part, timed_words
from asrlm.search.lattices.conversion import as_first_pass
from asrlm.search.lattices.oracle import nearest_path
from asrlm.search.lattices.paths import best_forward, best_path, own_totals, prune
from asrlm.search.lattices.search import Search
from asrlm.search.lattices.tuning import best_list, tune_on_lattices
from asrlm.search.lists.scored import ScoredLists, check_utterance
from asrlm.search.space import SHORT_LIST, Choices, Rescorer, ScoredHypothesis, middle_of
from asrlm.search.terms import WORDS, Term, Terms, TermWeights
from asrlm.search.totals import posterior_scale, totals_of
from asrlm.search.tuning.rounds import Pool

Result = TypeVar("Result")


@dataclass(eq=False)
class ScoredLattices(Rescorer):
    lattices: LatticeSet
    first_pass: Transcripts
    search: Search
    terms: Terms
    scoring: ScoringSettings

    def map(
        self, function: Callable[[Lattice], Result], weights: Weights, task: str
    ) -> Iterator[Result]:
        """Call a function on each lattice once it has every term. The weights steer any pruning."""
        by_term = self.terms.weights_of(weights)
        return self.lattices.map(
            lambda lattice: function(self.search.run(lattice, by_term)),
            task,
            threads=self.search.is_compiled,
        )

    def rewritten(
        self,
        function: Callable[[Lattice], Result],
        weights: Weights | None,
        *,
        beam: float = np.inf,
        utterance: str | None = None,
    ) -> Iterator[Result]:
        """Call a function on each lattice, or on one, as a file would hold it: pruned, and with
        these weights, if any, as its own."""
        if weights is not None:
            self._note_lost_costs(weights)

        def rewrite(lattice: Lattice) -> Result:
            if weights is None:
                return function(prune(lattice, own_totals(lattice), beam=beam))
            expanded = self.search.run(lattice, self.terms.weights_of(weights))
            return function(as_first_pass(expanded, self.terms, weights, beam))

        if utterance is not None:
            return iter([rewrite(self._find(utterance))])
        return self.lattices.map(rewrite, "Converting", threads=self.search.is_compiled)

    def _note_lost_costs(self, weights: Weights) -> None:
        is_kept = GRAPH in self.terms or OLD_LM in weights.column_weights
        if self.lattices.has_graph_costs and not is_kept:
            note("the whole graph cost is replaced; --old-lm keeps its lexicon and HMM parts")

    def _find(self, utterance: str) -> Lattice:
        check_utterance(utterance, self.first_pass)
        return next(lattice for lattice in self.lattices if lattice.utterance == utterance)

    def candidates(self, weights: Weights, count: int) -> ScoredLists:
        by_term = self.terms.weights_of(weights)
        lists = self.map(lambda lattice: best_list(lattice, by_term, count), weights, "Rescoring")
        return ScoredLists(NBestLists.join(list(lists)), self.terms, self.scoring)

    def tune(self, references: Transcripts, held: TermWeights | None = None) -> Weights:
        pool = Pool(self.terms.to_tune(held), references, self.scoring)
        return tune_on_lattices(self.lattices, self.map, pool)

    def only(self, utterances: Sequence[str]) -> "ScoredLattices":
        first_pass = Transcripts(utterances, self.first_pass.select(utterances), self.lattices.path)
        return replace(self, lattices=self.lattices.only(utterances), first_pass=first_pass)

    def choose(self, weights: Weights, *, mbr: bool = False) -> Choices:
        self._note_lost_costs(weights)
        choices = self.map(
            lambda lattice: self._choose(lattice, weights, mbr), weights, "Rescoring"
        )
        texts, scores = zip(*choices, strict=True)
        return Choices(replace(self.first_pass, texts=Corpus.of(texts)), np.array(scores))

    def errors_under(self, references: Transcripts, trials: Sequence[Weights]) -> list[int]:
        def winners(lattice: Lattice) -> list[str]:
            return [self._choose(lattice, weights, mbr=False)[0] for weights in trials]

        by_trial = zip(*self.map(winners, middle_of(trials), "Trying weights"), strict=True)
        errors = partial(self.scoring.pair_errors, references, self.first_pass.utterances)
        return [int(errors(Corpus.of(texts)).sum()) for texts in by_trial]

    def ranking(
        self, utterance: str, weights: Weights, *, mbr: bool = False
    ) -> list[ScoredHypothesis]:
        """The best few paths. Ranks, by the lattice's own scores, and posteriors are among them."""
        by_term = self.terms.weights_of(weights)
        lattice = self.search.run(self._find(utterance), by_term)
        best = best_list(lattice, by_term, SHORT_LIST)
        stated = self.lattices.own_weights or lattice.own_weights
        own = Terms.of(self.terms.columns, [Term(WORDS)]).weights_of(stated)
        best = best.first(SHORT_LIST, by=totals_of(best.columns, own))
        scored = ScoredLists(best, self.terms, self.scoring)
        chosen = self._choose(lattice, weights, mbr)[0]
        return [replace(h, chosen=h.text == chosen) for h in scored.ranking(utterance, weights)]

    def evidence(self, chosen: Transcripts, weights: Weights, count: int = 1) -> Evidence:
        """A lattice has every rival, so its confusion network gives the posteriors."""
        by_term, scale = self.terms.weights_of(weights), posterior_scale(weights)

        def words(lattice: Lattice) -> list[TimedWord]:
            totals = totals_of(lattice.columns, by_term) * scale
            if best_path(lattice, totals).sums(totals)[0] == -np.inf:
                return []
            lattice = likely_part(lattice, totals)
            path = best_path(lattice, totals := totals_of(lattice.columns, by_term) * scale)
            if path.texts()[0] == chosen[lattice.utterance]:
                return timed_words(path, totals)
            return confusion_network(lattice, totals).consensus()

        timed = zip(self.first_pass, self.map(words, weights, "Weighing words"), strict=True)
        return Evidence.of(dict(timed), POSTERIOR).carried_to(chosen)

    def _choose(self, lattice: Lattice, weights: Weights, mbr: bool) -> tuple[str, float]:
        by_term = self.terms.weights_of(weights)
        totals = totals_of(lattice.columns, by_term)
        path = best_path(lattice, totals)
        score = float(path.sums(totals)[0])
        if score == -np.inf:
            return self.first_pass[lattice.utterance], score
        if not mbr:
            return path.texts()[0], score
        lattice = likely_part(lattice, totals * posterior_scale(weights))
        totals = totals_of(lattice.columns, by_term)
        return _consensus(lattice, totals, posterior_scale(weights), self.scoring)


def _consensus(
    lattice: Lattice, totals: Floats, scale: float, scoring: ScoringSettings
) -> tuple[str, float]:
    """Words that score alike vote as one. A consensus need not be a path, so it takes its total,
    and its way of writing such words, from the best of the paths nearest to it."""
    alike = dict(zip(lattice.words[1:], scoring.word_units(lattice.words[1:]), strict=True))
    stand_ins = {units: word for word, units in alike.items()}
    merged = lattice.respelled(lambda word: stand_ins[alike[word]])
    words = [word.word for word in confusion_network(merged, totals * scale).consensus()]
    forward = best_forward(lattice, totals)
    losses = forward[lattice.targets] - (forward[lattice.sources] + totals)
    path = nearest_path(lattice, words, losses / (1 + losses.sum()), scoring)
    if len(stand_ins) < len(alike):
        sides = Corpus.of([" ".join(words)]), path.texts()
        voted, nearest = (side.respell(lambda w: stand_ins[alike[w]]) for side in sides)
        edits = align_texts(voted, nearest)
        steps = AlignedTranscripts([""], *sides, edits).words(0)
        words = [str(own if step == "match" else word) for step, word, own in steps if word]
    return " ".join(words), float(path.sums(totals)[0])
