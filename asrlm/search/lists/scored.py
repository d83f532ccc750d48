"""Lists that have a column for every term, so that any weights are a sum of columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, owners
from asrlm.core.errors import AsrlmError, quote, suggest
from asrlm.core.hypotheses.nbest import OLD_LM, NBestLists
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.metrics.wer import align_pairs
from asrlm.search.combiner import best_of_each, posterior_scale, softmax, totals_of, weigh
from asrlm.search.features.base import Feature
from asrlm.search.lists.bayes_risk import expected_errors
from asrlm.search.space import Choices, Rescorer, ScoredHypothesis
from asrlm.search.terms import Terms, TermWeights
from asrlm.search.tuning import tune_weights
from asrlm.text.case import fold


def measured(lists: NBestLists, features: Iterable[Feature]) -> NBestLists:
    """The same lists, with a column for each feature."""
    utterances = lists.utterance_of_each()
    scores = {feature.term.name: feature.score(lists.texts, utterances) for feature in features}
    return replace(lists, columns={**lists.columns, **scores})


def hypothesis_errors(lists: NBestLists, references: Transcripts) -> Integers:
    return count_errors(lists.utterance_of_each(), references, lists.texts)


def count_errors(utterances: Sequence[str], references: Transcripts, texts: Corpus) -> Integers:
    """Those of text i, against the reference of utterance i."""
    return align_pairs(utterances, references, texts, {}).alignments.errors


def check_utterance(utterance: str, known: Transcripts | NBestLists) -> None:
    if utterance not in known.utterances:
        remedy = suggest(utterance, known.utterances) or "Give an id from that file."
        raise AsrlmError(f"no utterance {quote(utterance)}", path=known.path, remedy=remedy)


@dataclass(eq=False)
class ScoredLists(Rescorer):
    lists: NBestLists
    terms: Terms

    def candidates(self, weights: Weights, count: int) -> "ScoredLists":
        return self

    def tune(self, references: Transcripts, held: TermWeights | None = None) -> Weights:
        """A text that a list repeats counts once, at its first rank."""
        lists = self.lists
        lists = lists.take(_once_each(lists.texts, lists.offsets, np.arange(len(lists.texts))))
        return tune_weights(self.terms.to_tune(held), lists, hypothesis_errors(lists, references))

    def only(self, utterances: Sequence[str]) -> "ScoredLists":
        return replace(self, lists=self.lists.only(utterances))

    def recombining(self) -> Rescorer:
        from asrlm.search.lists.recombination import Recombiner  # which is made of these

        return Recombiner(self)

    def choose(self, weights: Weights, *, mbr: bool = False) -> Choices:
        winners = self._winners(weights, mbr)
        return Choices(self.lists.transcripts(winners), self.totals(weights)[winners])

    def errors_under(self, references: Transcripts, trials: Sequence[Weights]) -> list[int]:
        errors = hypothesis_errors(self.lists, references)
        return [int(errors[self._winners(weights, mbr=False)].sum()) for weights in trials]

    def ranking(
        self, utterance: str, weights: Weights, *, mbr: bool = False
    ) -> list[ScoredHypothesis]:
        check_utterance(utterance, self.lists)
        alone, by_name = self.only([utterance]), self.terms.weights_of(weights)
        totals, posteriors = alone.totals(weights), alone.posteriors(weights)
        names = list(map(self.terms.label, by_name))
        values = np.array([alone.lists.columns[name] for name in by_name])
        weighted, [winner] = (
            weigh(values, np.array([*by_name.values()])),
            alone._winners(weights, mbr),
        )
        return [
            ScoredHypothesis(
                text=alone.lists.texts[row],
                rank=row + 1,
                terms=dict(zip(names, values[:, row].tolist(), strict=True)),
                weighted=dict(zip(names, weighted[:, row].tolist(), strict=True)),
                score=float(totals[row]),
                posterior=float(posteriors[row]),
                chosen=bool(row == winner),
            )
            for row in np.argsort(-totals, kind="stable").tolist()
        ]

    def best_first(self, weights: Weights, count: int) -> NBestLists:
        """As a file would hold them. The models' columns are `old_lm`, `old_lm2` and so on."""
        lists = self.lists.first(count, by=self.totals(weights))
        columns = {n: scores for n, scores in lists.columns.items() if n in self.terms.columns}
        numbered = (f"{OLD_LM}{number + 1 if number else ''}" for number in range(len(self.terms)))
        free_names = (name for name in numbered if name not in columns)
        columns |= {next(free_names): lists.columns[model] for model in self.terms.models}
        return replace(lists, columns=columns)

    def totals(self, weights: Weights) -> Floats:
        return totals_of(self.lists.columns, self.terms.weights_of(weights))

    def posteriors(self, weights: Weights) -> Floats:
        """A text that a list repeats counts once, where it scores best."""
        totals = self.totals(weights) * posterior_scale(weights)
        texts, offsets = self.lists.texts.respell(fold), self.lists.offsets
        kept = _once_each(texts, offsets, np.argsort(-totals, kind="stable"))
        once = np.full_like(totals, -np.inf)
        once[kept] = totals[kept]
        return softmax(once, offsets)

    def _winners(self, weights: Weights, mbr: bool) -> Integers:
        merits = (
            -expected_errors(self.lists, self.posteriors(weights)) if mbr else self.totals(weights)
        )
        return best_of_each(merits, self.lists.offsets)


def _once_each(texts: Corpus, offsets: Integers, preferred: Integers) -> Integers:
    """A row for each of a list's distinct texts: the one that comes first in `preferred`."""
    keys = list(zip(owners(offsets).tolist(), texts, strict=True))
    return np.sort(list({keys[row]: row for row in preferred[::-1].tolist()}.values()))
