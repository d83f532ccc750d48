"""N-best lists as a search space: each hypothesis is scored once, and weighed as often as asked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, owners
from asrlm.core.errors import AsrlmError, quote, suggest
from asrlm.core.hypotheses.nbest import ACOUSTIC, OLD_LM, NBestLists
from asrlm.core.models.interfaces import Scorer, for_decoding
from asrlm.core.sentences.contexts import Contexts
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.metrics.wer import align_pairs
from asrlm.search.combiner import (
    best_of_each,
    combine,
    measure_terms,
    posterior_scale,
    softmax,
    weigh,
    with_graph_weight,
)
from asrlm.search.lists.bayes_risk import expected_errors
from asrlm.search.space import Choices, ScoredHypothesis
from asrlm.search.tuning import tune_weights
from asrlm.text.case import fold


@dataclass(frozen=True)
class ListSpace:
    lists: NBestLists

    def first_pass(self) -> Transcripts:
        return self.lists.first_pass()

    @property
    def own_weights(self) -> Weights | None:
        """Lists state no weights, but may show that the acoustic score alone chose."""
        columns, offsets = self.lists.columns, self.lists.offsets
        alone = (best_of_each(columns[ACOUSTIC], offsets) == offsets[:-1]).all()
        return Weights() if len(columns) == 1 or (alone and OLD_LM not in columns) else None

    def oracle(self, references: Transcripts) -> Transcripts:
        errors = hypothesis_errors(self.lists, references)
        return self.lists.transcripts(best_of_each(-errors.astype(float), self.lists.offsets))

    def with_models(self, models: Sequence[Scorer]) -> "ScoredLists":
        models = [for_decoding(model) for model in models]
        lists = self.lists
        contexts = Contexts.earlier_utterances(lists.first_pass()).take(owners(lists.offsets))
        return ScoredLists(lists, measure_terms(lists.texts, lists.columns, models, contexts))


def hypothesis_errors(lists: NBestLists, references: Transcripts) -> Integers:
    utterances = [lists.utterances[owner] for owner in owners(lists.offsets).tolist()]
    return count_errors(utterances, references, lists.texts)


def count_errors(utterances: Sequence[str], references: Transcripts, texts: Corpus) -> Integers:
    """Those of text i, against the reference of utterance i."""
    return align_pairs(utterances, references, texts, {}).alignments.errors


def _once_each(texts: Corpus, offsets: Integers, preferred: Integers) -> Integers:
    """A row for each of a list's distinct texts: the one that comes first in `preferred`."""
    keys = list(zip(owners(offsets).tolist(), texts, strict=True))
    return np.sort(list({keys[row]: row for row in preferred[::-1].tolist()}.values()))


@dataclass(frozen=True, eq=False)
class ScoredLists:
    lists: NBestLists
    terms: Floats

    def tune(self, references: Transcripts, held: Mapping[str, float] | None = None) -> Weights:
        """A text that a list repeats counts once, at its first rank."""
        lists = self.lists
        kept = _once_each(lists.texts, lists.offsets, np.arange(len(lists.texts)))
        offsets, errors = np.searchsorted(kept, lists.offsets), hypothesis_errors(lists, references)
        return tune_weights(self.terms[:, kept], list(lists.columns), offsets, errors[kept], held)

    def only(self, utterances: Sequence[str]) -> "ScoredLists":
        rows, _ = self.lists.rows_of(utterances)
        return replace(self, lists=self.lists.only(utterances), terms=self.terms[:, rows])

    def choose(self, weights: Weights, *, mbr: bool = False) -> Choices:
        winners = self._winners(weights, mbr)
        return Choices(self.lists.transcripts(winners), self.totals(weights)[winners])

    def errors_under(self, references: Transcripts, trials: Sequence[Weights]) -> list[int]:
        errors = hypothesis_errors(self.lists, references)
        return [int(errors[self._winners(weights, mbr=False)].sum()) for weights in trials]

    def ranking(
        self, utterance: str, weights: Weights, *, mbr: bool = False
    ) -> list[ScoredHypothesis]:
        alone = self._alone(utterance)
        models = [f"lm{k}" for k in range(1, len(weights.lm_weights) + 1)]
        names = [*self.lists.columns, *models, "words", "oovs"]
        totals, posteriors = alone.totals(weights), alone.posteriors(weights)
        weighted, winner = (
            weigh(alone.terms, self.vector(weights)),
            alone._winners(weights, mbr)[0],
        )
        return [
            ScoredHypothesis(
                text=alone.lists.texts[row],
                rank=row + 1,
                terms=dict(zip(names, alone.terms[:, row].tolist(), strict=True)),
                weighted=dict(zip(names, weighted[:, row].tolist(), strict=True)),
                score=float(totals[row]),
                posterior=float(posteriors[row]),
                chosen=bool(row == winner),
            )
            for row in np.argsort(-totals, kind="stable").tolist()
        ]

    def totals(self, weights: Weights) -> Floats:
        return combine(self.terms, self.vector(weights))

    def posteriors(self, weights: Weights) -> Floats:
        """A text that a list repeats counts once, where it scores best."""
        totals = self.totals(weights) * posterior_scale(weights)
        texts, offsets = self.lists.texts.respell(fold), self.lists.offsets
        kept = _once_each(texts, offsets, np.argsort(-totals, kind="stable"))
        once = np.full_like(totals, -np.inf)
        once[kept] = totals[kept]
        return softmax(once, offsets)

    def vector(self, weights: Weights) -> Floats:
        weights.check_models(len(self.terms) - len(self.lists.columns) - 2)
        columns = list(self.lists.columns)
        return with_graph_weight(weights, columns).vector(columns)

    def _winners(self, weights: Weights, mbr: bool) -> Integers:
        merits = (
            -expected_errors(self.lists, self.posteriors(weights)) if mbr else self.totals(weights)
        )
        return best_of_each(merits, self.lists.offsets)

    def _alone(self, utterance: str) -> "ScoredLists":
        lists = self.lists
        if utterance not in lists.utterances:
            remedy = suggest(utterance, lists.utterances) or "Give an id from that file."
            raise AsrlmError(f"no utterance {quote(utterance)}", path=lists.path, remedy=remedy)
        return self.only([utterance])
