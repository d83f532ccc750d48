"""Sets the outcomes of one condition against the first pass and against each other."""

from collections.abc import Sequence
from typing import TypeVar

from asrlm.core.notes import note
from asrlm.core.sentences.transcripts import Transcripts
from asrlm.experiment.data_sets import DataSet
from asrlm.experiment.derived import PrunedPlan
from asrlm.experiment.plan import NgramPlan, RowPlan
from asrlm.experiment.stage import Outcome
from asrlm.experiment.tuned import choices, tune_for_test
from asrlm.metrics.significance import LEVEL, ErrorCounts, holm
from asrlm.metrics.speakers import speaker_groups
from asrlm.report.comparison import Comparison
from asrlm.report.rows import Row, System
from asrlm.search.space import FIRST_PASS

SUSPECT_OOV_RATE = 0.2

Plan = TypeVar("Plan")


def compare_outcomes(
    plans: Sequence[RowPlan],
    outcomes: Sequence[Outcome],
    dev: DataSet,
    test: DataSet,
    seed: int,
    left_out: int,
) -> Comparison:
    # Systems are numbered: the rows, then the oracle, then the first pass.
    rows, oracle, first_pass = range(len(plans)), len(plans), len(plans) + 1
    transcripts = [Transcripts.of(outcome.transcripts) for outcome in outcomes]
    baseline_name, on_dev, on_test = _baseline(dev, test)
    transcripts += [test.space.oracle(test.references), on_test]
    aligned = [test.align(chosen) for chosen in transcripts]
    counts = ErrorCounts.of(aligned, speaker_groups(test.references), seed)
    differences = [counts.difference(system, first_pass) for system in range(len(aligned))]
    gap = differences[oracle].change

    def system(index: int, name: str, dev_wer: float | None) -> System:
        return System(
            **vars(aligned[index].word_errors()),
            name=name,
            dev_wer=dev_wer,
            wer_interval=counts.interval(index),
            change=differences[index].change,
            change_interval=differences[index].interval,
            gap_closed=differences[index].change / gap + 0.0 if gap else None,
            aligned=aligned[index],
        )

    p_values = holm([differences[row].p_value for row in rows])
    trained = [_lone(plan, NgramPlan) for plan in plans]
    vocabulary = outcomes[next((row for row in rows if trained[row]), 0)].vocabulary
    table = [
        Row(
            **vars(system(row, plans[row].name, outcome.dev_wer)),
            **vars(outcome.perplexity),
            smoothing=ngram.smoothing if ngram else None,
            order=outcome.order,
            training_words=ngram.words if ngram else None,
            weights=outcome.weights,
            p_value=p_values[row],
            shares_vocabulary=outcome.vocabulary == vocabulary,
            curve=outcome.curve,
            ngrams=outcome.ngrams,
            pruned_from=pruned.source if (pruned := _lone(plans[row], PrunedPlan)) else None,
            pruned_by=pruned.by if pruned else None,
            mixture_weights=outcome.mixture_weights,
            why_no_perplexity=outcome.why_no_perplexity,
        )
        for row, outcome, ngram in zip(rows, outcomes, trained, strict=True)
    ]

    choice = min(rows, key=lambda row: outcomes[row].dev_wer)
    if (rate := table[choice].oov_rate or 0) > SUSPECT_OOV_RATE:
        note(
            f"{plans[choice].name} lacks {rate:.0%} of the test words; if its text has capitals or "
            "punctuation, run `asrlm prepare` on it. `asrlm explain` looks for other causes"
        )
    rivals = [row for row in rows if row != choice]
    against_choice = holm([counts.difference(row, choice).p_value for row in rivals])
    baseline = system(first_pass, baseline_name, dev.align(on_dev).word_errors().wer)
    best = system(oracle, "oracle", dev.align(dev.space.oracle(dev.references)).word_errors().wer)
    return Comparison(
        first_pass_wer=baseline.wer,
        oracle_wer=best.wer,
        rows=table,
        first_pass=baseline,
        oracle=best,
        dev_choice=plans[choice].name,
        indistinguishable=[
            plans[row].name for row, p in zip(rivals, against_choice, strict=True) if p > LEVEL
        ],
        resampled=counts.unit,
        tuning=test.folds.method,
        sentences_left_out=left_out,
        signature=test.space.scoring.signature(test.references, test.space.options.missing),
        is_scored_as_usual=not test.space.scoring.given(),
    )


def _baseline(dev: DataSet, test: DataSet) -> tuple[str, Transcripts, Transcripts]:
    """Its name, and its choices on dev and on test. An unknown LM weight is tuned like a row's."""
    if dev.space.knows_first_pass and test.space.knows_first_pass:
        return test.space.first_pass_name, dev.space.first_pass(), test.space.first_pass()
    whole, parts = tune_for_test([], dev, test)
    on_dev = whole.on_dev.choose(whole.weights).transcripts
    return f"{FIRST_PASS} (old LM tuned on dev)", on_dev, choices(whole, parts)


def _lone(plan: RowPlan, kind: type[Plan]) -> Plan | None:
    first, *others = plan.models
    return first if isinstance(first, kind) and not others and not plan.deciding.given() else None
