"""How rescoring shows its work."""

import shlex
from collections.abc import Sequence

from asrlm.core.display import printable
from asrlm.core.weights import Weights
from asrlm.report.table import Table
from asrlm.search.space import ScoredHypothesis


def ranking_text(hypotheses: Sequence[ScoredHypothesis]) -> str:
    """The noisy channel for one utterance: each term times its weight, and their sum."""
    names = list(hypotheses[0].terms)
    rows = [
        [
            "*" * hypothesis.chosen,
            str(hypothesis.rank),
            *(_term(name, hypothesis) for name in names),
            f"{hypothesis.score:.4f}",
            f"{hypothesis.posterior:.4f}",
            hypothesis.text,
        ]
        for hypothesis in hypotheses
    ]
    headers = ["", "rank", *names, "total", "posterior", "hypothesis"]
    table = Table(headers, rows, text_columns=(0, len(headers) - 1))
    return (
        f"{table.as_text()}\n\nEach term is weighted; in brackets it is as measured. * is chosen."
    )


def _term(name: str, hypothesis: ScoredHypothesis) -> str:
    weighted, measured = hypothesis.weighted[name] + 0.0, hypothesis.terms[name]
    return f"{weighted:.4f}" + ("" if weighted == measured != 0 else f" ({measured:.6g})")


def weights_text(weights: Weights) -> str:
    """As the options that would give them."""
    columns = (shlex.quote(f"{name}={w:g}") for name, w in weights.column_weights.items())
    options = [
        *(f"--lm-weight {weight:g}" for weight in weights.lm_weights),
        *(f"--column-weight {column}" for column in columns),
        f"--word-bonus {weights.word_bonus:g} --oov-penalty {weights.oov_penalty:g}",
    ]
    return printable(" ".join(options))
