"""Sets the outcomes of one condition against the baseline and against each other."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from asrlm.core.notes import note
from asrlm.core.options.hypotheses import Deciding
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.experiment.by_count import by_count, token_errors
from asrlm.experiment.data_sets import DataSet
from asrlm.experiment.derived import PrunedPlan
from asrlm.experiment.plan import Experiment, NgramPlan, RowPlan
from asrlm.experiment.row_plans import short_count
from asrlm.experiment.stage import Decision, Outcome, with_no_model
from asrlm.metrics.confidence import Confidence
from asrlm.metrics.significance import LEVEL, ErrorCounts, holm
from asrlm.metrics.speakers import speaker_groups
from asrlm.report.comparison import Comparison
from asrlm.report.rows import BONUS_ONLY, BonusOnly, Repeats, Row, Spread, System
from asrlm.search.space import FIRST_PASS

SUSPECT_OOV_RATE = 0.2

Plan = TypeVar("Plan")


def compare_outcomes(
    experiment: Experiment,
    outcomes: Mapping[str, Outcome],
    bonus_only: Decision,
    dev: DataSet,
    test: DataSet,
    left_out: int,
) -> Comparison:
    plans = [plan for plan in experiment.rows if plan.repeat_of is None]
    first_pass_name, first_pass_decision = _first_pass(dev, test, bonus_only)
    oracle_decision = _decided(
        dev, dev.space.oracle(dev.references), test.space.oracle(test.references)
    )

    # Systems are numbered: the rows, then these three.
    rows, (first_pass, bonus, oracle) = range(len(plans)), range(len(plans), len(plans) + 3)
    names = [*(plan.name for plan in plans), first_pass_name, BONUS_ONLY, "oracle"]
    of_rows = [outcomes[plan.name] for plan in plans]
    decisions = [*of_rows, first_pass_decision, bonus_only, oracle_decision]
    said = test.references.utterances
    outputs = [Transcripts(said, Transcripts.of(d.transcripts).select(said)) for d in decisions]
    aligned = list(map(test.align, outputs))
    numbers = dict.fromkeys([BONUS_ONLY, "bonus_only"], bonus) | {names[row]: row for row in rows}
    baseline = numbers.get(experiment.baseline or "", first_pass)

    counts = ErrorCounts.of(aligned, speaker_groups(test.references), experiment.seed)
    differences = [counts.difference(system, baseline) for system in range(len(aligned))]
    gains = [difference.change - differences[first_pass].change for difference in differences]
    tested = [row for row in rows if row != baseline]
    p_values = dict(zip(tested, holm([differences[row].p_value for row in tested]), strict=True))

    def system(index: int) -> System:
        return System(
            **vars(aligned[index].word_errors()),
            name=names[index],
            dev_wer=decisions[index].dev_wer,
            wer_interval=counts.interval(index),
            change=differences[index].change,
            change_interval=differences[index].interval,
            gap_closed=gains[index] / gains[oracle] + 0.0 if gains[oracle] else None,
            controls=decisions[index].controls,
            transcripts=outputs[index],
            aligned=aligned[index],
        )

    by_dev = sorted(rows, key=lambda row: (of_rows[row].is_improper, of_rows[row].dev_wer))
    trained = [_lone(plan, NgramPlan) for plan in plans]
    vocabulary = of_rows[next((row for row in rows if trained[row]), 0)].vocabulary
    counted = [row for row in by_dev if of_rows[row].classes]
    texts, scoring = test.references.texts, test.space.scoring
    errors_before = token_errors(aligned[first_pass], texts, scoring)

    def split(row: int) -> dict[str, Any]:
        """By its own n-grams, or else by those of the trained row that is best on dev."""
        if not counted:
            return {}
        owner = row if row in counted else counted[0]
        saved = errors_before - token_errors(aligned[row], texts, scoring)
        found = by_count(of_rows[owner].classes or [], of_rows[row].bits, saved)
        return {"by_count": found, "counted_in": _ngrams_of(plans[owner])}

    table = [
        Row(
            **vars(system(row)),
            **vars(outcome.perplexity),
            **split(row),
            smoothing=ngram.method if ngram else None,
            order=outcome.order,
            training_words=ngram.words if ngram else None,
            weights=outcome.weights,
            p_value=p_values.get(row, 1.0),
            shares_vocabulary=outcome.vocabulary == vocabulary,
            curve=outcome.curve,
            ngrams=outcome.ngrams,
            pruned_from=pruned.source if (pruned := _lone(plans[row], PrunedPlan)) else None,
            pruned_by=pruned.by if pruned else None,
            mixture_weights=outcome.mixture_weights,
            why_no_perplexity=outcome.why_no_perplexity,
            is_improper=outcome.is_improper,
            precision=outcome.precision,
            repeats=_repeats(names[row], experiment, outcomes, test),
        )
        for row, outcome, ngram in zip(rows, of_rows, trained, strict=True)
    ]

    choice = by_dev[0]
    _note_faults(table, table[choice])
    rivals = [row for row in rows if row != choice]
    against_choice = holm([counts.difference(row, choice).p_value for row in rivals])
    return Comparison(
        first_pass_wer=(worst := system(first_pass)).wer,
        oracle_wer=(best := system(oracle)).wer,
        rows=table,
        first_pass=worst,
        bonus_only=BonusOnly(**vars(system(bonus)), weights=bonus_only.weights),
        oracle=best,
        baseline=names[baseline],
        dev_choice=names[choice],
        indistinguishable=[
            names[row] for row, p in zip(rivals, against_choice, strict=True) if p > LEVEL
        ],
        resampled=counts.unit,
        tuning=test.folds.method,
        sentences_left_out=left_out,
        signature=test.space.scoring.signature(test.references, test.space.options.missing),
        confidence=_confidence(of_rows[choice], test),
        is_scored_as_usual=test.space.scoring.is_usual,
    )


def _confidence(outcome: Outcome, test: DataSet) -> Confidence | None:
    chosen, chances = Transcripts.of(outcome.transcripts), np.array(outcome.confidences)
    counted, right = test.space.scoring.verdicts(test.references, chosen.utterances, chosen.texts)
    return Confidence.of(chances[counted], right[counted]) if counted.any() else None


def _first_pass(dev: DataSet, test: DataSet, bonus_only: Decision) -> tuple[str, Decision]:
    """With its name. An unknown LM weight is tuned like a row's."""
    if dev.space.knows_first_pass and test.space.knows_first_pass:
        decision = _decided(dev, dev.space.first_pass(), test.space.first_pass())
        return test.space.first_pass_name, decision
    by_total = with_no_model(dev, test, Deciding()) if dev.deciding.given() else bonus_only
    return f"{FIRST_PASS} (old LM tuned on dev)", by_total


def _decided(dev: DataSet, on_dev: Transcripts, on_test: Transcripts) -> Decision:
    return Decision(weights=Weights(), dev_wer=dev.wer(on_dev), transcripts=dict(on_test))


def _repeats(
    name: str, experiment: Experiment, outcomes: Mapping[str, Outcome], test: DataSet
) -> Repeats | None:
    samples = [outcomes[row.name] for row in experiment.rows if name in (row.name, row.repeat_of)]
    if len(samples) == 1:
        return None
    return Repeats(
        wer=Spread.of([test.wer(Transcripts.of(sample.transcripts)) for sample in samples]),
        dev_wer=Spread.of([sample.dev_wer for sample in samples]),
        perplexity=Spread.of([sample.perplexity.perplexity for sample in samples]),
        perplexity_without_oov=Spread.of([s.perplexity.perplexity_without_oov for s in samples]),
    )


def _ngrams_of(row: RowPlan) -> str:
    [plan] = row.models
    assert isinstance(plan, NgramPlan)
    part = f"{'a sample of' if plan.sample else 'the first'} {short_count(plan.words or 0)} words"
    return f"{plan.order}-grams of {part if plan.words else 'the training text'}"


def _note_faults(rows: Sequence[Row], choice: Row) -> None:
    for row in rows:
        if row.is_improper:
            note(
                f"{row.name} is no distribution: {row.why_no_perplexity}. If it is not meant to "
                "be one, give it the attribute `gives_probabilities = False`"
            )
    if (rate := choice.oov_rate or 0) > SUSPECT_OOV_RATE:
        note(
            f"{choice.name} lacks {rate:.0%} of the test words; if its text has capitals or "
            "punctuation, run `asrlm prepare` on it. `asrlm explain` looks for other causes"
        )


def _lone(plan: RowPlan, kind: type[Plan]) -> Plan | None:
    first, *others = plan.models
    return first if isinstance(first, kind) and not others and not plan.deciding.given() else None
