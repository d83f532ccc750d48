"""Lattices joined to models: a `Rescorer`. Each call goes through the lattices once, and expands
each once, however many weights it tries."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from asrlm.core.compute.arrays import Floats
from asrlm.core.errors import AsrlmError, quote, suggest
from asrlm.core.hypotheses.lattice import GRAPH, Lattice
from asrlm.core.hypotheses.nbest import OLD_LM, NBestLists
from asrlm.core.notes import note
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.search.combiner import combine, posterior_scale, with_graph_weight
from asrlm.search.lattices.collection import LatticeSet
from asrlm.search.lattices.consensus import confusion_network, likely_part
from asrlm.search.lattices.conversion import as_first_pass
from asrlm.search.lattices.nbest import best_paths
from asrlm.search.lattices.oracle import nearest_path
from asrlm.search.lattices.paths import best_forward, best_path, prune
from asrlm.search.lattices.search import Search
from asrlm.search.lattices.terms import TermWeights, link_totals, own_totals, term_weights
from asrlm.search.lattices.tuning import tune_on_lattices
from asrlm.search.lists.space import ScoredLists, count_errors
from asrlm.search.space import Choices, ScoredHypothesis

SHOWN_PATHS = 10

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class ScoredLattices:
    lattices: LatticeSet
    first_pass: Transcripts
    search: Search
    columns: Sequence[str]  # of the input
    models: int

    def term_weights(self, weights: Weights) -> TermWeights:
        weights.check_models(self.models)
        return term_weights(weights, self.columns)

    def map(
        self, function: Callable[[Lattice], Result], weights: Weights, task: str
    ) -> Iterator[Result]:
        """Call a function on each lattice once it has every term. The weights steer any pruning."""
        by_term = self.term_weights(weights)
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
        by_term = None if weights is None else self.term_weights(weights)
        scale = None if weights is None else weights.posterior_scale
        if weights is not None:
            self._note_lost_costs(weights)

        def rewrite(lattice: Lattice) -> Result:
            if by_term is None:
                return function(prune(lattice, own_totals(lattice), beam=beam))
            return function(as_first_pass(self.search.run(lattice, by_term), by_term, beam, scale))

        if utterance is not None:
            return iter([rewrite(self._find(utterance))])
        return self.lattices.map(rewrite, "Converting", threads=self.search.is_compiled)

    def _note_lost_costs(self, weights: Weights) -> None:
        is_kept = GRAPH in self.columns or OLD_LM in weights.column_weights
        if self.lattices.has_graph_costs and not is_kept:
            note("the whole graph cost is replaced; --old-lm keeps its lexicon and HMM parts")

    def _find(self, utterance: str) -> Lattice:
        if utterance not in self.first_pass:
            remedy = suggest(utterance, self.first_pass) or "Give an id from that file."
            path = self.lattices.path
            raise AsrlmError(f"no utterance {quote(utterance)}", path=path, remedy=remedy)
        return next(lattice for lattice in self.lattices if lattice.utterance == utterance)

    def tune(self, references: Transcripts, held: Mapping[str, float] | None = None) -> Weights:
        return tune_on_lattices(self, references, held)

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
        """A pruned search is steered by the trial in the middle."""

        def winners(lattice: Lattice) -> list[str]:
            return [self._choose(lattice, weights, mbr=False)[0] for weights in trials]

        middle = sorted(trials, key=lambda weights: sum(weights.lm_weights))[len(trials) // 2]
        by_trial = zip(*self.map(winners, middle, "Trying weights"), strict=True)
        utterances = self.first_pass.utterances
        return [int(count_errors(utterances, references, Corpus.of(t)).sum()) for t in by_trial]

    def ranking(
        self, utterance: str, weights: Weights, *, mbr: bool = False
    ) -> list[ScoredHypothesis]:
        """The best few paths. Ranks, by the lattice's own scores, and posteriors are among them."""
        by_term = self.term_weights(weights)
        lattice = self.search.run(self._find(utterance), by_term)
        paths = best_paths(lattice, link_totals(lattice, by_term), SHOWN_PATHS)
        stated = self.lattices.own_weights or lattice.own_weights
        terms, own = paths.terms(), term_weights(stated, self.columns)
        before = combine(terms, np.array([own.get(name, 0.0) for name in by_term]))
        order = np.argsort(-before, kind="stable")
        columns = dict(zip(self.columns, terms[:, order], strict=False))
        lists = NBestLists(
            [utterance], np.array([0, paths.size]), paths.texts().take(order), columns
        )
        weights = with_graph_weight(weights, self.columns)
        chosen = self._choose(lattice, weights, mbr)[0]
        return [
            replace(hypothesis, chosen=hypothesis.text == chosen)
            for hypothesis in ScoredLists(lists, terms[:, order]).ranking(utterance, weights)
        ]

    def _choose(self, lattice: Lattice, weights: Weights, mbr: bool) -> tuple[str, float]:
        by_term = self.term_weights(weights)
        totals = link_totals(lattice, by_term)
        path = best_path(lattice, totals)
        score = float(path.sums(totals)[0])
        if score == -np.inf:
            return self.first_pass[lattice.utterance], score
        if not mbr:
            return path.texts()[0], score
        lattice = likely_part(lattice, totals * posterior_scale(weights))
        totals = link_totals(lattice, by_term)
        network = confusion_network(lattice, totals * posterior_scale(weights))
        words = [word.word for word in network.consensus()]
        return " ".join(words), _total_of_nearest(lattice, totals, words)


def _total_of_nearest(lattice: Lattice, totals: Floats, words: Sequence[str]) -> float:
    """A consensus need not be a path, so it takes the best total among the paths nearest to it."""
    forward = best_forward(lattice, totals)
    losses = forward[lattice.targets] - (forward[lattice.sources] + totals)
    return float(nearest_path(lattice, words, losses / (1 + losses.sum())).sums(totals)[0])
