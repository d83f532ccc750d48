"""Results with chosen figures, so that the report is tested without training a model."""

from asrlm.core.sentences.transcripts import Transcripts
from asrlm.core.weights import Weights
from asrlm.metrics.settings import ScoringSettings
from asrlm.report.comparison import Comparison, Results
from asrlm.report.rows import SEEN, BonusOnly, CountClass, Row, System, WeightCurve

WORDS = 20


def aligned(references, hypotheses):
    return ScoringSettings().aligned(Transcripts.of(references), Transcripts.of(hypotheses))


def system(name, errors, word="fox"):
    """One word to an utterance, of which the first few are wrong."""
    references = {f"{word}{index}": word for index in range(WORDS)}
    pairs = aligned(references, references | dict.fromkeys(list(references)[:errors], f"{word}s"))
    change = (errors - 10) / WORDS
    return System(
        **vars(pairs.word_errors()),
        name=name,
        dev_wer=errors / WORDS,
        wer_interval=(0, 1),
        change=change,
        change_interval=(change - 0.02, change + 0.03),
        gap_closed=(10 - errors) / 10,
        transcripts=Transcripts(pairs.utterances, pairs.hypotheses),
        aligned=pairs,
    )


def row(name, perplexity, errors, /, word="fox", **changes):
    curve = (0.5, errors / WORDS, 0.6)
    fields = {
        **dict.fromkeys(["perplexity", "perplexity_without_oov"], perplexity),
        **dict.fromkeys(["cross_entropy", "log_probability", "oov", "oov_rate", "zeros"], 0),
        **dict.fromkeys(["smoothing", "order", "training_words"]),
        "bits_per_character": 2.0,
        "tokens": 2 * WORDS,
        "sentences": WORDS,
        "weights": Weights(lm_weights=(0.5,)),
        "p_value": 0.5,
        "shares_vocabulary": True,
        "curve": WeightCurve(lm_weights=(0, 0.5, 1), dev_wer=curve, test_wer=curve),
    }
    return Row(**vars(system(name, errors, word)) | fields | changes)


def split(extra_bits=0, counted_in="3-grams of the training text"):
    """For `row`. Class n has 10 tokens of 9 - n bits, and mends n errors and makes 1."""
    classes = (
        CountClass(seen=seen, tokens=10, bits=9 - n + extra_bits, mended=n, made=1)
        for n, seen in enumerate(SEEN)
    )
    return {"by_count": tuple(classes), "counted_in": counted_in}


def comparison(rows, word="fox", first_pass_errors=10, confidence=None):
    first_pass, oracle = system("first pass", first_pass_errors, word), system("oracle", 0, word)
    return Comparison(
        first_pass_wer=first_pass.wer,
        oracle_wer=oracle.wer,
        rows=rows,
        first_pass=first_pass,
        bonus_only=BonusOnly(
            **vars(system("bonus only", first_pass_errors, word)), weights=Weights()
        ),
        oracle=oracle,
        baseline="first pass",
        dev_choice=min(rows, key=lambda row: row.dev_wer).name,
        indistinguishable=[],
        resampled="utterances",
        confidence=confidence,
    )


def results(conditions, *, title="", note=""):
    provenance = {"version": "1", "seed": 0, "resamples": 10, "input_sha256": {title: "0" * 64}}
    return Results(title=title, note=note, conditions=conditions, provenance=provenance)
