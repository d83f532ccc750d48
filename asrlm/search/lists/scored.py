"""Lists that have a column for every term, so that any weights are a sum of columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from asrlm.core.compute.arrays import Floats, Integers, offsets_of, owners, ranges, row_sums
from asrlm.core.errors import AsrlmError, quote, suggest
from asrlm.core.hypotheses.nbest import OLD_LM, NBestLists
from asrlm.core.sentences.corpus import Corpus
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.metrics.settings import ScoringSettings
from asrlm.search.features.base import Feature
from asrlm.search.lists.bayes_risk import expected_errors
from asrlm.search.space import LIST_SIZE, Choices, Rescorer, ScoredHypothesis
from asrlm.search.terms import Terms, TermWeights
from asrlm.search.totals import best_of_each, posterior_scale, softmax, totals_of, weigh
from asrlm.search.tuning import tune_weights


def measured(lists: NBestLists, features: Iterable[Feature]) -> NBestLists:
    """The same lists, with a column for each feature."""
    utterances = lists.utterance_of_each()
    scores = {feature.term.name: feature.score(lists.texts, utterances) for feature in features}
    return replace(lists, columns={**lists.columns, **scores})


def extended(
    lists: NBestLists, numbers: Integers, texts: Corpus, columns: Mapping[str, Floats]
) -> NBestLists:
    """With text i, which has row i of the columns, as the last of list `numbers[i]`."""
    list_of = np.concatenate([owners(lists.offsets), numbers])
    order = np.argsort(list_of, kind="stable")
    return replace(
        lists,
        offsets=offsets_of(np.bincount(list_of)),
        texts=Corpus.join([lists.texts, texts]).take(order),
        columns={name: np.append(old, columns[name])[order] for name, old in lists.columns.items()},
    )


def hypothesis_errors(
    lists: NBestLists, references: Transcripts, scoring: ScoringSettings
) -> Integers:
    return scoring.pair_errors(references, lists.utterance_of_each(), lists.texts)


def check_utterance(utterance: str, known: Transcripts | NBestLists) -> None:
    if utterance not in known.utterances:
        remedy = suggest(utterance, known.utterances) or "Give an id from that file."
        raise AsrlmError(f"no utterance {quote(utterance)}", path=known.path, remedy=remedy)


@dataclass(eq=False)
class ScoredLists(Rescorer):
    """Hypotheses that differ only in what scoring normalises away are variants of one candidate.
    Their probabilities add, and the likeliest of them is how it is written."""

    lists: NBestLists
    terms: Terms
    scoring: ScoringSettings

    def candidates(self, weights: Weights, count: int) -> "ScoredLists":
        return self

    def tune(self, references: Transcripts, held: TermWeights | None = None) -> Weights:
        """A text that a list repeats counts once, at its first rank."""
        lists = self.lists
        lists = lists.take(_once_each(lists.texts, lists.offsets, np.arange(len(lists.texts))))
        errors = hypothesis_errors(lists, references, self.scoring)
        return tune_weights(self.terms.to_tune(held), lists, errors)

    def only(self, utterances: Sequence[str]) -> "ScoredLists":
        return replace(self, lists=self.lists.only(utterances))

    def choose(self, weights: Weights, *, mbr: bool = False) -> Choices:
        winners = self._winners(weights, mbr)
        return Choices(self.lists.transcripts(winners), self.totals(weights)[winners])

    def errors_under(self, references: Transcripts, trials: Sequence[Weights]) -> list[int]:
        """Only the hypotheses that win under some weights are aligned."""
        winners = [self._winners(weights, mbr=False) for weights in trials]
        rows = np.unique(winners)
        errors = hypothesis_errors(self.lists.take(rows), references, self.scoring)
        return [int(errors[rows.searchsorted(each)].sum()) for each in winners]

    def ranking(
        self, utterance: str, weights: Weights, *, mbr: bool = False
    ) -> list[ScoredHypothesis]:
        check_utterance(utterance, self.lists)
        alone, by_name = self.only([utterance]), self.terms.weights_of(weights)
        totals, posteriors = alone.totals(weights), alone.posteriors(weights)
        names = list(map(self.terms.label, by_name))
        values = np.array([alone.lists.columns[name] for name in by_name])
        weighted = weigh(values, np.array([*by_name.values()]))
        [winner] = alone._winners(weights, mbr)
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
        texts, offsets = self.lists.texts, self.lists.offsets
        kept = _once_each(texts, offsets, np.argsort(-totals, kind="stable"))
        once = np.full_like(totals, -np.inf)
        once[kept] = totals[kept]
        return softmax(once, offsets)

    def word_posteriors(self, chosen: Transcripts, weights: Weights) -> Floats:
        """For each chosen word, the posterior of the hypotheses against which it would be right."""
        likeliest = replace(self, lists=self.lists.first(LIST_SIZE, by=self.totals(weights)))
        rivals, posteriors = likeliest.lists, likeliest.posteriors(weights)
        rows = np.array([chosen.rows[utterance] for utterance in rivals.utterance_of_each()], int)
        truths = Transcripts(list(map(str, range(len(rows)))), rivals.texts)
        texts = chosen.texts.take(rows)
        wrong = ~self.scoring.verdicts(truths, truths.utterances, texts).right
        words = ranges(chosen.texts.offsets[rows], texts.lengths)
        doubts = np.bincount(words, posteriors.repeat(texts.lengths) * wrong, len(chosen.texts.ids))
        shares: Floats = 1 - doubts.astype(float)
        return shares

    def _winners(self, weights: Weights, mbr: bool) -> Integers:
        offsets = self.lists.offsets
        if mbr:
            risks = expected_errors(self.lists, self.posteriors(weights), self.scoring)
            winners = best_of_each(-risks, offsets)
        else:
            winners = best_of_each(self.totals(weights), offsets)
        if (candidate := self._candidate_of_each) is None:
            return winners
        posteriors = self.posteriors(weights)
        if not mbr:
            winners = best_of_each(
                np.bincount(candidate, posteriors).astype(float)[candidate], offsets
            )
        is_variant = candidate == candidate[winners][owners(offsets)]
        return best_of_each(np.where(is_variant, posteriors, -1.0), offsets)

    @cached_property
    def _candidate_of_each(self) -> Integers | None:
        """A number that a list's variants share, or None if there can be none."""
        if self.scoring.tells_apart(self.lists.texts):
            return None
        units = self.scoring.units(self.lists.texts)
        keys = list(zip(owners(self.lists.offsets).tolist(), units, strict=True))
        numbers = {key: row for row, key in enumerate(keys)}
        return np.array([numbers[key] for key in keys])


def _once_each(texts: Corpus, offsets: Integers, preferred: Integers) -> Integers:
    """A row for each of a list's distinct texts: the one that comes first in `preferred`."""
    texts, list_of = texts.respell(str), owners(offsets)  # one id for a word that `words` repeats
    sums = row_sums(texts.ids, texts.offsets) * len(offsets) + list_of
    _, groups, sizes = np.unique(sums, return_inverse=True, return_counts=True)
    is_alone = sizes[groups] == 1  # as most are, so that few texts need to be compared
    others = preferred[~is_alone[preferred]][::-1].tolist()
    kept = {(list_of[row], *texts.sentence(row)): row for row in others}
    is_alone[list(kept.values())] = True
    return np.flatnonzero(is_alone)
