"""Is each model a probability distribution, and was it trained fairly?"""

from collections.abc import Iterator

import numpy as np

from asrlm.core.models.interfaces import for_decoding, score_sentences
from asrlm.diagnosis.evidence import Evidence, Fact, Finding
from asrlm.metrics.distributions import gives_probabilities
from asrlm.metrics.leakage import LEAK_REMEDY, find_leak

TOLERANCE = 0.05  # real files round, and some give a little to `<s>`
BAD_HISTORIES = 0.1
IMPOSSIBLE_SHARE = 0.2


def check_sums(evidence: Evidence) -> Iterator[Finding | Fact]:
    for named in evidence.models:
        if named.predictions is None or not gives_probabilities(named.model):
            continue
        sums = named.predictions.sums
        low, high = float(sums.min()), float(sums.max())
        ends = f"{low:.4g}", f"{high:.4g}"
        total = ends[0] if ends[0] == ends[1] else f"between {ends[0]} and {ends[1]}"
        text = f"the probabilities of {named.name} sum to {total} (histories tried: {len(sums)})"
        yield Fact("sums", {"model": named.name, "lowest": low, "highest": high}, text)
        if np.mean(np.abs(sums - 1) > TOLERANCE) > BAD_HISTORIES:
            yield Finding(
                "normalisation",
                f"The model does not sum to 1: {text}. Its scores favour some histories and "
                "lengths for no reason, and its perplexity means nothing.",
                "If it is an ARPA file, check that its logs are to base 10 and that no rows were "
                "edited or removed; or make it again with `asrlm train`.",
                min(0.45 + float(np.abs(np.log(sums + 1e-9)).mean()) / 4, 0.8),
            )


def check_zeros(evidence: Evidence) -> Iterator[Finding]:
    for named in evidence.models:
        scores = score_sentences(for_decoding(named.model), named.first_pass)
        if (share := float(np.isneginf(scores).mean())) > IMPOSSIBLE_SHARE:
            yield Finding(
                "zeros",
                f"Right answers may be ruled out: {named.name} gives probability zero to "
                f"{share:.0%} of the first pass's sentences, whatever its weight.",
                "Use a smoothed model, or mix this one with a smoothed one (`asrlm mix`).",
                min(0.3 + share / 2, 0.54),
            )


def check_leak(evidence: Evidence) -> Iterator[Finding | Fact]:
    if evidence.training_text is None or evidence.references is None:
        return
    leak = find_leak(evidence.references, evidence.training_text)
    yield Fact("leaked_references", leak.found, str(leak))
    if leak.is_alarming:
        cause = f"The model has read the answers: {leak}. Its results here are too good."
        yield Finding("leak", cause, LEAK_REMEDY, 0.3 + len(leak.found) / leak.utterances / 2)
